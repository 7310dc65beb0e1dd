"""One visitor's cases, their history and their work. Nothing else changes them, and each change goes to disk."""

import re
import secrets
from collections.abc import Generator, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import closing, contextmanager, suppress
from copy import copy
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Literal

from ..answering.answer import Answer
from ..answering.conditions import PAPER_CONDITIONS
from ..answering.preparing import masks_for
from ..errors import GomError
from ..explaining import explainer
from ..formats import case_file
from ..graph.edits import BoundEdit, Edit
from ..inspector import Inspector
from ..perception.stages import ESTIMATING_DEPTH, Step
from ..scene.detections import Scene
from . import frugal
from .activity import IN_THE_BACKGROUND, Activity, Kind, Task
from .case import Case
from .drafts import work_for
from .shelf import OpenCase, Shelf
from .store import Gone, Listed, Provenance

IDENTITY = re.compile("[0-9a-f]{24}")
STOPPED = "Stopped. Ask again to go on."
AFTER_TYPING = "Depth follows when you stop typing"
FAILED = "The work failed. Your case is kept: try again, or see the server's terminal."


@dataclass(frozen=True)
class Session:
    """It holds no state of its own, so a visitor's tabs, and a restarted server, all see the same."""

    inspector: Inspector
    shelf: Shelf
    owner: str
    keep_seconds: float | None = None  # for new cases, after their last use. None keeps them until they are deleted

    def start(
        self, case: Case, provenance: Provenance | None = None, encoded: Mapping[str, bytes] | None = None
    ) -> OpenCase:
        """`encoded` has files of the .gom that it came from, which need no encoding again."""
        opened = self._unstored(case, provenance or Provenance())
        self._store(opened, encoded)
        return opened

    def borrow(self, case: Case, provenance: Provenance, identity: str = "") -> OpenCase:
        """A look at a case that all visitors share. It is stored, as their own, once it is changed or worked on.

        Until then nothing holds it: borrow it again, with the ID that it had.
        """
        own = copy(case)
        own.conditions, own.undone = list(case.conditions), []
        own.answers, own.earlier_answers = list(case.answers), list(case.earlier_answers)
        return self._unstored(own, provenance.model_copy(update={"disposable": True}), identity)

    def _unstored(self, case: Case, provenance: Provenance, identity: str = "") -> OpenCase:
        identity = identity if IDENTITY.fullmatch(identity) else secrets.token_hex(12)
        return OpenCase(identity, case, provenance, Activity(), keep_seconds=self.keep_seconds, stored=False)

    def _store(self, opened: OpenCase, encoded: Mapping[str, bytes] | None = None) -> None:
        if not opened.stored:
            self.shelf.store.add(
                opened.id, self.owner, self.keep_seconds, opened.case, opened.provenance, encoded or {}
            )
            opened.stored = True
            self.shelf.put(opened)

    def open(self, identity: str) -> OpenCase:
        """Raises `Gone`, also for another visitor's case."""
        return self.shelf.get(identity, self.owner)

    def leave(self, opened: OpenCase) -> None:
        """Answers go on, and are there when the case is opened again. An unchanged one is had from its source."""
        opened.activity.stop(answers_too=False)
        if opened.provenance.disposable and opened.stored:
            with suppress(Gone):  # a copied tab has left it too
                self.delete(opened.id)

    def recent(self, most: int = -1) -> list[Listed]:
        return self.shelf.store.recent(self.owner, most)

    def thumbnail(self, identity: str) -> bytes | None:
        return self.shelf.store.thumbnail(identity, self.owner)

    def delete(self, identity: str) -> None:
        self.shelf.delete(identity, self.owner)

    def make_link(self, opened: OpenCase) -> str:
        """Gives the token that opens the case as it is now. The case is kept from now on, as its link ends with it."""
        with self.changing(opened) as case:
            now = copy(case)
        with self.shelf.full_size_work:
            snapshot = case_file.dumps(now)
        return self.shelf.store.add_link(opened.id, self.owner, snapshot)

    def link(self, opened: OpenCase) -> str | None:
        return self.shelf.store.link(opened.id, self.owner)

    def withdraw_link(self, opened: OpenCase) -> None:
        self.shelf.store.withdraw_link(opened.id, self.owner)

    def open_link(self, token: str) -> OpenCase:
        with self.shelf.full_size_work:
            case = case_file.loads(self.shelf.store.snapshot(token), "The linked case")
            return self.start(case, Provenance(words="Your own copy of a linked case. Its sender sees no change."))

    @contextmanager
    def changing(self, opened: OpenCase) -> Iterator[Case]:
        with opened.lock:
            self._store(opened)
            yield opened.case
            opened.provenance.disposable, opened.activity.halted = False, None
            self.shelf.save(opened)

    def edit(self, opened: OpenCase, edit: Edit) -> BoundEdit:
        # The segmenter may have to wait for its turn, so it runs before the case is locked.
        if opened.provenance.frugal:
            outlines = frugal.saved_outlines(opened.case.scene, edit)
        else:
            outlines = self.inspector.outlines(opened.case.photo, edit)
        with self.changing(opened) as case:
            return case.edit(edit, outlines)

    def step_history(self, opened: OpenCase, step: Literal["undo", "redo", "reset"]) -> None:
        with self.changing(opened) as case:
            scene = case.scene
            {"undo": case.undo, "redo": case.redo, "reset": case.reset}[step]()
            if case.scene is not scene:
                opened.activity.stop()

    def replace_objects(self, opened: OpenCase, scene: Scene) -> None:
        with self.changing(opened) as case:
            opened.activity.stop()  # what the models are making belongs to the other objects
            case.replace_objects(scene)

    def order(self, opened: OpenCase, kind: Kind, mlms: Sequence[str] = ()) -> None:
        """It waits until `carry_out` is called with its ticket."""
        with opened.lock:
            self._store(opened)
            opened.activity.order(Task(kind, tuple(mlms)))

    def explain(self, opened: OpenCase, answer: Answer) -> None:
        """The answer is asked first, in case it is stale or was stored by another model or method."""
        with opened.lock:
            self.inspector.models.mlm(answer.model)
            self._store(opened)
            opened.activity.order(Task("explain", (answer.model,), answer.condition))

    def keep_up(self, opened: OpenCase) -> None:
        """Order whatever the graph lacks after a change."""
        with opened.lock:
            if opened.provenance.frugal:
                if not opened.activity.doing:
                    frugal.make_do(opened.case)
            elif not (opened.case.is_ready or opened.activity.doing or opened.activity.halted):
                self.order(opened, "look")

    def draft(self, opened: OpenCase, text: str, mlms: Sequence[str] = ()) -> Future[None] | None:
        """Spend idle time on what asking `text` would call for."""
        if opened.provenance.frugal or not self.inspector.backend.works_ahead:
            return None
        case = opened.case
        if case.scene.detected:  # the first boxes come before all else
            opened.activity.note_a_word()
        job = replace(case.job(masks_for(case.conditions)), question=text, choices=())
        return self.shelf.drafts.begin(work_for(self.inspector, job, case.conditions, mlms))

    def stop(self, opened: OpenCase) -> None:
        with opened.lock:
            opened.activity.halted = STOPPED if opened.activity.doing else opened.activity.halted
            opened.activity.stop()

    def carry_out(self, opened: OpenCase, ticket: str) -> Iterator[str]:
        """Yields what it is doing, whenever that or the case has changed."""
        with opened.lock:
            task = opened.activity.waiting
            if task is None or task.ticket != ticket:
                return
            task.started, task.doing = True, "Starting"
        shown = None
        try:
            with closing(self._steps(opened, task)) as steps:
                for step in steps:
                    if not self._keep(opened, task, step, shown):
                        break
                    if (now := _progress(opened.case, task)) != shown:
                        shown = now
                        yield task.doing
        except Exception as error:
            opened.activity.halted = str(error) if isinstance(error, GomError) else FAILED
            if not isinstance(error, GomError):
                raise
        finally:
            task.stop.set()
            with suppress(Gone):  # deleted meanwhile
                self.shelf.save(opened)  # with the words of answers that were cut short

    def _keep(self, opened: OpenCase, task: Task, step: Step, shown: tuple[object, ...] | None) -> bool:
        """Take the step into the case, unless newer work has replaced this task."""
        with opened.lock:
            if task.stop.is_set():
                return False
            opened.case.take(step)
            task.doing = step.doing
            if shown is None or _progress(opened.case, task)[0] != shown[0]:
                self.shelf.save(opened)
        return True

    def _steps(self, opened: OpenCase, task: Task) -> Generator[Step, None, None]:
        case, inspector = opened.case, self.inspector
        if opened.provenance.frugal:
            with opened.lock:
                frugal.clear_blanks(case)
        if task.kind == "explain":
            yield from self._explain(case, task)
            return
        had_to_look = not case.is_ready
        if inspector.backend.works_ahead and not case.scene.detected and not case.question:
            yield from self._first_look(case)
            if opened.activity.typing and not case.is_ready:
                yield Step(AFTER_TYPING)
                opened.activity.let_typing_pass(task)
        asked = [*case.conditions, *(PAPER_CONDITIONS if task.kind == "ask all seven" else ())]
        conditions = list(dict.fromkeys(asked)) if task.asks and case.question else []
        job = case.job("candidates" if task.kind == "look at everything" else "graph")
        for step in inspector.run(job, conditions, task.mlms, task.stop):
            yield replace(step, answers=_with_others(step.answers, case.answers)) if step.answers else step
        if inspector.backend.works_ahead and had_to_look and not opened.provenance.frugal:
            yield Step(IN_THE_BACKGROUND)
            for step in self._work_ahead(case, task):
                if self.shelf.tasks_under_way() > 1:
                    return
                opened.activity.let_typing_pass(task)
                yield replace(step, doing=IN_THE_BACKGROUND)

    def _work_ahead(self, case: Case, task: Task) -> Iterator[Step]:
        """While the visitor types: the model reads the plain photo. Then comes what a slider could need."""
        if not case.question:
            yield from self.inspector.look_ahead(case.job(), mlms=task.mlms)
        yield from self.inspector.run(case.job("candidates"))

    def _explain(self, case: Case, task: Task) -> Iterator[Step]:
        job, others = case.job(), case.answers
        for step in self.inspector.run(job, [task.about], task.mlms, task.stop):
            if step.answers:  # in the place of the one that it repeats
                (answer,) = step.answers
                own = answer.condition, answer.model
                step = replace(step, answers=[answer if (a.condition, a.model) == own else a for a in others])
            job = replace(job, scene=step.scene or job.scene)
            yield step
            if step.answers and answer.state == "done" and answer.probability is None:
                answer.state = "waiting"  # it may have been stored before there were probabilities
        case.explanation = explainer.begin(answer)
        yield from self.inspector.explaining(job, case.explanation, task.stop)

    def _first_look(self, case: Case) -> Iterator[Step]:
        """Boxes, the encoding for the coming question's search, and masks. Not depth, which it may never need."""
        for step in self.inspector.run(case.job()):
            yield step
            if case.scene.detected:
                break
        yield from self.inspector.perception.prepare_search(case.photo)
        yield from takewhile(lambda step: step.doing != ESTIMATING_DEPTH, self.inspector.run(case.job()))


def _with_others(new: list[Answer], old: list[Answer]) -> list[Answer]:
    """Finished answers of the same models to the same question stay, under conditions that are not asked again."""
    conditions = {answer.condition for answer in new}
    asked = {(answer.question, answer.task, answer.model) for answer in new}
    others = (one for one in old if one.state == "done" and one.condition not in conditions)
    kept = [one for one in others if (one.question, one.task, one.model) in asked]
    return new + kept[: max(0, case_file.MOST_ANSWERS - len(new))]


def _progress(case: Case, task: Task) -> tuple[object, ...]:
    """First what is worth saving, then what is only worth showing. A question's finds are saved with its answers."""
    finished = [answer for answer in case.answers if answer.state in ("done", "failed")]
    lasting = None if task.asks else case.scene, finished
    explained = case.explanation.asked if case.explanation else []
    texts = [(answer, answer.text) for answer in case.answers]
    return lasting, case.scene, task.doing, texts, [answer.state for answer in explained]
