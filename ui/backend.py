"""Where the models run: in this process, or in the forked workers of a ZeroGPU Space."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import replace
from threading import Event, Thread
from typing import Any

from gom_core.answering.answer import Answer
from gom_core.answering.asking import generate
from gom_core.errors import GomError
from gom_core.inspector import Inspector
from gom_core.models.lane import lower_priority
from gom_core.models.protocols import Segmenter
from gom_core.models.resident import Resident
from gom_core.perception.stages import Job, Step
from gom_core.scene.geometry import Box, Point
from gom_core.scene.mask import Mask
from gom_core.scene.photo import Photo

log = logging.getLogger("gom_core.ui")


class Backend:
    """The models load behind the page, and spare time goes to masks that a slider may call for."""

    works_ahead = True

    def __init__(self, inspector: Inspector) -> None:
        self.inspector = inspector

    def before_launch(self) -> None:
        pass

    def after_launch(self) -> None:
        Thread(target=self._warm_up, name="gom-loading", daemon=True).start()

    def _warm_up(self) -> None:
        lower_priority()
        import ensemble_boxes  # noqa: F401  (a second that the first visitor need not wait)

        models = self.inspector.models
        for resident in [*models.perceivers, *filter(None, [models.checker]), models.mlm(None)]:
            try:
                resident.get()
            except GomError as error:  # it shows under Models, and the next use tries again
                log.error("%s", error)

    def perceive(self, job: Job) -> Iterator[Step]:
        return self.inspector.perception.run(job)

    def answer(self, answers: list[Answer], stop: Event) -> Iterator[None]:
        return generate(self.inspector.models, answers, stop)

    def segment_by_hand(self, photo: Photo, prompt: Box | Point) -> Mask | None:
        return self.inspector.perception.segment_by_hand(photo, prompt)


class ZeroGpuBackend(Backend):
    """One GPU call for all of perception and one for the answers. Sliders and edits never make one.

    `gpu` is `spaces.GPU`. What it wraps runs in a fork, takes and returns pickles, and loses exceptions' messages.
    """

    works_ahead = False

    def __init__(self, inspector: Inspector, gpu: Callable[..., Any]) -> None:
        super().__init__(inspector)

        def perceive_on_gpu(job: Job) -> Any:
            try:
                scene = inspector.perceive(job)[0]
                return scene, inspector.perception.encoding(inspector.models.segmenter, job.photo)
            except GomError as error:
                return error

        def answer_on_gpu(answers: list[Answer]) -> Iterator[list[tuple[Any, ...]]]:
            for _ in generate(inspector.models, answers):
                yield [(answer.text, answer.state, answer.error, answer.seconds) for answer in answers]

        self._perceive_on_gpu = gpu(duration=15)(perceive_on_gpu)
        self._answer_on_gpu = gpu(duration=_answering_seconds)(answer_on_gpu)

    def before_launch(self) -> None:
        import ensemble_boxes  # noqa: F401  (each fork would import it again)

        models = self.inspector.models
        for resident in models.all:
            resident.get()
            _ = resident.identity
        self._cpu_segmenter = Resident[Segmenter]("segmenter", models.segmenter.spec, "cpu")

    def after_launch(self) -> None:
        pass

    def perceive(self, job: Job) -> Iterator[Step]:
        yield Step("Looking at the photo")
        everything = job.settings.changed(depth="on")
        result = self._perceive_on_gpu(
            replace(job, photo=replace(job.photo, source=None), settings=everything, masks="candidates")
        )
        if isinstance(result, GomError):
            raise result
        perception = self.inspector.perception
        perception.cache.put(perception.key(self.inspector.models.segmenter, job.photo, "encoding"), result[1])
        yield Step("Looking at the photo", result[0])

    def answer(self, answers: list[Answer], stop: Event) -> Iterator[None]:
        waiting = [answer for answer in answers if answer.state == "waiting"]
        if all(self.inspector.models.mlm(answer.model).spec.adapter == "openai" for answer in waiting):
            yield from super().answer(waiting, stop)
            return
        for states in self._answer_on_gpu(waiting):
            for answer, state in zip(waiting, states, strict=True):
                answer.text, answer.state, answer.error, answer.seconds = state
            if stop.is_set():
                return
            yield

    def segment_by_hand(self, photo: Photo, prompt: Box | Point) -> Mask | None:
        return self.inspector.perception.segment_by_hand(photo, prompt, self._cpu_segmenter)


def _answering_seconds(answers: list[Answer]) -> int:
    """A visitor's quota is checked against this, so it grows with the work. Sampled answers run one by one."""
    decoding = answers[0].decoding
    calls = len(answers) if decoding.temperature else 1 + len(answers) // 8
    return min(110, 10 + calls * (2 + decoding.max_tokens // 20))
