"""The whole way from a scene to a graph. Both methods take this one path and differ only in settings."""

from collections.abc import Sequence
from dataclasses import replace

from .. import limits
from ..language.question import Question, parse
from ..language.vocabulary import AXIS
from ..scene.detections import Detection, Scene
from ..scene.geometry import iou
from ..settings import Settings
from . import edits as editing
from .edits import Edit
from .filtering import relate, relation_word
from .fusion import fuse
from .grounding import ground
from .matching import lexical_match
from .relations import Pair, depth_quartiles
from .selection import Selection, select_grounded, select_mentioned
from .types import TOO_MANY, Graph, Node, numbered, prompt_box


def read_question(text: str, settings: Settings) -> Question:
    return parse(text, settings.task, settings.also_find)


def in_play(scene: Scene, question: Question, edits: Sequence[Edit] = ()) -> list[Detection]:
    """What was found for earlier questions plays no part, unless the user has corrected it."""
    order = {phrase: index for index, phrase in enumerate([None, *question.phrases])}
    touched = editing.touched(edits)
    chosen = [detection for detection in scene.detections if detection.phrase in order or detection.key in touched]
    heads = {mention.phrase: mention.head for mention in question.mentions}
    chosen.sort(key=lambda detection: order.get(detection.phrase, len(order)))
    return [replace(found, label=heads[found.phrase]) if found.phrase in heads else found for found in chosen]


def words_to_compare(scene: Scene, question: Question) -> set[str]:
    named = {mention.head for mention in question.mentions + question.extras}
    labels = {detection.label for detection in in_play(scene, question)} if named else set()
    terms = {term.word for term in question.terms}
    return named | labels | terms | ({relation_word(relation) for relation in AXIS} if terms else set())


def needs_depth(question: Question, settings: Settings) -> bool:
    return settings.depth == "on" or (settings.depth == "auto" and ("depth" in question.axes or not question.text))


def build_graph(scene: Scene, text: str, settings: Settings, edits: Sequence[Edit] = ()) -> Graph:
    question, size = read_question(text, settings), scene.size
    detections = in_play(scene, question, edits)
    everything = editing.apply_to_nodes(fuse(detections, size, settings, editing.kept(edits)), edits)
    detected = [node for node in everything if not node.dropped]
    for node in everything:
        node.mask = scene.masks.get(node.mask_key)

    vectors = {word: scene.vectors[word] for word in words_to_compare(scene, question) if word in scene.vectors}
    referents = ground(question, detected, detections, vectors, size, settings)
    if settings.selection == "grounded":
        selection = select_grounded(question, detected, referents, vectors, size, settings)
    else:
        selection = select_mentioned(question, detected, vectors, settings)
    selection = _within_limit(selection, detected)

    uses_depth = needs_depth(question, settings) and len(selection.nodes) > 1 and settings.arrows
    if uses_depth and scene.depth is not None:
        for node in selection.nodes:
            node.depth = depth_quartiles(node, scene.depth, size, settings)
    edges = relate(selection, question, vectors, size, settings) if settings.arrows else []
    edges = editing.apply_to_edges(edges, selection.nodes, edits) if settings.arrows else []
    kept = [edge for edge in edges if not edge.dropped]
    longest_first = sorted(kept, key=lambda e: (e.edited, -Pair(e.head, e.tail, size, settings).normalised_distance))
    for edge in longest_first[: max(0, len(kept) - limits.DRAWN_EDGES)]:
        edge.dropped = TOO_MANY
    for edge in kept:
        edge.modifier = Pair(edge.head, edge.tail, size, settings).modifier(edge.relation)

    return Graph(
        size=size,
        question=question,
        nodes=numbered(selection.nodes),
        edges=[edge for edge in edges if not edge.dropped],
        detected=detected,
        dropped_nodes=_distinct_ghosts(everything),
        dropped_edges=[edge for edge in edges if edge.dropped],
        classes=_class_order(detections, everything, question),
        referents=referents,
        wanted_masks={node.mask_key: prompt_box(node) for node in selection.nodes},
        uses_depth=uses_depth,
    )


def _within_limit(selection: Selection, detected: list[Node]) -> Selection:
    """Marks each object that is not selected with the reason."""
    by_claim = sorted(selection.nodes, key=lambda node: (not node.edited, not node.match))
    selected, drawn = set(by_claim), set(by_claim[: limits.DRAWN_OBJECTS])
    for node in detected:
        if node not in drawn:
            node.dropped = TOO_MANY if node in selected else selection.left_out_because
    return Selection([node for node in selection.nodes if node in drawn], selection.pairs)


def _distinct_ghosts(nodes: list[Node]) -> list[Node]:
    """Dropped objects, less weak detections that only repeat a stronger one of their class."""
    seen: dict[str, list[Node]] = {}
    ghosts = []
    for node in nodes:
        alike = seen.setdefault(node.members[0].label, [])
        if node.dropped and (node.score >= 0.5 or all(iou(node.box, other.box) < 0.55 for other in alike)):
            ghosts.append(node)
        alike.append(node)
    return ghosts


def _class_order(detections: list[Detection], nodes: list[Node], question: Question) -> list[str]:
    """Classes that the question names come first, and so get the most distinct colours."""
    labels = [mention.head for mention in question.mentions + question.extras]
    labels += [detection.label for detection in sorted(detections, key=lambda detection: -detection.confidence)]
    labels = list(dict.fromkeys(labels + [node.label for node in nodes]))
    return sorted(labels, key=lambda label: not any(lexical_match(m.head, label, True) for m in question.mentions))
