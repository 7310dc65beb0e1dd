"""From detections to objects (Algorithm 1): threshold each detector, then fuse."""

from collections.abc import Sequence

import numpy as np

from ..language import lexicon
from ..scene.detections import ANNOTATION, Detection
from ..scene.geometry import Size, containment, iou, scaled
from ..settings import Settings
from .types import Node

SAME_THING_IOU = 0.7
FRAGMENT_CONTAINMENT = 0.85
SURE_ENOUGH_TO_NEST = 0.75  # a child in front of an adult is no fragment, and detectors are sure of it
SHARE_OF_BEST = 0.4  # of a phrase's best score


def strength(detection: Detection, settings: Settings) -> float:
    return detection.confidence if settings.calibrate else detection.score


def fuse(detections: Sequence[Detection], size: Size, settings: Settings, vouched: set[str]) -> list[Node]:
    """Objects, strongest first. Those that did not make it have `dropped` set."""
    ranked = sorted(detections, key=lambda detection: -strength(detection, settings))
    best = {(detection.detector, detection.phrase): detection.score for detection in reversed(ranked)}
    passed, weak = [], []
    for detection in ranked:
        score = strength(detection, settings)
        if detection.key in vouched:
            reason = None
        elif score < settings.min_confidence:
            reason = f"{min(score, settings.min_confidence - 0.01):.2f}, below {settings.min_confidence:.2f}"
        elif settings.merge_duplicates and detection.phrase:
            much_weaker = detection.score < SHARE_OF_BEST * best[detection.detector, detection.phrase]
            reason = f"far weaker than the best '{detection.phrase}'" if much_weaker else None
        else:
            reason = None
        if reason:
            weak.append(_node([detection], settings, reason))
        else:
            passed.append(detection)
    if any(detection.detector == ANNOTATION for detection in ranked):
        return [_node([detection], settings) for detection in passed]
    nodes = _fuse_each_class(passed, size, settings)
    if settings.merge_duplicates:
        nodes = _one_mark_each(nodes, vouched)
    return nodes + weak


def _node(members: Sequence[Detection], settings: Settings, dropped: str | None = None) -> Node:
    first = members[0]
    return Node(
        first.key, first.label, first.box, strength(first, settings), tuple(members), first.key, dropped=dropped
    )


def _fuse_each_class(detections: list[Detection], size: Size, settings: Settings) -> list[Node]:
    if not detections:
        return []
    from ensemble_boxes import weighted_boxes_fusion  # takes a second to import, and annotations never need it

    labels = list(dict.fromkeys(detection.label for detection in detections))
    boxes = np.clip([scaled(detection.box, 1 / size[0], 1 / size[1]) for detection in detections], 0, 1)
    # As one list with conf_type="max", an object keeps its score when only one detector can name it.
    fused_boxes, _, fused_labels = weighted_boxes_fusion(
        [boxes],
        [[strength(detection, settings) for detection in detections]],
        [[labels.index(detection.label) for detection in detections]],
        iou_thr=settings.fusion_iou,
        conf_type="max",
    )
    fused = [(labels[int(i)], scaled(box.tolist(), *size)) for i, box in zip(fused_labels, fused_boxes, strict=True)]
    # The library does not say which boxes it fused, so each goes to the result that it overlaps most.
    clusters: dict[int, list[Detection]] = {}
    for detection in detections:
        overlaps = [iou(box, detection.box) if label == detection.label else -1 for label, box in fused]
        clusters.setdefault(overlaps.index(max(overlaps)), []).append(detection)
    nodes = [_node(members, settings) for members in clusters.values()]
    for node, index in zip(nodes, clusters, strict=True):
        if len(node.members) > 1:
            node.box = fused[index][1]
    return nodes


def _one_mark_each(nodes: list[Node], vouched: set[str]) -> list[Node]:
    """Merge what is one thing under two names, and drop weak parts and groups of stronger objects."""
    merged: list[Node] = []
    # A closed-vocabulary detector draws the better box, so its objects take in the others.
    for node in sorted(nodes, key=lambda node: all(member.phrase for member in node.members)):
        standing = [other for other in merged if not other.dropped]
        twin = max((o for o in standing if _are_one(node, o)), key=lambda o: iou(node.box, o.box), default=None)
        if twin:
            twin.members += node.members
            twin.score = max(twin.score, node.score)
            continue
        merged.append(node)
        if node.score < SURE_ENOUGH_TO_NEST and vouched.isdisjoint(member.key for member in node.members):
            for other in standing:
                nested = containment(node.box, other.box) >= FRAGMENT_CONTAINMENT
                if nested and other.score > node.score and _same_class(node.label, other.label):
                    node.dropped = f"a part or group of a stronger {other.label}"
    return sorted(merged, key=lambda node: -node.score)


def _are_one(a: Node, b: Node) -> bool:
    overlap = iou(a.box, b.box)
    if overlap < 0.5:
        return False
    if a.label != b.label and lexicon.are_related(a.label, b.label):
        return True
    # A shirt can fill most of a person's box, so unrelated names from different detectors need nearly the same box.
    same_detector = a.members[0].detector == b.members[0].detector and not a.members[0].phrase
    return overlap > (SAME_THING_IOU if same_detector or a.label == b.label else 0.85)


def _same_class(a: str, b: str) -> bool:
    return a == b or lexicon.are_synonyms(a, b)
