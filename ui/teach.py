"""The step-through: each stage of the method on the current photo, with a few sentences."""

from dataclasses import replace
from itertools import combinations
from math import comb
from typing import Any

import cv2
import numpy as np
from PIL import Image

from gom_core.answering.sending import Measured
from gom_core.cases.case import Case
from gom_core.graph.build import in_play
from gom_core.graph.fusion import strength
from gom_core.graph.relations import Pair, depth_quartiles
from gom_core.graph.types import Edge, Graph, Node, numbered
from gom_core.inspector import prepare_answers
from gom_core.language.wording import counted
from gom_core.marks import svg
from gom_core.marks.layout import lay_out
from gom_core.marks.palette import class_colours

OBJECTS_RELATED = 6
LISTED = 14
CLOSED = (
    "{name} knows a fixed list of classes and proposes a box and a score for each thing it sees. The confidence "
    "of {threshold:.2f} keeps {kept} here, and the dashed ones fall short. It cannot name anything outside its list."
)
OPEN = (
    "{name} has no fixed list: it looks for the noun phrases of the question. The confidence of {threshold:.2f} "
    "keeps {kept} of its boxes. It finds what the other detector cannot name, and is less sure of itself."
)
GIVEN = "These boxes come from annotations, not from a detector. Any error that remains lies further down the line."
TEXTS = {
    "Fusion": "Boxes that mean the same thing are fused into one, weighted by their scores. "
    "That leaves {objects}. An object that only one detector can name keeps its score.",
    "Masks": "A segmenter turns each box into an outline. A box's centre often lies off its object, so tags, arrows "
    "and depth use the outline. Where there is none, a dashed box stands in.",
    "Depth": "A depth model estimates how near each pixel is from this one photo; brighter is nearer. The values are "
    "relative, not metres. They decide in front of and behind.",
    "All relations": "Every pair of objects is compared for direction, depth and nearness. With {objects}, that is "
    "{pairs}; only those among the {related} strongest are drawn here. A busy photo has more than a model can use.",
    "Filtering": "The question decides what stays: the objects that it names, and at most {k} from each. "
    "Here {kept} and {edges} stay. The dashed objects are dropped.",
    "Marks": "Each object gets a colour for its class and an ID that the model can say. An arrow runs from the first "
    "object of a triplet to the second, in the first one's colour. All are placed together so that no text overlaps.",
    "Prompt": "The model gets {given}, with this text. {why} Nothing in the model is trained or changed. "
    "The picture is first scaled down to the size that the model takes.",
    "Answer": "The same model answers under each condition, with the same instruction and decoding. Any difference "
    "comes from the marks and the graph. One question proves little: gom eval runs hundreds.",
}


def steps(case: Case, measured: Measured) -> list[dict[str, Any]]:
    graph, settings = case.graph(), case.settings
    colours, related = class_colours(graph.classes), _all_relations(case, graph)
    counts = {
        "objects": counted(len(graph.detected), "object"),
        "pairs": counted(comb(len(graph.detected), 2), "pair"),
        "related": len(related.nodes),
        "k": counted(settings.top_k, "arrow"),
        "kept": counted(len(graph.nodes), "object"),
        "edges": counted(len(graph.edges), "arrow"),
    }

    def boxes(nodes: list[Node], faint: bool = False) -> list[dict[str, Any]]:
        return [{"box": n.box, "label": n.label, "colour": colours[n.label], "faint": faint} for n in nodes]

    marks, dropped = svg.marks(lay_out(graph, settings)), [node for node in graph.detected if node.dropped]
    filled = settings.changed(masks=True, mask_opacity=0.45, spare_colours=False)
    # A saved case was made with a model of its own.
    measured = next((answer.prompt.measured for answer in case.answers if answer.condition == "gom"), measured)
    (prompt,) = prepare_answers(case.job(), ["gom"], "", 64, measured)
    counts |= {"given": prompt.prompt.what, "why": prompt.prompt.why}
    pictures: dict[str, dict[str, Any]] = {
        "Fusion": {"boxes": boxes(graph.detected)},
        "Masks": {"marks": svg.marks(lay_out(graph.unfiltered(), filled, with_tags=False))},
        "Depth": {"depth": case.scene.depth is not None},
        "All relations": {"marks": svg.marks(lay_out(related, settings))},
        "Filtering": {
            "boxes": boxes(dropped, True) + boxes(graph.nodes),
            "list": [f"{node.label}: {node.match or 'kept'}" for node in graph.nodes][:LISTED]
            + [f"{node.label}: dropped, {node.dropped}" for node in dropped][: max(0, LISTED - len(graph.nodes))],
        },
        "Marks": {"marks": marks, "list": [edge.triplet(graph.id_style(settings)) for edge in graph.edges[:LISTED]]},
        "Prompt": {"marks": marks if prompt.prompt.tagged else "", "prompt": prompt.prompt.text},
        "Answer": {"marks": marks, "answers": True},
    }  # fmt: skip
    later = [{"title": title, "text": text.format(**counts)} | pictures[title] for title, text in TEXTS.items()]
    return _detector_steps(case, graph, colours) + later


def _detector_steps(case: Case, graph: Graph, colours: dict[str, str]) -> list[dict[str, Any]]:
    detections, threshold = in_play(case.scene, graph.question), case.settings.min_confidence
    result = []
    for name in dict.fromkeys(detection.detector for detection in detections):
        own = [(found, strength(found, case.settings)) for found in detections if found.detector == name]
        text = GIVEN if case.scene.annotated else OPEN if own[0][0].phrase else CLOSED
        boxes = [
            {"box": d.box, "label": f"{d.label} {score:.2f}", "colour": colours[d.label], "faint": score < threshold}
            for d, score in sorted(own, key=lambda item: item[1])
        ]
        kept = sum(score >= threshold for _, score in own)
        result.append(
            {"title": f"Boxes: {name}", "text": text.format(name=name, kept=kept, threshold=threshold), "boxes": boxes}
        )
    return result


def _all_relations(case: Case, graph: Graph) -> Graph:
    nodes = numbered([replace(node, dropped=None) for node in graph.detected[:OBJECTS_RELATED]])
    if (depth := case.scene.depth) is not None and case.settings.depth != "off":
        nodes = [replace(node, depth=depth_quartiles(node, depth, graph.size, case.settings)) for node in nodes]
    pairs = (Pair(a, b, graph.size, case.settings) for a, b in combinations(nodes, 2))
    edges = [Edge(pair.head, relation, pair.tail) for pair in pairs for relation in pair.relations(set())]
    return replace(graph, nodes=nodes, edges=edges)


def depth_picture(depth: np.ndarray) -> Image.Image:
    return Image.fromarray(
        cv2.applyColorMap((depth.astype(np.float32) * 255).astype(np.uint8), cv2.COLORMAP_INFERNO)[..., ::-1]
    )
