"""The slow things that a visitor can start. They go through Gradio's queue, and yield whenever the page should look."""

from collections.abc import Iterator
from dataclasses import replace
from threading import Event
from typing import Literal

from pydantic import BaseModel

from gom_core.answering.answer import Answer
from gom_core.answering.conditions import PAPER_CONDITIONS
from gom_core.cases.case import Case
from gom_core.errors import GomError
from gom_core.evaluation.findings import Rescored
from gom_core.evaluation.review import Query
from gom_core.evaluation.runner import scored
from gom_core.graph.build import build_graph
from gom_core.inspector import masks_for
from gom_core.perception.stages import Job, is_ready

from .backend import Backend
from .runs import Runs
from .workspace import Workspace, Workspaces

IN_THE_BACKGROUND = ""


class Order(BaseModel):
    token: str
    kind: Literal["look", "look at everything", "ask", "ask all seven", "rescore"]
    ticket: int = 0
    run: str = ""
    query: Query = Query()


class Work:
    def __init__(self, backend: Backend, workspaces: Workspaces, runs: Runs) -> None:
        self.backend, self.workspaces, self.runs = backend, workspaces, runs

    def carry_out(self, order: Order) -> Iterator[None]:
        workspace, stop = self.workspaces.get(order.token), Event()
        looking = order.kind.startswith("look")
        with workspace.lock:
            # New work replaces the old, except that a slider's need for a mask does not cut off an answer.
            workspace.stop(but=workspace.asking if looking else None)
            workspace.doing[stop], workspace.error = "Starting", None
            workspace.asking = workspace.asking if looking else stop
        try:
            yield
            for doing in self._steps(order, workspace, stop):
                if stop.is_set():
                    break
                workspace.doing[stop] = doing
                if doing == IN_THE_BACKGROUND and workspace.asking is stop:
                    workspace.asking = None
                yield
        except GomError as error:
            workspace.error = str(error)
        finally:
            stop.set()
            del workspace.doing[stop]
            if workspace.asking is stop:
                workspace.asking = None
            self.workspaces.trim()

    def _steps(self, order: Order, workspace: Workspace, stop: Event) -> Iterator[str]:
        if order.kind == "rescore":
            yield from self._rescore(order, workspace, stop)
            return
        case = workspace.current()
        job = case.job("candidates" if order.kind == "look at everything" else "graph")
        had_to_look = not is_ready(job, case.graph())
        if self.backend.works_ahead and not case.scene.detected and not case.question:
            yield from self._first_look(workspace, case, job)
        yield from self.look(workspace, case, job)
        if order.kind.startswith("ask") and job.question.strip():
            extra = PAPER_CONDITIONS if order.kind == "ask all seven" else ()
            conditions = list(dict.fromkeys([*case.conditions, *extra]))
            yield from self.look(workspace, case, replace(job, masks=masks_for(conditions)))
            yield "Preparing the prompts"
            answers = self.backend.inspector.prepare(replace(job, scene=case.scene), conditions, workspace.mlms)
            with workspace.lock:
                case.begin_answers(answers)
            yield from self._answer(answers, stop, "Answering")
        if self.backend.works_ahead and had_to_look:
            for _ in self.look(workspace, case, case.job("candidates")):
                if self.workspaces.busy() > 1 or len(workspace.doing) > 1:
                    return
                yield IN_THE_BACKGROUND

    def _first_look(self, workspace: Workspace, case: Case, job: Job) -> Iterator[str]:
        """Boxes, and then what the coming question will need, before masks and depth."""
        for doing in self.look(workspace, case, job):
            yield doing
            if case.scene.detected:
                break
        yield from (step.doing for step in self.backend.inspector.perception.prepare_search(case.photo))

    def look(self, workspace: Workspace, case: Case, job: Job) -> Iterator[str]:
        job = replace(job, scene=case.scene)
        if not is_ready(job, build_graph(job.scene, job.question, job.settings, job.edits)):
            for step in self.backend.perceive(job):
                if step.scene:
                    workspace.grow(case, step.scene)
                yield step.doing

    def _answer(self, answers: list[Answer], stop: Event, doing: str) -> Iterator[str]:
        try:
            for _ in self.backend.answer(answers, stop):
                loading = any(self.backend.inspector.models.mlm(a.model).state != "ready" for a in answers)
                yield (loading and self.backend.inspector.models.loading()) or doing
        finally:
            for answer in answers:
                if answer.state in ("waiting", "streaming"):
                    answer.state = "stopped"

    def _rescore(self, order: Order, workspace: Workspace, stop: Event) -> Iterator[str]:
        """Ask each corrected question again, with the run's own settings and model."""
        review = self.runs.get(order.run)
        query = review.completed(order.query)
        run, variant, condition = review.columns[query.subject]
        corrected = [f.id for f in review.findings.all() if f.edits and query.subject in review.entry(f.id).cells]
        if not corrected:
            raise GomError("No case of this run is corrected yet. Open one and correct its graph.")
        for number, identity in enumerate(corrected, 1):
            case, entry = review.case(identity, query), review.entry(identity)
            yield from self.look(workspace, case, case.job(masks_for([condition])))
            answers = self.backend.inspector.prepare(case.job(), [condition], [run.header["variants"][variant]["mlm"]])
            yield from self._answer(answers, stop, f"Scoring corrected case {number} of {len(corrected)}")
            if answers[0].prediction is None:
                raise GomError(answers[0].error or "Scoring was stopped.")
            before, after = entry.cells[query.subject].score, scored(entry.item, answers[0])["score"]
            result = Rescored(column=query.subject, before=before, after=after, prediction=answers[0].prediction)
            review.findings.update(identity, rescored=result)
