"""Asking every question under every condition, so that a kill at any moment loses nothing that was finished."""

import json
import os
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Event

from filelock import FileLock, Timeout
from tqdm import tqdm

from ..answering.answer import Answer
from ..answering.asking import generate
from ..errors import GomError
from ..formats.coco import CocoFile
from ..graph.build import build_graph
from ..graph.evidence import evidence
from ..inspector import Inspector, decoding_of, masks_for
from ..perception.stages import Job
from ..scene.detections import Scene
from ..scene.geometry import iou
from ..scene.photo import Photo
from ..settings import DECODING, Settings
from . import answer_cache
from .item import Item, find_photo
from .metrics import score
from .plan import Plan, open_run
from .run import Row, Run


@dataclass
class _Asked:
    """One question, ready for the MLM. `rows` and `answers` pair up, unless it could not be prepared."""

    item: Item
    rows: list[Row]
    answers: list[Answer] = field(default_factory=list)


def evaluate(inspector: Inspector, plan: Plan, folder: Path) -> Run:
    objects = CocoFile.open(plan.objects) if plan.objects else None
    if not any(map(plan.conditions_for, plan.items)):
        raise GomError("Referring expressions need a condition with IDs, such as som or gom.")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".lock", timeout=0):
            run = open_run(plan, inspector.models, folder)
            _answer_all(inspector, plan, run, objects)
    except Timeout as error:
        raise GomError(f"Another gom eval is writing to {folder}.") from error
    return run


def _answer_all(inspector: Inspector, plan: Plan, run: Run, objects: CocoFile | None) -> None:
    finished = _keep_finished(plan, run)
    waiting = [item for item in plan.items if item.id not in finished]
    residents = [inspector.models.mlm(name) for name in plan.mlms]
    for resident in residents if waiting else ():
        resident.get()  # a model that cannot load should stop the run, not fail each question
    in_flight = max(resident.spec.concurrency if resident.spec.adapter == "openai" else 1 for resident in residents)
    pending: deque[Future[list[Row]]] = deque()
    stop, failed = Event(), 0
    progress = tqdm(total=len(plan.items), initial=len(finished), unit="question", smoothing=0.05)
    with progress, run.results.open("ab") as file, ThreadPoolExecutor(in_flight) as pool:

        def write_oldest() -> None:
            nonlocal failed
            rows = pending.popleft().result()
            file.write("".join(json.dumps(row) + "\n" for row in rows).encode())
            file.flush()
            os.fsync(file.fileno())
            if error := next((row["error"] for row in rows if row["error"]), None):
                failed += 1
                progress.write(f"Question {rows[0]['id']}: {error}")
                progress.set_postfix(failed=failed)
            progress.update()

        try:
            for asked in _prepared(inspector, plan, run, waiting, objects):
                pending.append(pool.submit(_finish, inspector, asked, stop))
                if len(pending) >= in_flight:
                    write_oldest()
            while pending:
                write_oldest()
        finally:
            stop.set()


def _keep_finished(plan: Plan, run: Run) -> set[str]:
    """Drop the rows of questions that failed or were cut short; they are asked again."""
    good = Counter(row["id"] for row in run.rows() if not row["error"])
    variants = len(run.header["variants"])
    finished = {item.id for item in plan.items if good[item.id] == variants * len(plan.conditions_for(item))}
    partial = run.results.with_suffix(".partial")
    with partial.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(json.dumps(row) + "\n" for row in run.rows() if row["id"] in finished)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(run.results)
    return finished


