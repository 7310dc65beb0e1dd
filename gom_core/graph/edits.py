"""A user's corrections. They are kept apart from predictions and applied anew to every graph."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from .. import limits
from ..language.relations import AXIS, Axis, Relation
from ..scene.detections import USER, Detection, box_key
from ..scene.geometry import Box, Point, area
from .types import Node
from .verdict import Arrow

NEEDS = {"relabel": ("label",), "move": ("box",), "add": ("label", "box"), "edge": ("tail",), "tag": ("point",)}


class Edit(BaseModel):
    """`edge` sets how `key` stands to `tail` along the axis of its `relation`, and says nothing of the other axes.

    With no `relation` it deletes the edge: the `removed` one, or whichever the two may have.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, str_strip_whitespace=True)

    op: Literal["relabel", "delete", "move", "add", "restore", "edge", "tag"]
    key: str = Field(max_length=1200)
    label: str | None = Field(None, min_length=1, max_length=limits.LABEL_CHARACTERS)
    box: Box | None = None
    tail: str | None = Field(None, max_length=1200)
    relation: Relation | None = None
    removed: Relation | None = None
    point: Point | None = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        for name in NEEDS.get(self.op, ()):
            if getattr(self, name) is None:
                raise ValueError(f"{self.op} needs a {name}")
        if self.box and not area(self.box):
            raise ValueError("the box has no area inside the photo")
        if self.key == self.tail:
            raise ValueError("an edge needs two objects")
        return self


def touched(edits: Sequence[Edit]) -> set[str]:
    """Keys of the detections that edits refer to."""
    return {key for edit in edits for key in (edit.key, edit.tail) if key}


def kept(edits: Sequence[Edit]) -> set[str]:
    """Keys that stay whatever the sliders and the question say: the user has vouched for them."""
    return touched([edit for edit in edits if edit.op in ("relabel", "move", "add", "restore") or edit.relation])


def apply_to_nodes(nodes: list[Node], edits: Sequence[Edit]) -> list[Node]:
    """The nodes and the added ones, corrected."""
    corrected = {node.key: node for node in nodes}
    for edit in edits:
        if edit.op == "add" and edit.label and edit.box:
            drawn = Detection(edit.key, USER, edit.label, edit.box, 1.0, 1.0)
            corrected[edit.key] = Node(edit.key, edit.label, edit.box, 1.0, (drawn,), box_key(edit.box))
    holder = _holders(list(corrected.values()))
    for key in kept(edits) & holder.keys():
        corrected[holder[key]] = replace(corrected[holder[key]], edited=True)
    for edit in edits:
        if edit.key in holder:
            corrected[holder[edit.key]] = _edited(corrected[holder[edit.key]], edit)
    return list(corrected.values())


def _edited(node: Node, edit: Edit) -> Node:
    if edit.op == "relabel" and edit.label:
        return replace(node, label=edit.label)
    if edit.op == "move" and edit.box:
        return replace(node, box=edit.box, mask_key=box_key(edit.box))
    if edit.op == "tag":
        return replace(node, tag_at=edit.point)
    if edit.op in ("delete", "restore"):
        return replace(node, dropped="deleted by you" if edit.op == "delete" else None)
    return node


@dataclass(frozen=True)
class Corrections:
    """What the user has said about pairs of objects."""

    facts: dict[tuple[frozenset[str], Axis], Arrow | None]  # None: the edge was deleted, so nothing is known
    latest: dict[frozenset[str], Arrow | None]  # the one that is drawn

    @classmethod
    def of(cls, nodes: list[Node], edits: Sequence[Edit]) -> Self:
        holder, said = _holders(nodes), cls({}, {})
        for edit in edits:
            head, tail = holder.get(edit.key), holder.get(edit.tail or "")
            if edit.op != "edge" or not head or not tail or head == tail:
                continue
            pair = frozenset((head, tail))
            said.latest[pair] = arrow = Arrow(head, edit.relation, tail) if edit.relation else None
            about = edit.relation or edit.removed
            for axis in [AXIS[about]] if about else AXIS.values():
                said.facts[pair, axis] = arrow
        return said

    def confirms(self, arrow: Arrow) -> bool:
        return self.facts.get((frozenset((arrow.head, arrow.tail)), AXIS[arrow.relation])) is not None


def _holders(nodes: list[Node]) -> dict[str, str]:
    """The key of the object that each detection is part of. An edit follows its detection into that."""
    return {member.key: node.key for node in nodes for member in node.members}
