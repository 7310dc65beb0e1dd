"""How true the graph is under each method, and under the default with one difference undone. No MLM runs.

python benchmarks/graphs.py
"""

import json
from collections import Counter
from dataclasses import replace
from functools import cache

from common import COCO, DATA, coco_photos, json_lines, matches

from gom_core import CocoFile, Inspector, Photo, Settings
from gom_core.evaluation.datasets import read_questions
from gom_core.graph.build import build_graph
from gom_core.graph.evidence import evidence
from gom_core.language import lexicon
from gom_core.language.question import parse
from gom_core.language.vocabulary import AXIS, IN_A_SENTENCE, OPPOSITE
from gom_core.perception.stages import Job
from gom_core.scene.detections import ANNOTATION, Detection, Scene
from gom_core.scene.geometry import from_xywh, iou
from gom_core.settings import PAPER

UNDONE = (
    ["calibrate"], ["fusion_iou", "merge_duplicates"], ["geometry"], ["asked_axis"], ["selection"],
    ["hypernyms", "word_similarity"],
)  # fmt: skip
METHODS = {"default": Settings(), "paper": Settings(method="paper")}
METHODS |= {f"paper's {names[0]}": Settings(**{name: PAPER[name] for name in names}) for names in UNDONE}
inspector = Inspector("cpu", disk_cache=True)
open_photo = cache(Photo.open)


def graphs(photo, question, scene=None, **changes):
    """With depth only where the question asks about it, and the same scene for every method."""
    scene = scene or Scene(photo.size)
    for name, method in METHODS.items():
        settings = method.changed(depth="auto" if question else "off").changed(**changes)
        if settings.geometry == "mask" and settings.arrows:
            scene = inspector.perceive(Job(photo, scene, question, settings))[0]
        else:  # boxes are enough
            scene = inspector.perceive(Job(photo, scene, question, settings, masks="none"))[0]
        yield name, build_graph(scene, question, settings), settings


def own_answers(counts):
    """GQA's closed questions, answered by the graph alone."""
    for item in read_questions(DATA / "gqa" / "closed.jsonl"):
        for name, graph, settings in graphs(open_photo(DATA / "gqa" / item.image), item.question):
            answer = evidence(graph, settings).answer
            counts[name]["closed: graph answers"] += answer is not None
            counts[name]["closed: rightly"] += answer == item.answers[0]


def missed_expressions(counts):
    for item in read_questions(COCO / "refcoco.jsonl"):
        for name, graph, _ in graphs(open_photo(COCO / item.image), item.question, task="rec", arrows=False):
            counts[name]["expression: misses"] += all(iou(node.box, item.box) < 0.5 for node in graph.nodes)
            counts[name]["expression: marks"] += len(graph.nodes)


def false_marks(counts):
    """With no question. `detected` is before filtering, and `drawn` after it."""
    annotations = CocoFile.open(COCO / "instances.json")
    for path in coco_photos("val2017"):
        photo = open_photo(path)
        truth = annotations.scene(photo).detections
        for name, graph, _ in graphs(photo, "", arrows=False):
            for stage, nodes in (("detected", graph.detected), ("drawn", graph.nodes)):
                claimed = matches(sorted(nodes, key=lambda n: -n.score), truth, lambda a, b: a.label == b.label)
                counts[name][f"{stage}: true"] += sum(item is not None for item in claimed)
                counts[name][f"{stage}: false or duplicate"] += claimed.count(None)


def judge(count, source, graph, head, relation, tail, holds=True):
    """Compare the edges between the two kinds of thing with what a person said."""
    said = [
        edge.relation if (head(edge.head) and tail(edge.tail)) else OPPOSITE[edge.relation]
        for edge in graph.edges
        if (head(edge.head) and tail(edge.tail)) or (head(edge.tail) and tail(edge.head))
    ]
    if on_axis := [one for one in said if AXIS[one] == AXIS[relation]]:
        agrees = all((one == relation) == holds for one in on_axis)
        count[f"{source}: {'agrees' if agrees else 'contradicts'}"] += 1


def captions(counts):
    for row in json_lines(COCO / "vsr.jsonl"):
        link = next(
            (link for link in parse(row["caption"]).links if link.subject and link.other and link.relation), None
        )
        if link and link.relation != "near":
            kinds = [lambda node, m=m: lexicon.are_related(m.head, node.label) for m in (link.subject, link.other)]
            for name, graph, _ in graphs(open_photo(COCO / row["image"]), row["caption"]):
                judge(counts[name], "VSR", graph, kinds[0], link.relation, kinds[1], bool(row["label"]))


def scene_graphs(counts):
    """GQA's own boxes for each related pair, with our masks and depth. Up to 15 relations on each photo."""
    relations = {text: relation for relation, text in IN_A_SENTENCE.items() if relation != "near"} | {"under": "below"}
    folder = DATA / "formats" / "gqa"
    for file in sorted(folder.glob("*sceneGraphs.json")):
        for image, truth in json.loads(file.read_text()).items():
            if not (folder / "images" / f"{image}.jpg").exists():
                continue
            photo, objects = open_photo(folder / "images" / f"{image}.jpg"), truth["objects"]
            found = {
                key: Detection(key, ANNOTATION, o["name"], from_xywh(o["x"], o["y"], o["w"], o["h"]), 1, 1)
                for key, o in objects.items()
            }
            said = [(key, r["name"], r["object"]) for key, o in objects.items() for r in o["relations"]]
            said = [(a, text, b) for a, text, b in said if text in relations and b in found]
            # Left and right are nine in ten of them, so the rarer kinds go first.
            for a, text, b in sorted(said, key=lambda triple: triple[1].startswith("to the"))[:15]:
                pair = replace(found[a], label="cube"), replace(found[b], label="ball")
                scene = Scene(photo.size, pair, detected=True, annotated=True)
                for name, graph, _ in graphs(photo, f"Is the cube {IN_A_SENTENCE[relations[text]]} the ball?", scene):
                    judge(
                        counts[name],
                        "GQA",
                        graph,
                        lambda n: n.label == "cube",
                        relations[text],
                        lambda n: n.label == "ball",
                    )


if __name__ == "__main__":
    for measure in (own_answers, missed_expressions, false_marks, captions, scene_graphs):
        counts = {name: Counter() for name in METHODS}
        measure(counts)
        for name, count in counts.items():
            print(f"{name:22}", dict(sorted(count.items())), flush=True)
