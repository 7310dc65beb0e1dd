"""Running the vision models: just those that a question needs, and each only once for a photo."""

import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, replace
from functools import partial
from math import exp, log
from typing import Any

import cv2
import numpy as np

from ..answering.answer import Answer
from ..graph.build import build_graph, read_question, words_to_compare
from ..graph.edits import BoundEdit
from ..graph.types import Graph
from ..language.wording import with_article
from ..models.catalog import MLM_SIDE, ModelSpec
from ..models.lane import Lane
from ..models.protocols import Arrays, Message, Request, Segmenter
from ..models.resident import Models, Resident
from ..scene.colours import colour_map
from ..scene.detections import Check, Detection, Scene, agree
from ..scene.geometry import REFERENCE_SIDE, Box, Point, area, clipped, scaled, with_long_side
from ..scene.mask import Mask
from ..scene.photo import Photo
from ..settings import LOWEST_CONFIDENCE, Settings
from .cache import ArrayCache

CANDIDATES = {"closed": 100, "phrase": 12}
DEPTH_SIDE = 320
ESTIMATING_DEPTH = "Estimating depth"
HEARTBEAT_SECONDS = 0.4
SLIT = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))  # narrower gaps in a mask are closed
MASKS_A_TURN = 4  # on a CPU, so that other visitors get their turn in between


@dataclass(frozen=True, eq=False)
class Job:
    """`masks` says which are wanted: `none`, or those of the `graph`, all `detected` objects or all `candidates`."""

    photo: Photo
    scene: Scene
    question: str
    settings: Settings
    edits: Sequence[BoundEdit] = ()
    masks: str = "graph"
    choices: tuple[str, ...] = ()
    # A caller's own messages, sent in place of our templates. `question` is then only what the graph reads.
    verbatim: tuple[Message, ...] = ()
    perceive: bool = True  # False where only the plain photo is asked about


@dataclass(frozen=True, eq=False)
class Step:
    """Progress. `scene` is set when it has grown, and `answers` once, when they are ready to be generated."""

    doing: str
    scene: Scene | None = None
    seconds: tuple[str, float] | None = None
    answers: list[Answer] | None = None


def missing_masks(scene: Scene, graph: Graph, wanted: str) -> dict[str, Box]:
    boxes = {} if wanted == "none" else dict(graph.wanted_masks)
    if wanted in ("detected", "candidates"):
        boxes |= graph.unfiltered().wanted_masks
    if wanted == "candidates":
        boxes |= {detection.key: detection.box for detection in scene.detections}
    return {key: box for key, box in boxes.items() if key not in scene.masks}


def missing_phrases(scene: Scene, question: str, settings: Settings) -> list[str]:
    phrases = [] if scene.annotated else read_question(question, settings).phrases
    return [phrase for phrase in phrases if phrase not in scene.phrases]


def missing_words(scene: Scene, question: str, settings: Settings) -> list[str]:
    return sorted(words_to_compare(scene, read_question(question, settings)) - scene.vectors.keys())


def is_searched(scene: Scene, graph: Graph, settings: Settings) -> bool:
    """Whether all that the question names has been looked for and checked."""
    return scene.detected and not (missing_phrases(scene, graph.question.text, settings) or graph.wanted_checks)


def is_ready(job: Job, graph: Graph) -> bool:
    """Whether the scene holds all that the job needs. `graph` is the one built from it."""
    scene = job.scene
    lacking = missing_words(scene, job.question, job.settings) or missing_masks(scene, graph, job.masks)
    return is_searched(scene, graph, job.settings) and not (lacking or _lacks_depth(job, scene, graph))


def _lacks_depth(job: Job, scene: Scene, graph: Graph) -> bool:
    return scene.depth is None and (graph.uses_depth or (job.masks == "candidates" and job.settings.depth != "off"))


def _asks_for_depth(job: Job) -> bool:
    """As far as can be told before any object is known."""
    asked = job.masks == "candidates" or "depth" in read_question(job.question, job.settings).axes
    return job.settings.depth == "on" or (asked and job.settings.depth == "auto")


