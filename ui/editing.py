"""An edit from the page: checked, given its mask, and added to the case."""

import secrets
from dataclasses import replace
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from gom_core.errors import GomError
from gom_core.graph.edits import Edit
from gom_core.scene.detections import box_key
from gom_core.scene.geometry import Point, clipped

from .backend import Backend
from .workspace import Workspace


class Editing(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    edit: dict[str, Any] | None = None
    click: Point | None = None  # adds the object at this point
    history: Literal["undo", "redo", "reset"] | None = None


def apply_edit(backend: Backend, workspace: Workspace, message: Editing) -> str | None:
    """The key of the object that was added, if one was."""
    case = workspace.current()
    if message.history:
        workspace.step_history(message.history)
        return None
    values, mask = dict(message.edit or {}), None
    if message.click:
        x, y = clipped(message.click * 2, case.photo.size)[:2]
        mask = backend.segment_by_hand(case.photo, (x, y))
        if mask is None:
            raise GomError("Nothing was found at that point. Drag a box around the object instead.")
        values["box"] = mask.box(case.photo.size)
    if values.get("op") == "add":
        values["key"] = f"user:{secrets.token_hex(4)}"
    edit = Edit.model_validate(values)
    if edit.box:
        edit = Edit.model_validate(values | {"box": clipped(edit.box, case.photo.size)})
    if edit.box:
        mask = mask or backend.segment_by_hand(case.photo, edit.box)
        workspace.grow(case, replace(case.scene, masks={box_key(edit.box): mask}))
    with workspace.lock:
        before = case.edits
        case.add_edit(edit)
        workspace.remember_edits(before)
    return edit.key if edit.op == "add" else None
