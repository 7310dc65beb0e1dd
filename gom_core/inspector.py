"""The Python API: photo and question in; overlay and answers out."""

import os
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Any

from PIL import Image

from .answering.answer import Answer
from .answering.asking import generate
from .answering.conditions import CONDITIONS, DEFAULT_CONDITIONS, choose
from .answering.prompts import prepare
from .answering.sending import Measured
from .errors import GomError
from .formats.coco import CocoFile
from .formats.paths import cache_dir
from .graph.build import build_graph, read_question
from .graph.edits import Edit
from .graph.types import Graph
from .marks.overlay import Overlay
from .models.catalog import MLM_SIDE, load_set
from .models.protocols import Decoding
from .models.resident import Models
from .perception.cache import ArrayCache
from .perception.stages import Job, Perception
from .scene.detections import Scene
from .scene.photo import Photo
from .settings import Settings

PhotoLike = Photo | Image.Image | str | Path


@dataclass(frozen=True, eq=False)
class Result:
    overlay: Overlay
    answers: list[Answer]

    def to_json(self) -> dict[str, Any]:
        graph = self.overlay.to_json()
        return {"answers": [answer.to_json() for answer in self.answers], "triplets": self.overlay.triplets} | {
            key: graph[key] for key in ("question", "evidence", "notes", "objects", "relations")
        }


class Inspector:
    """Keeps its models resident. One instance can serve many threads.

    `models` is auto, cpu, gpu, paper or a TOML file. With `disk_cache`, model outputs also stay under GOM_CACHE_DIR.
    """

    def __init__(self, models: str | Path = "auto", disk_cache: bool = False) -> None:
        self._models = None if models == "auto" else Models(load_set(str(models)))
        self._lock = Lock()
        gigabytes = float(os.environ.get("GOM_CACHE_GB", 5)) if disk_cache else 0
        cache = ArrayCache(cache_dir() / "perception" if gigabytes else None, int(gigabytes * 2**30))
        self.perception = Perception(lambda: self.models, cache)

    @property
    def models(self) -> Models:
        """Choosing by hardware imports torch, so it waits until a model is needed."""
        if self._models is None:
            with self._lock:
                self._models = self._models or Models.for_this_machine()
        return self._models

    @property
    def chosen_models(self) -> Models | None:
        """The models, if they are known without waiting."""
        return self._models

    def annotate(
        self, photo: PhotoLike, question: str = "", settings: Settings | None = None, objects: CocoFile | None = None
    ) -> Overlay:
        return self._annotate(photo, question, settings or Settings(), objects, "graph")[0]

    def ask(
        self,
        photo: PhotoLike,
        question: str,
        settings: Settings | None = None,
        objects: CocoFile | None = None,
        conditions: Iterable[str] = DEFAULT_CONDITIONS,
        mlms: Sequence[str] = (),
    ) -> Result:
        """One answer for each MLM and condition. A failed one has `state == "failed"` and an `error`."""
        if not question.strip():
            raise GomError("Type a question to get answers.")
        settings, conditions = settings or Settings(), choose(conditions)
        overlay, scene = self._annotate(photo, question, settings, objects, masks_for(conditions))
        answers = self.prepare(Job(overlay.photo, scene, question, settings), conditions, mlms)
        for _ in generate(self.models, answers):
            pass
        return Result(overlay, answers)

    def perceive(self, job: Job) -> tuple[Scene, dict[str, float]]:
        """The scene with all that the job needs, and the seconds that each stage took."""
        scene, seconds = job.scene, Counter[str]()
        for step in self.perception.run(job):
            if step.scene and step.seconds:
                scene = step.scene
                seconds.update(dict([step.seconds]))
        return scene, dict(seconds)

    def prepare(self, job: Job, conditions: Sequence[str], mlms: Sequence[str] = ()) -> list[Answer]:
        """Answers that are ready to be generated."""
        specs = [resident.spec for resident in self.models.chosen_mlms(mlms)]
        return [
            answer
            for spec in specs
            for answer in prepare_answers(job, conditions, spec.title, spec.side or MLM_SIDE, spec.sends)
        ]

    def _annotate(
        self, source: PhotoLike, question: str, settings: Settings, objects: CocoFile | None, masks: str
    ) -> tuple[Overlay, Scene]:
        read_question(question, settings)  # refuse one past the limits before any model loads
        if isinstance(source, Image.Image):
            source = Photo.from_image(source)
        photo = source if isinstance(source, Photo) else Photo.open(source)
        scene = objects.scene(photo) if objects else Scene(photo.size)
        scene, seconds = self.perceive(Job(photo, scene, question, settings, masks=masks))
        started = time.perf_counter()
        graph = build_graph(scene, question, settings)
        return Overlay.of(photo, graph, settings, seconds | {"graph": time.perf_counter() - started}), scene


def masks_for(conditions: Iterable[str]) -> str:
    return "detected" if any(CONDITIONS[name].objects == "all" for name in conditions) else "graph"


def decoding_of(settings: Settings) -> Decoding:
    return Decoding(settings.temperature, settings.top_p, settings.seed, settings.max_tokens)


def graph_for(scene: Scene, question: str, settings: Settings, edits: Sequence[Edit], condition: str) -> Graph | None:
    return None if CONDITIONS[condition].objects == "none" else build_graph(scene, question, settings, edits)


def prepare_answers(
    job: Job, conditions: Sequence[str], model: str, side: int, measured: Measured | None = None
) -> list[Answer]:
    plain = job.photo.scaled(side)
    question, answers = " ".join(job.question.split()), []
    for name in conditions:
        settings = job.settings.model_copy(update=CONDITIONS[name].style)
        graph = graph_for(job.scene, question, settings, job.edits, name)
        prompt = prepare(name, job.photo, plain, question, graph, settings, measured or {})
        answer = Answer(prompt, question, settings.task, model, decoding_of(settings))
        if settings.task == "rec" and not CONDITIONS[name].has_ids:
            answer.state = "not applicable"
        answers.append(answer)
    return answers
