"""The quick things: redrawing, editing, opening and saving. They bypass the queue, so no answer holds them up."""

from dataclasses import replace
from pathlib import PurePath
from threading import Semaphore
from typing import Any, Literal

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from gom_core import limits
from gom_core.answering.conditions import CONDITIONS, PAPER_CONDITIONS, choose
from gom_core.errors import GomError
from gom_core.formats import case_file
from gom_core.formats.coco import CocoFile
from gom_core.formats.exports import EXPORTS
from gom_core.graph.build import read_question
from gom_core.language.relations import OPPOSITE
from gom_core.scene.photo import Photo, encode
from gom_core.settings import controls

from . import examples, teach
from .editing import Editing, apply_edit
from .http import PlainErrors, as_download, as_json, as_picture, body_within
from .view import measures, view
from .work import Work
from .workspace import Workspace

UPLOAD_LIMITS = {"photo": limits.PHOTO_BYTES, "case": limits.CASE_BYTES, "coco": limits.ANNOTATION_UPLOAD_BYTES}


class Change(BaseModel):
    """What the visitor has changed since the last message."""

    known: str | None = None  # the drawing that the page has
    settings: dict[str, Any] = {}
    question: str | None = None
    conditions: list[str] | None = None
    mlms: list[str] | None = None
    notes: str | None = Field(None, max_length=limits.NOTE_CHARACTERS)


class Hello(BaseModel):
    token: str | None = None


class Keys(BaseModel):
    keys: list[str]


def case_routes(work: Work) -> APIRouter:
    router = APIRouter(prefix="/gom", route_class=PlainErrors)
    workspaces, inspector = work.workspaces, work.backend.inspector
    full_size_work = Semaphore(2)  # a 48-megapixel photo takes a gigabyte to decode or export

    @router.post("/hello")
    def hello(message: Hello) -> Response:
        page = {
            "controls": controls(),
            "conditions": {name: condition.title for name, condition in CONDITIONS.items()},
            "paperConditions": PAPER_CONDITIONS,
            "opposites": OPPOSITE,
            "relations": [*OPPOSITE, "on", "inside"],
            "exports": {kind: export.title for kind, export in EXPORTS.items()},
            "examples": examples.questions(),
            "uploadLimits": UPLOAD_LIMITS,
        }
        return as_json({"page": page, "view": view(workspaces.resume_or_start(message.token))})

    @router.get("/models")
    def model_status() -> Response:
        models = inspector.chosen_models
        return as_json({"set": models and models.name, "models": [r.status() for r in models.all] if models else []})

    @router.get("/examples/{name}")
    def example_picture(name: str) -> Response:
        return as_picture(examples.picture(name))

    @router.post("/{token}/change")
    def change(token: str, message: Change) -> Response:
        workspace = workspaces.get(token)
        mlms = None if message.mlms is None else [inspector.models.mlm(name).spec.title for name in message.mlms]
        _apply(workspace, message, mlms)
        return as_json(view(workspace, message.known))

    @router.post("/{token}/stop")
    def stop(token: str) -> Response:
        workspace = workspaces.get(token)
        workspace.stop()
        return as_json(view(workspace))

    @router.post("/{token}/example/{name}")
    def open_example(token: str, name: str) -> Response:
        workspace, case = workspaces.get(token), examples.load(name)
        workspace.open(case, f"Saved example, made with {examples.made_with(case)}.")
        workspaces.trim()
        return as_json(view(workspace))

    @router.post("/{token}/upload/{kind}")
    async def upload(token: str, kind: Literal["photo", "case", "coco"], name: str, request: Request) -> Response:
        workspace, name = workspaces.get(token), name[-255:]
        data = await body_within(request, UPLOAD_LIMITS[kind], name)

        def take() -> Response:
            with full_size_work:
                _open(workspace, kind, data, name)
            workspaces.trim()
            return as_json(view(workspace))

        return await run_in_threadpool(take)

    @router.post("/{token}/edit")
    def edit(token: str, message: Editing) -> Response:
        workspace = workspaces.get(token)
        added = apply_edit(work.backend, workspace, message)
        if workspace.reviewing:
            case, opened = workspace.current(), workspace.reviewing
            work.runs.get(opened.run).findings.correct(opened.id, case.edits, case.scene)
        return as_json(view(workspace) | {"added": added})

    @router.post("/{token}/measures")
    def object_measures(token: str, message: Keys) -> Response:
        return as_json(measures(workspaces.get(token).current(), message.keys))

    @router.post("/{token}/steps")
    def teaching_steps(token: str) -> Response:
        workspace, models = workspaces.get(token), inspector.chosen_models
        measured = models.chosen_mlms(workspace.mlms)[0].spec.sends if models else {}
        return as_json(teach.steps(workspace.current(), measured))

    @router.get("/{token}/picture/{which}")
    def picture(token: str, which: str) -> Response:
        """Named by content, so the browser fetches each only once."""
        case = workspaces.get(token).current()
        if which == case.photo.digest:
            return as_picture(encode(case.photo.preview, "JPEG", 92))
        if which == f"depth-{case.photo.digest}" and case.scene.depth is not None:
            return as_picture(encode(teach.depth_picture(case.scene.depth), "PNG"), "png")
        for answer in case.answers + case.earlier_answers:
            if answer.prompt.digest == which:
                return as_picture(encode(answer.prompt.picture, "PNG"), "png")
        return as_json({"error": "There is no such picture."}, 404)

    @router.get("/{token}/export/{kind}")
    def export(token: str, kind: str) -> Response:
        if kind not in EXPORTS:
            raise GomError(f"Choose one of: {', '.join(EXPORTS)}.")
        workspace = workspaces.get(token)
        case = workspace.current()
        try:
            wanted = {"case": "candidates", "coco": "detected"}.get(kind, "graph")
            for _ in work.look(workspace, case, case.job(wanted)) if work.backend.works_ahead else ():
                pass
        except GomError as error:  # the work must still be saved
            workspace.error = f"Saved without some masks or depth. {error}"
        with full_size_work:
            return as_download(EXPORTS[kind].write(case), PurePath(case.photo.name).stem + EXPORTS[kind].ending)

    return router


