"""Which very objects a question means: "the silver car left of the bus" is one car and one bus."""

from collections.abc import Sequence
from itertools import product

from ..language import lexicon
from ..language.chunks import Mention
from ..language.question import Link, Question
from ..language.vocabulary import Relation
from ..scene.detections import Detection
from ..scene.geometry import Box, Size, area, centre, containment, gap, iou, unit
from ..settings import Settings
from .matching import Vectors, match
from .types import Node

SEARCH_BUDGET = 2000  # combinations of candidates
PROOF_MARGIN = 0.15  # above the confidence that will do for a thing that is taken for granted


def ground(
    question: Question,
    nodes: list[Node],
    detections: Sequence[Detection],
    vectors: Vectors,
    size: Size,
    settings: Settings,
) -> dict[object, list[Node]]:
    """For each mention, the objects that it could name, with the one that it most likely means first."""
    fits: dict[Mention, dict[Node, float]] = {}
    for mention in question.mentions + question.extras:
        own = [detection for detection in detections if detection.phrase in (mention.phrase, mention.head)]
        named = [node for node in nodes if match(mention, node, vectors, settings)]
        fit = {node: _fit(mention, node, own, size) for node in _credible(mention, named, question, settings)}
        for link in question.links:
            if link.side and link.subject is mention and _describes(link) and fit:
                fit[max(fit, key=lambda node, side=link.side: towards(side, node.box, size))] += 2  # type: ignore[misc]
        fits[mention] = dict(sorted(fit.items(), key=lambda item: -item[1]))

    found = [mention for mention in question.mentions if fits[mention]]
    breadth = max(1, int(SEARCH_BUDGET ** (1 / max(1, len(found)))))
    links = [link for link in question.links if link.relation and _describes(link)]

    def merit(choice: tuple[Node, ...]) -> float:
        chosen = dict(zip(found, choice, strict=True))
        total = sum(fits[mention][node] for mention, node in chosen.items()) + 3 * len(set(choice))
        for link in links:
            if link.relation and link.subject in chosen and link.other in chosen:
                total += roughly_holds(link.relation, chosen[link.subject].box, chosen[link.other].box, size, settings)
        pairs = ((chosen[a].box, chosen[b].box) for a, b in question.together if a in chosen and b in chosen)
        return total + sum(containment(a, b) for a, b in pairs) / 2

    best = max(product(*(list(fits[mention])[:breadth] for mention in found)), key=merit)
    ranked: dict[object, list[Node]] = {mention: list(fit) for mention, fit in fits.items()}
    for mention, node in zip(found, best, strict=True):
        ranked[mention].sort(key=lambda other, node=node: other is not node)  # type: ignore[misc]
    _give_up_shared(question, ranked, fits)
    return ranked


def _describes(link: Link) -> bool:
    """Whether the clause helps to choose objects. Any cup on the left makes "Is there a cup on the left?" true."""
    indefinite = any(mention and not mention.definite for mention in (link.subject, link.other))
    return not link.asked or (indefinite and len(link.terms) == 1)


def _credible(mention: Mention, nodes: list[Node], question: Question, settings: Settings) -> list[Node]:
    """For a thing that is taken for granted, the best guess will do. One that is in doubt needs proof."""
    if not question.doubts(mention):
        return nodes

    def proof(node: Node) -> float:
        if node.edited:
            return 1
        # A person is no proof of an umpire, and a weak "cow" is none on what another detector knows as a horse.
        own = [m for m in node.members if lexicon.are_related(mention.head, m.label)]
        closed = [member for member in node.members if not member.phrase]
        best = max(
            (m.confidence for m in own if m.label == mention.head or not lexicon.is_kind_of(mention.head, m.label)),
            default=0,
        )
        return 0 if closed and closed[0] not in own and closed[0].confidence > best else best

    return [node for node in nodes if proof(node) >= min(1, settings.min_confidence + PROOF_MARGIN)]


def _fit(mention: Mention, node: Node, own: list[Detection], size: Size) -> float:
    """Sub-threshold scores count here: they are poor proof of an object but good at telling two apart."""

    def against_best(text: str) -> float:
        found = [detection for detection in own if detection.phrase == text]
        here = max((detection.score for detection in found if iou(detection.box, node.box) > 0.5), default=0.0)
        return here and here / max(d.score for d in found) * max(d.confidence for d in found)

    prominence = (area(node.box) / (size[0] * size[1])) ** 0.5
    return against_best(mention.phrase) + 0.5 * (against_best(mention.head) + node.score) + prominence + node.edited


def _give_up_shared(
    question: Question, ranked: dict[object, list[Node]], fits: dict[Mention, dict[Node, float]]
) -> None:
    """Two related mentions cannot be one object: the one that fits it less is not found."""
    for link in question.links:
        a, b = link.subject, link.other
        if a and b and ranked[a] and ranked[b] and ranked[a][0] is ranked[b][0]:
            shared = ranked[a][0]
            ranked[a if fits[a][shared] < fits[b][shared] else b].remove(shared)


def towards(side: str, box: Box, size: Size) -> float:
    """How far the box lies towards a side of the picture; positive on that half."""
    x, y = (position / length - 0.5 for position, length in zip(centre(box), size, strict=True))
    return {"left": -x, "right": x, "top": -y, "bottom": y, "middle": 1 / 6 - abs(x)}[side]


def roughly_holds(relation: Relation, a: Box, b: Box, size: Size, settings: Settings) -> bool:
    """From boxes alone, since objects are chosen before their masks and depth are made."""
    (ax, ay), (bx, by) = centre(a), centre(b)
    margin = settings.direction_margin * unit(size)
    close = gap(a, b) <= settings.near_distance * unit(size)
    return {
        "left_of": bx - ax > margin,
        "right_of": ax - bx > margin,
        "above": by - ay > margin,
        "below": ay - by > margin,
        "in_front_of": close and a[3] > b[3],  # on common ground, the nearer thing ends lower in the picture
        "behind": close and a[3] < b[3],
        "near": close,
    }[relation]
