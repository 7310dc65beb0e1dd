"""A case: one photo and all the work done on it."""

from dataclasses import dataclass, field

from .. import limits
from ..answering.answer import Answer
from ..answering.conditions import CONDITIONS, DEFAULT_CONDITIONS
from ..answering.prompts import signature
from ..errors import GomError
from ..graph.build import build_graph
from ..graph.edits import Edit
from ..graph.types import Graph
from ..inspector import decoding_of
from ..marks.overlay import Overlay
from ..perception.stages import Job
from ..scene.detections import Scene
from ..scene.photo import Photo
from ..settings import Settings


@dataclass(eq=False)
class Case:
    photo: Photo
    scene: Scene
    question: str = ""
    settings: Settings = field(default_factory=Settings)
    conditions: list[str] = field(default_factory=lambda: list(DEFAULT_CONDITIONS))
    edits: tuple[Edit, ...] = ()
    answers: list[Answer] = field(default_factory=list)
    earlier_answers: list[Answer] = field(default_factory=list)  # to the same question, before the last change
    notes: str = ""

    def job(self, masks: str = "graph") -> Job:
        return Job(self.photo, self.scene, self.question, self.settings, self.edits, masks)

    def graph(self) -> Graph:
        return build_graph(self.scene, self.question, self.settings, self.edits)

    def overlay(self) -> Overlay:
        return Overlay.of(self.photo, self.graph(), self.settings)

    def add_edit(self, edit: Edit) -> None:
        if len(self.edits) >= limits.EDITS:
            raise GomError(f"A case holds up to {limits.EDITS:,} edits. Export it as COCO and load that to go on.")
        self.edits += (edit,)

    def is_stale(self, answer: Answer, graph: Graph) -> bool:
        """Whether asking again would send the model something else. `graph` is the case's current one."""
        settings = self.settings.model_copy(update=CONDITIONS[answer.condition].style)
        if settings.arrows != self.settings.arrows:
            graph = build_graph(self.scene, self.question, settings, self.edits)
        now = signature(answer.condition, graph.question.text, graph, settings, answer.prompt.measured)
        return not (answer.prompt.signature == now and answer.decoding == decoding_of(settings))

    def begin_answers(self, answers: list[Answer]) -> None:
        """Finished answers that would be sent the same again are kept. Those replaced stay, to compare."""
        finished = {(a.condition, a.model): a for a in self.answers if a.state == "done"}
        earlier = {(a.condition, a.model): a for a in self.earlier_answers}
        self.answers = []
        for new in answers:
            old = finished.get((new.condition, new.model))
            same = old and (old.prompt.digest, old.decoding) == (new.prompt.digest, new.decoding)
            if old and same:
                new.text, new.state, new.seconds = old.text, old.state, old.seconds
            elif old:
                earlier[new.condition, new.model] = old
            self.answers.append(new)
        self.earlier_answers = [answer for answer in earlier.values() if answer.question == answers[0].question]