def _apply(workspace: Workspace, change: Change, mlms: list[str] | None) -> None:
    """All is checked before anything changes."""
    with workspace.lock:
        case = workspace.case if change.question is None and change.notes is None else workspace.current()
        own, settings = (holder.settings.changed(**change.settings) for holder in (workspace, case or workspace))
        conditions = None if change.conditions is None else choose(change.conditions)
        question = change.question if change.question is not None else case.question if case else ""
        question = read_question(question, settings).text
        workspace.settings, workspace.conditions = own, conditions or workspace.conditions
        workspace.mlms = workspace.mlms if mlms is None else list(dict.fromkeys(mlms))
        if case:
            if question != case.question:
                workspace.origin = ""
            case.settings, case.conditions, case.question = settings, conditions or case.conditions, question
            case.notes = case.notes if change.notes is None else change.notes


def _open(workspace: Workspace, kind: str, data: bytes, name: str) -> None:
    if kind == "photo":
        workspace.open_photo(Photo.from_bytes(data, name))
    elif kind == "case":
        case = case_file.loads(data, name)
        workspace.open(case, f"Saved case, made with {examples.made_with(case) or 'annotations'}.")
    else:
        case = workspace.current()
        scene = replace(CocoFile(data, name).scene(case.photo), depth=case.scene.depth)
        # Masks of boxes drawn by hand stay, as the edits do.
        scene.masks.update({key: mask for key, mask in case.scene.masks.items() if key.startswith("box:")})
        workspace.open(
            replace(case, scene=scene), f"Objects from {name}, in place of the detectors.", workspace.reviewing
        )