class Perception:
    def __init__(self, models: Callable[[], Models], cache: ArrayCache) -> None:
        """`models` is called only when one is needed."""
        self._models, self.cache = models, cache

    def run(self, job: Job) -> Iterator[Step]:
        """Boxes first, so that a first overlay can be shown while masks and depth follow."""
        photo, scene, question, settings = job.photo, job.scene, job.question, job.settings
        if not scene.detected:
            yield Step("Detecting objects")  # before the models are chosen, which can take seconds
        ahead = self._begin_encoders(job)
        if not scene.detected:
            scene = yield from self._stage("detect", "Detecting objects", partial(self._detect, photo, scene))
        if phrases := missing_phrases(scene, question, settings):
            doing = f"Looking for: {', '.join(phrases)}"
            wait(ahead["search"])
            scene = yield from self._stage("detect", doing, partial(self._search, photo, scene, phrases))
        if words := missing_words(scene, question, settings):
            scene = yield from self._stage("words", "Matching words", partial(self._embed, scene, words))
        # One check can call for another, and a mask can change which objects the question means.
        while True:
            graph = build_graph(scene, question, settings, job.edits)
            if graph.wanted_checks:
                scene = yield from self._all_checks(photo, scene, graph.wanted_checks)
            elif masks := missing_masks(scene, graph, "none" if job.masks == "none" else "graph"):
                wait(ahead["masks"])
                scene = yield from self._all_masks(photo, scene, masks)
            elif _lacks_depth(job, scene, graph):
                wait(ahead["depth"])
                scene = yield from self._stage("depth", ESTIMATING_DEPTH, partial(self._depth, photo, scene))
            else:
                break
        wait(ahead["masks"])
        yield from self._all_masks(photo, scene, missing_masks(scene, graph, job.masks))

    def _begin_encoders(self, job: Job) -> dict[str, list[Future[Any]]]:
        """On a card, a new photo goes to all its encoders at once, and each stage then finds its work in the cache.

        One that fails here is run again by its stage, which reports the failure.
        """
        work: dict[str, list[Callable[[], Any]]] = {"search": [], "masks": [], "depth": []}
        if not job.scene.detected and (models := self._models()).segmenter.hardware.overlaps_stages:
            if missing_phrases(job.scene, job.question, job.settings):
                work["search"] = [partial(self.encoding, one, job.photo) for one in models.open_detectors]
            if job.masks != "none":
                work["masks"] = [partial(self.encoding, models.segmenter, job.photo)]
            if _asks_for_depth(job):
                work["depth"] = [partial(self._depth, job.photo, job.scene)]
            # A model that has yet to load says so in its own stage.
            if {models.segmenter.state, *(one.state for one in models.open_detectors)} == {"ready"}:
                return {stage: list(map(models.side_lane.submit, calls)) for stage, calls in work.items()}
        return {stage: [] for stage in work}

    def likely_to_need(self, job: Job, mlms: Sequence[Resident[Any]]) -> list[Resident[Any]]:
        """The models that a new photo's question calls for, in that order. None if the photo is in the cache."""
        models, settings = self._models(), job.settings
        keys = (self.key(one, job.photo, "boxes") for one in models.detectors)
        if job.scene.detected or all(self.cache.get(key) is not None for key in keys):
            return []
        phrases = missing_phrases(job.scene, job.question, settings)
        searches: list[Resident[Any]] = [*models.open_detectors, models.words] if phrases else []
        return [*models.detectors, *searches, *mlms, models.segmenter, *[models.depth] * _asks_for_depth(job)]

    def prepare_search(self, photo: Photo) -> Iterator[Step]:
        """Encode the photo for the open-vocabulary detectors while the user is still typing."""
        for resident in self._models().open_detectors:
            yield from self._wait("Reading the photo", partial(self.encoding, resident, photo))

    def encoding(self, resident: Resident[Any], photo: Photo, stand_in: Resident[Any] | None = None) -> Arrays:
        return self._cached(resident, photo, "encoding", lambda: (stand_in or resident).get().encode(photo.preview))

    def key(self, resident: Resident[Any], photo: Photo, what: str) -> str:
        return f"{photo.digest} {resident.identity} {what}"

    def segment_by_hand(
        self, photo: Photo, prompt: Box | Point, decoder: Resident[Segmenter] | None = None
    ) -> Mask | None:
        """The mask for a drawn box or a click. `decoder` stands in where the segmenter's device is not at hand."""
        models = self._models()

        def work() -> Mask | None:
            return self._segment(decoder or models.segmenter, photo, [prompt])[0]

        return models.perception_lane.submit(work).result()

    def _wait(self, doing: str, work: Callable[[], Any], lane: Lane | None = None) -> Generator[Step, None, Any]:
        yield Step(doing)
        models = self._models()
        future = (lane or models.perception_lane).submit(work)
        try:
            while not wait([future], HEARTBEAT_SECONDS).done:
                yield Step(models.loading() or doing)
        finally:
            future.cancel()
        return future.result()

    def _stage(self, name: str, doing: str, work: Callable[[], Scene]) -> Generator[Step, None, Scene]:
        started = time.perf_counter()
        scene = yield from self._wait(doing, work)
        yield Step(doing, scene, (name, time.perf_counter() - started))
        return scene

    def _cached(self, resident: Resident[Any], photo: Photo, what: str, compute: Callable[[], Any]) -> Arrays:
        return self._cached_each([self.key(resident, photo, what)], [what], lambda _: [compute()])[0]

    def _cached_each(
        self, keys: list[str], inputs: list[Any], compute: Callable[[list[Any]], list[Arrays]], persist: bool = True
    ) -> list[Arrays]:
        """One result for each key. Those that the cache lacks are computed in one call, from their inputs."""
        known = {key: arrays for key in keys if (arrays := self.cache.get(key)) is not None}
        if new := {key: given for key, given in zip(keys, inputs, strict=True) if key not in known}:
            for key, arrays in zip(new, compute(list(new.values())), strict=True):
                known[key] = arrays
                self.cache.put(key, arrays, persist)
        return [known[key] for key in keys]

    def _detect(self, photo: Photo, scene: Scene) -> Scene:
        def classes(residents: list[Resident[Any]]) -> list[Arrays]:
            return [{"names": np.array(getattr(resident.get(), "classes", []), str)} for resident in residents]

        for resident in self._models().detectors:
            (known,) = self._cached_each([f"{resident.identity} classes"], [resident], classes)
            scene = replace(scene, classes=scene.classes | set(known["names"].tolist()))
            found = self._cached(resident, photo, "boxes", lambda r=resident: r.get().detect(photo.preview))  # type: ignore[misc]
            scene = _grown(scene, resident, detections=scene.detections + _candidates(found, resident, photo, None))
        return replace(scene, detected=True, colours=colour_map(photo.preview))

    def _search(self, photo: Photo, scene: Scene, phrases: list[str]) -> Scene:
        def find(resident: Resident[Any], phrase: str) -> Any:
            return resident.get().find(self.encoding(resident, photo), phrase)

        for phrase in phrases:
            for resident in self._models().open_detectors:
                found = self._cached(resident, photo, f"phrase {phrase}", partial(find, resident, phrase))
                scene = _grown(
                    scene, resident, detections=scene.detections + _candidates(found, resident, photo, phrase)
                )
        return replace(scene, phrases=scene.phrases | set(phrases))

    def _embed(self, scene: Scene, words: list[str]) -> Scene:
        resident = self._models().words

        def embed(new: list[str]) -> list[Arrays]:
            vectors = resident.get().embed(new)
            vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
            return [{"vector": vector} for vector in vectors.astype(np.float16)]

        def vectors_of(wanted: list[str]) -> dict[str, np.ndarray]:
            keys = [f"{resident.identity} word {word}" for word in wanted]
            found = self._cached_each(keys, wanted, embed, persist=False)
            return {word: arrays["vector"] for word, arrays in zip(wanted, found, strict=True)}

        # A saved case may come from another model, whose vectors cannot be compared with these.
        vectors = vectors_of([*words, *sorted(scene.vectors)[:1]])
        if not agree(scene.vectors, vectors):
            vectors = vectors_of([*words, *scene.vectors])
        return _grown(scene, resident, vectors=scene.vectors | vectors)

    def _depth(self, photo: Photo, scene: Scene) -> Scene:
        resident = self._models().depth

        def estimate() -> Arrays:
            depth = resident.get().estimate(photo.preview).astype(np.float32)
            depth = cv2.resize(depth, with_long_side(photo.size, DEPTH_SIDE), interpolation=cv2.INTER_AREA)
            return {"depth": ((depth - depth.min()) / (np.ptp(depth) or 1)).astype(np.float16)}

        return _grown(scene, resident, depth=self._cached(resident, photo, "depth", estimate)["depth"])

    def _all_checks(self, photo: Photo, scene: Scene, checks: list[Check]) -> Generator[Step, None, Scene]:
        resident = self._models().checker
        if resident is None:
            scene = replace(scene, checks=scene.checks | dict.fromkeys(check.key for check in checks))
            yield Step("Checking", scene)
            return scene

        def ask(check: Check) -> Arrays:
            return {"yes": np.array(resident.get().yes_probability(check_request(photo, check, resident.spec)))}

        for check in dict.fromkeys(checks):
            started, doing, what = time.perf_counter(), f"Checking: {check.phrase}", f"check {check.key}"
            # The checker is often the MLM itself, so a check that is not known takes its turn among the answers.
            if (said := self.cache.get(self.key(resident, photo, what))) is None:
                work = partial(self._cached, resident, photo, what, partial(ask, check))
                said = yield from self._wait(doing, work, self._models().local_lane)
            scene = _grown(scene, resident, checks=scene.checks | {check.key: round(float(said["yes"]), 5)})
            yield Step(doing, scene, ("check", time.perf_counter() - started))
        return scene

    def _all_masks(self, photo: Photo, scene: Scene, boxes: dict[str, Box]) -> Generator[Step, None, Scene]:
        def add(scene: Scene, keys: list[str]) -> Scene:
            resident = self._models().segmenter
            masks = self._segment(resident, photo, [boxes[key] for key in keys])
            return _grown(scene, resident, masks=scene.masks | dict(zip(keys, masks, strict=True)))

        keys = list(boxes)
        turn = MASKS_A_TURN if not keys or self._models().segmenter.hardware.device == "cpu" else len(keys)
        for start in range(0, len(keys), turn):
            doing = f"Outlining objects ({start} of {len(keys)})" if start else "Outlining objects"
            scene = yield from self._stage("segment", doing, partial(add, scene, keys[start : start + turn]))
        return scene

    def _segment(self, resident: Resident[Segmenter], photo: Photo, prompts: list[Any]) -> list[Mask | None]:
        frame = with_long_side(photo.size, REFERENCE_SIDE)

        def segment(new: list[Any]) -> list[Arrays]:
            shares: list[Any] = [tuple(np.divide(prompt, photo.size * (len(prompt) // 2))) for prompt in new]
            encoding = self.encoding(self._models().segmenter, photo, resident)
            return [{"bits": np.packbits(mask)} for mask in resident.get().segment(encoding, shares, frame)]

        found = self._cached_each([self.key(resident, photo, f"mask {prompt}") for prompt in prompts], prompts, segment)
        pixels = (np.unpackbits(arrays["bits"], count=frame[0] * frame[1]).reshape(frame[::-1]) for arrays in found)
        return [Mask.from_array(cv2.morphologyEx(array, cv2.MORPH_CLOSE, SLIT)) for array in pixels]


def check_request(photo: Photo, check: Check, spec: ModelSpec) -> Request:
    side = spec.side or MLM_SIDE
    picture = photo.around(check.box, side) if check.box else photo.scaled(side)
    return Request(picture, f"Is there {with_article(check.phrase)} in the picture? Answer yes or no.")


def _grown(scene: Scene, resident: Resident[Any], **parts: Any) -> Scene:
    return replace(scene, models=scene.models | {resident.spec.title: resident.role}, **parts)


def calibrated(score: float, even_score: float) -> float:
    """Shifts the log-odds so that the detector's `even_score` becomes 0.5."""
    score = min(max(score, 1e-6), 1 - 1e-6)
    return 1 / (1 + exp(log(even_score / (1 - even_score)) - log(score / (1 - score))))


def _candidates(found: Arrays, resident: Resident[Any], photo: Photo, phrase: str | None) -> tuple[Detection, ...]:
    """Those that any position of the confidence slider could let through."""
    spec = resident.spec
    detections: list[Detection] = []
    for index in np.argsort(-found["scores"], kind="stable")[: CANDIDATES["phrase" if phrase else "closed"]]:
        score = float(found["scores"][index])
        confidence = calibrated(score, spec.even_score)
        x0, y0, x1, y1 = (round(v, 2) for v in clipped(scaled(found["boxes"][index].tolist(), *photo.size), photo.size))
        if max(score, confidence) >= LOWEST_CONFIDENCE and area((x0, y0, x1, y1)):
            label = str(found["labels"][index])
            key = f"{spec.title}:{label}:{len(detections)}"
            detections.append(Detection(key, spec.title, label, (x0, y0, x1, y1), score, confidence, phrase))
    return tuple(detections)