def _prepared(
    inspector: Inspector, plan: Plan, run: Run, items: list[Item], objects: CocoFile | None
) -> Iterator[_Asked]:
    by_photo: dict[str, list[Item]] = {}
    for item in items:
        by_photo.setdefault(item.image, []).append(item)
    variants = run.header["variants"]
    for image, questions in by_photo.items():
        photo = scene = None
        for item in questions:
            conditions = plan.conditions_for(item)
            rows = [blank_row(item, name, number, v["mlm"]) for number, v in enumerate(variants) for name in conditions]
            try:
                photo = photo or Photo.open(find_photo(plan.images, image))
                scene = scene or run.load_scene(image) or (objects.scene(photo) if objects else Scene(photo.size))
                scene, answers = _prepare(inspector, run, item, Job(photo, scene, item.question, plan.settings), rows)
            except GomError as error:
                if inspector.models.failed():
                    raise
                yield _Asked(item, [row | {"error": str(error)} for row in rows])
            else:
                yield _Asked(item, rows, answers)


def _prepare(inspector: Inspector, run: Run, item: Item, job: Job, rows: list[Row]) -> tuple[Scene, list[Answer]]:
    """Adds the graph's own evidence to the rows."""
    scene, answers = job.scene, []
    if scene.size != job.photo.size:
        raise GomError(f"{item.image} has changed since this run saw it.")
    drawn: dict[object, tuple[list[Answer], Row]] = {}
    for number, variant in enumerate(run.header["variants"]):
        own = [row for row in rows if row["variant"] == number]
        conditions, settings = [row["condition"] for row in own], run.settings(number).changed(task=item.task)
        # Variants that differ only in decoding share their pictures.
        key = variant["mlm"], settings.model_dump_json(exclude=set(DECODING))
        if key not in drawn:
            said: Row = {}
            if conditions != ["raw"]:
                scene = inspector.perceive(Job(job.photo, scene, item.question, settings, (), masks_for(conditions)))[0]
                said = _evidence(item, scene, settings)
            drawn[key] = (
                inspector.prepare(Job(job.photo, scene, item.question, settings), conditions, [variant["mlm"]]),
                said,
            )
        answers += [replace(answer, decoding=decoding_of(settings)) for answer in drawn[key][0]]
        for row in own:
            row |= drawn[key][1]
    if scene is not job.scene or scene.annotated:
        run.save_scene(item.image, scene)
    return scene, answers


def _evidence(item: Item, scene: Scene, settings: Settings) -> Row:
    graph = build_graph(scene, item.question, settings)
    found = evidence(graph, settings)
    box = next((node.box for node in graph.nodes if node.key in found.keys), None)
    earned = score(item, found.answer, box) if found.answer else None
    return {
        "graph_status": found.status, "graph_answer": found.answer, "graph_score": earned,
        "graph_reading": found.reading, "graph_sureness": found.sureness, "graph_kind": graph.verdict.kind,
    }  # fmt: skip


def _finish(inspector: Inspector, asked: _Asked, stop: Event) -> list[Row]:
    if not asked.answers:
        return asked.rows
    answer_cache.recall(inspector, asked.answers)
    new = [answer for answer in asked.answers if answer.state == "waiting"]
    for _ in generate(inspector.models, new, stop):
        pass
    answer_cache.remember(inspector, new)
    return [row | scored(asked.item, answer) for row, answer in zip(asked.rows, asked.answers, strict=True)]


def blank_row(item: Item, condition: str, variant: int, mlm: str) -> Row:
    return {
        "id": item.id, "condition": condition, "variant": variant, "model": mlm, "image": item.image,
        "question": item.question, "task": item.task, "type": item.type, "rule": item.rule, "answer": item.truth,
        "text": None, "prediction": None, "score": None, "error": None,
    }  # fmt: skip


def scored(item: Item, answer: Answer) -> Row:
    prediction, tagged = answer.prediction, answer.prompt.tagged
    box = next((shown.box for shown in tagged if shown.name == prediction), None)
    row = answer.to_json() | {"marked": len(tagged), "edges": answer.prompt.edges, "sent": answer.prompt.digest}
    row["score"] = None if prediction is None else score(item, prediction, box)
    if item.box and prediction is not None:
        row["iou"] = round(iou(box, item.box), 4) if box else 0.0
        row["best_iou"] = round(max((iou(shown.box, item.box) for shown in tagged), default=0.0), 4)
    return row
