"""Each visitor's work, found by a secret that only their tab holds. It outlives a page reload."""

import secrets
import time
from collections import OrderedDict
from dataclasses import dataclass, field
from threading import Event, Lock, RLock
from typing import Any, Literal

from gom_core.answering.conditions import DEFAULT_CONDITIONS
from gom_core.cases.case import Case
from gom_core.errors import GomError
from gom_core.evaluation.review import Query
from gom_core.graph.edits import Edit
from gom_core.scene.detections import Scene, merged
from gom_core.scene.photo import Photo
from gom_core.settings import Settings

MOST_WORKSPACES = 200
MOST_BYTES = 768 * 2**20
IDLE_SECONDS = 12 * 3600
UNDO_STEPS = 200


class Expired(GomError):
    pass


@dataclass(frozen=True)
class Reviewing:
    """The question of a run that is open."""

    run: str
    id: str
    query: Query


@dataclass(eq=False)
class Workspace:
    settings: Settings  # these two are the visitor's own, for the next photo; a saved case brings its own
    conditions: list[str] = field(default_factory=lambda: list(DEFAULT_CONDITIONS))
    token: str = field(default_factory=lambda: secrets.token_urlsafe(24))
    case: Case | None = None
    mlms: list[str] = field(default_factory=list)
    origin: str = ""  # where a case that was not made here came from
    reviewing: Reviewing | None = None
    undo: list[tuple[Edit, ...]] = field(default_factory=list)
    redo: list[tuple[Edit, ...]] = field(default_factory=list)
    doing: dict[Event, str] = field(default_factory=dict)  # for each piece of work under way, by its stop signal
    asking: Event | None = None
    error: str | None = None
    drawn: tuple[Any, ...] | None = None  # the last view, and what it was made from
    seen: float = field(default_factory=time.monotonic)
    lock: RLock = field(default_factory=RLock)

    def current(self) -> Case:
        if self.case is None:
            raise GomError("Choose a photo first: upload one, paste one or pick an example.")
        return self.case

    def open(self, case: Case, origin: str = "", reviewing: Reviewing | None = None) -> None:
        with self.lock:
            self.stop()
            self.case, self.origin, self.reviewing, self.error = case, origin, reviewing, None
            self.undo, self.redo = [case.edits[:count] for count in range(len(case.edits))][-UNDO_STEPS:], []

    def open_photo(self, photo: Photo) -> None:
        self.open(Case(photo, Scene(photo.size), "", self.settings, self.conditions))

    def grow(self, case: Case, scene: Scene) -> None:
        with self.lock:
            case.scene = merged(case.scene, scene)

    def remember_edits(self, before: tuple[Edit, ...]) -> None:
        self.undo, self.redo = [*self.undo[-UNDO_STEPS:], before], []

    def step_history(self, step: Literal["undo", "redo", "reset"]) -> None:
        with self.lock:
            case = self.current()
            source, target = (self.redo, self.undo) if step == "redo" else (self.undo, self.redo)
            if step == "reset" and case.edits:
                self.remember_edits(case.edits)
                case.edits = ()
            elif step != "reset" and source:
                target.append(case.edits)
                case.edits = source.pop()

    def stop(self, but: Event | None = None) -> None:
        for signal in list(self.doing):
            if signal is not but:
                signal.set()

    @property
    def bytes(self) -> int:
        case = self.case
        if case is None:
            return 0
        pictures = [case.photo.preview, *(answer.prompt.picture for answer in case.answers + case.earlier_answers)]
        masks = sum(mask.crop.size for mask in case.scene.masks.values() if mask)
        return len(case.photo.source or b"") + masks + sum(4 * picture.width * picture.height for picture in pictures)


class Workspaces:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._lock = settings, Lock()
        self._all: OrderedDict[str, Workspace] = OrderedDict()

    def resume_or_start(self, token: str | None) -> Workspace:
        with self._lock:
            workspace = self._all.get(token or "") or Workspace(self._settings)
            self._all[workspace.token] = workspace
        self.trim()
        return self.get(workspace.token)

    def get(self, token: str) -> Workspace:
        with self._lock:
            if token not in self._all:
                raise Expired("The server no longer has this page's work. Reload the page to start again.")
            self._all.move_to_end(token)
            self._all[token].seen = time.monotonic()
            return self._all[token]

    def busy(self) -> int:
        return sum(bool(workspace.doing) for workspace in list(self._all.values()))

    def trim(self) -> None:
        """Past the limits, the longest idle go first. Mere page views never push out someone's work."""
        with self._lock:
            older = list(self._all.values())[:-1]
            empty, used = ([w for w in older if (w.case is None) == is_empty] for is_empty in (True, False))
            total = sum(workspace.bytes for workspace in self._all.values())
            leaving = empty[: -10 * MOST_WORKSPACES]
            for position, workspace in enumerate(used):
                crowded = total > MOST_BYTES or len(used) - position >= MOST_WORKSPACES
                if crowded or time.monotonic() - workspace.seen > IDLE_SECONDS:
                    total -= workspace.bytes
                    leaving.append(workspace)
            for workspace in leaving:
                self._all.pop(workspace.token).stop()
