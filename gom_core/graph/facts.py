"""What is true, false or unknown of the objects in a photo, each with its numbers.

Between a clear yes and a clear no lies a band in which people disagree. There a fact only leans one way. Given boxes
promise an exact verdict, so with them it is unknown; with detected ones it counts, as an unsure fact.
"""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property

from .. import limits
from ..language.describing import DEGREES, SIDES, capital
from ..language.query import Measure, SideName
from ..language.relations import AXIS, IN_A_SENTENCE, OPPOSITE, Placement, Relation
from ..scene.detections import Scene
from ..settings import Settings
from . import measures
from .edits import Corrections
from .placements import MEASURED, Finding, lies_between
from .relations import Pair, depth_quartiles, position
from .types import Node
from .verdict import Arrow, NoVerdict, Step, Truth, all_of

LEANING = 0.5
# How far a clear fact can be trusted, where a picture does not settle it.
TRUST = {"depth": 0.7, "proximity": 0.7, "support": 0.8, "containment": 0.7}
OFF_CENTRE = 0.03  # of the picture: nearer to its middle line, a thing is on neither side
MIDDLE, NOT_MIDDLE = 0.1, 0.2
# Where a detector has boxed the wrong thing, or missed the right one, a relation mostly comes out false.
A_DETECTED_NO = 0.7
OTHER_SIDE = {"left": "right", "right": "left", "top": "bottom", "bottom": "top"}
DRAWN_AS: dict[Placement, Placement] = {"over": "above", "under": "below", "touching": "near"}


class Facts:
    """Notes whose masks it has read, and whether depth, so that only those need be made."""

    def __init__(
        self, scene: Scene, nodes: list[Node], corrections: Corrections, settings: Settings, labels: dict[str, str]
    ) -> None:
        """`labels` are the question's words for some of the nodes, by key."""
        self.scene, self.nodes, self.corrections, self.settings = scene, nodes, corrections, settings
        self._labels = labels
        self.exact = scene.annotated
        self.outlined: dict[str, Node] = {}
        self.uses_depth = False
        self._stated = 0
        self._with_depth: dict[str, Node] = {}
        self._placed: dict[tuple[str, Placement, str], Truth] = {}

    def label(self, node: Node) -> str:
        return self._labels.get(node.key, node.label)

    def called(self, node: Node) -> str:
        """Of several of its class, by its place from the left."""
        return self._called[node.key]

    @cached_property
    def _called(self) -> dict[str, str]:
        classes: dict[str, list[Node]] = defaultdict(list)
        for node in sorted(self.nodes, key=lambda node: (node.box[0] + node.box[2], node.key)):
            classes[self.label(node)].append(node)
        return {
            node.key: f"the {label}" + f" ({place} of {len(alike)} from the left)" * (len(alike) > 1)
            for label, alike in classes.items()
            for place, node in enumerate(alike, 1)
        }

    def with_depth(self, node: Node) -> Node:
        self.uses_depth |= self.settings.depth != "off"
        if self.scene.depth is None or self.settings.depth == "off":
            return node
        if node.key not in self._with_depth:
            depth = depth_quartiles(self._seen(node), self.scene.depth, self.scene.size, self.settings)
            self._with_depth[node.key] = replace(node, depth=depth)
        return self._with_depth[node.key]

    def pair(self, a: Node, b: Node, depth: bool = False) -> Pair:
        a, b = (self.with_depth(self._seen(node)) if depth else self._seen(node) for node in (a, b))
        return Pair(a, b, self.scene.size, self.settings)

    def _seen(self, node: Node) -> Node:
        if self.settings.geometry == "mask":
            self.outlined[node.key] = node
        return node

    def _truth(self, found: Finding, nodes: tuple[Node, ...], said: str, arrows: tuple[Arrow, ...] = ()) -> Truth:
        self._stated += 1
        if self._stated > limits.FACTS:
            raise NoVerdict("undecided", f"It would take more than {limits.FACTS:,} comparisons.")
        holds = found.holds if found.clear or not self.exact else None
        verb = {True: "is", False: "is not", None: "may or may not be"}[holds]
        verb = verb if found.clear or holds is None else "seems to be" if holds else "does not seem to be"
        text = f"{capital(self.called(nodes[0]))} {verb} {said}: {found.numbers}."
        return Truth(holds, (Step(text, tuple(node.key for node in nodes), arrows),), 1 if found.clear else LEANING)

    # Two objects.

    def placed(self, a: Node, placement: Placement, b: Node) -> Truth:
        if (a.key, placement, b.key) not in self._placed:
            corrected = self._corrected(a, placement, b)
            found = corrected or self._measured(a, placement, b)
            arrows = self._arrow(a, placement, b, found)
            truth = self._truth(found, (a, b), f"{IN_A_SENTENCE[placement]} {self.called(b)}", arrows)
            trust = 1 if corrected or (self.exact and AXIS[placement] != "depth") else TRUST.get(AXIS[placement], 1)
            denial = A_DETECTED_NO if truth.holds is False and not (corrected or self.exact) else 1
            self._placed[a.key, placement, b.key] = replace(truth, sureness=min(truth.sureness, trust) * denial)
        return self._placed[a.key, placement, b.key]

    def directly(self, a: Node, placement: Placement, b: Node) -> Truth:
        """In one line with it, and nothing else in between."""
        way = DRAWN_AS.get(placement, placement)
        plain, across = self.placed(a, way, b), int(AXIS[placement] == "horizontal")
        if not plain.holds:
            return plain
        pair, said = self.pair(a, b), f"directly {IN_A_SENTENCE[way]} {self.called(b)}"
        if (in_line := pair.in_line(across)) < 0.5:
            return self._truth(Finding(False, "they are not in one line", not in_line), (a, b), said)
        others = (node for node in self.nodes if node.key not in (a.key, b.key))
        for node in others:
            if (
                self.pair(node, b).in_line(across)
                and self.placed(a, way, node).holds
                and self.placed(node, way, b).holds
            ):
                # A lamp is directly above a table even with a cup in between.
                return self._truth(Finding(False, f"{self.called(node)} is in between", bool(across)), (a, b), said)
        return plain

    def _corrected(self, a: Node, placement: Placement, b: Node) -> Finding | None:
        key = frozenset((a.key, b.key)), AXIS[placement]
        if key not in self.corrections.facts or placement == "with":
            return None
        arrow = self.corrections.facts[key]
        if arrow is None:
            return Finding(None, "you deleted their edge")
        if placement == "touching":
            return None
        said = arrow.relation if arrow.head == a.key else OPPOSITE.get(arrow.relation)
        return Finding(said == DRAWN_AS.get(placement, placement), "as you corrected it")

    def _measured(self, a: Node, placement: Placement, b: Node) -> Finding:
        # Given boxes need no model, so with them depth is estimated only where it is what is asked.
        deep = AXIS[placement] == "depth" or (placement in ("near", "far", "touching") and not self.exact)
        found = MEASURED[placement](self.pair(a, b, deep))
        may_be_behind = placement == "on" and found.holds and not self.exact
        return MEASURED[placement](self.pair(a, b, depth=True)) if may_be_behind else found

    def _arrow(self, a: Node, placement: Placement, b: Node, found: Finding) -> tuple[Arrow, ...]:
        """The relation that is true along the asked axis, or else the pair's most telling one."""
        if placement == "with":
            return ()
        asked: Relation = DRAWN_AS.get(placement, placement)  # type: ignore[assignment]
        if not found.clear and self.exact:  # unknown, so no arrow may assert it
            return self.telling(a, b, but=asked)
        if found.holds and placement != "far":
            return (Arrow(a.key, asked, b.key),)
        opposite = OPPOSITE.get(asked) if asked != "near" else None
        if opposite and (self._corrected(a, opposite, b) or self._measured(a, opposite, b)).holds:
            return (Arrow(a.key, opposite, b.key),)
        return self.telling(a, b, but=asked)

    def telling(self, a: Node, b: Node, but: Relation | None = None) -> tuple[Arrow, ...]:
        """What says most about how one stands to the other."""
        pair = self.pair(a, b)
        for head, tail in ((a, b), (b, a)):
            for support in ("inside", "on"):
                found = self._measured(head, support, tail)
                if found.holds and found.clear and (support != but or head is b):
                    return (Arrow(head.key, support, tail.key),)
        return tuple(Arrow(a.key, relation, b.key) for relation in pair.relations(set())[:1] if relation != but)

    def between(self, a: Node, first: Node, second: Node) -> Truth:
        corrected = [self._corrected(a, "between", other) for other in (first, second)]
        found = next(filter(None, corrected), None) or lies_between(self.pair(first, a), self.pair(first, second))
        if found.holds:
            arrows = tuple(Arrow(a.key, "between", other.key) for other in (first, second))
        else:
            arrows = self.telling(a, first) + self.telling(a, second)
        return self._truth(found, (a, first, second), f"between {self.called(first)} and {self.called(second)}", arrows)

    # Order.

    def reading(self, measure: Measure, node: Node, anchor: Node | None) -> measures.Reading:
        node = self.with_depth(node) if measure == "nearness" else self._seen(node)
        return measures.read(measure, node, anchor and self._seen(anchor), self.scene.size, self.settings)

    def exceeds(self, a: Node, measure: Measure, sign: int, b: Node, anchor: Node | None = None) -> Truth:
        along = ALONG.get((measure, sign))
        if along and (measure == "nearness" or self._corrected(a, along, b)):
            return self.placed(a, along, b)
        first, second = self.reading(measure, a, anchor), self.reading(measure, b, anchor)
        said = DEGREES[measure][0 if sign > 0 else 2] + (f" {self.called(anchor)}" if anchor else "")
        found, arrows = _more(first, second, sign), ()
        if along:
            arrows = (Arrow(a.key, along if found.holds else OPPOSITE[along], b.key),)  # type: ignore[assignment]
            arrows = arrows if abs(measures.differences(first, second)[0]) > 1 else self.telling(a, b)  # type: ignore[assignment]
        return self._truth(found, (a, b, *filter(None, [anchor])), f"{said} than {self.called(b)}", arrows)

    def level(self, a: Node, measure: Measure, b: Node) -> Truth:
        first, second = self.reading(measure, a, None), self.reading(measure, b, None)
        apart = [abs(lead) for lead in measures.differences(first, second)]
        found = Finding(max(apart) <= 1, f"{first.said} against {second.said}", max(apart) <= 1 or min(apart) > 3)
        return self._truth(found, (a, b), f"of the same {measure} as {self.called(b)}")

    def nearer(self, a: Node, first: Node, second: Node) -> Truth:
        found = _more(self.reading("distance", first, a), self.reading("distance", second, a), -1)
        said = f"closer to {self.called(first)} than to {self.called(second)}"
        return self._truth(found, (a, first, second), said, self.telling(a, first) + self.telling(a, second))

    # One object.

    def upright(self, node: Node, taller: bool) -> Truth:
        found = _more(self.reading("height", node, None), self.reading("width", node, None), 1 if taller else -1)
        return self._truth(found, (node,), "taller than wide" if taller else "wider than tall")

    def side(self, node: Node, side: SideName, far: bool = False) -> Truth:
        if side in ("foreground", "background"):
            depth = self.with_depth(node).depth
            if depth is None:
                return self._truth(Finding(None, "there is no depth"), (node,), SIDES[side])
            found = Finding(
                (depth[1] > 0.4) == (side == "foreground"), f"nearness {depth[1]:.2f}", abs(depth[1] - 0.4) > 0.15
            )
            return all_of([self._truth(found, (node,), SIDES[side]), Truth(True, (), TRUST["depth"])])
        size = self.scene.size
        x, y = (
            round(at / length - 0.5, 6)
            for at, length in zip(position(self._seen(node), size, self.settings), size, strict=True)
        )
        across, down = f"{x + 0.5:.0%} of the way across", f"{y + 0.5:.0%} of the way down"
        if side == "middle":
            clear = abs(x) > NOT_MIDDLE or (abs(x) < MIDDLE and abs(y) < NOT_MIDDLE)
            found = Finding(abs(x) < (MIDDLE + NOT_MIDDLE) / 2, f"its middle is {across} and {down}", clear)
        else:
            towards = {"left": -x, "right": x, "top": -y, "bottom": y}[side]
            numbers = f"its middle is {across if side in ('left', 'right') else down}"
            found = Finding(
                towards > 0 if towards else None,
                numbers,
                towards < -OFF_CENTRE or towards > (NOT_MIDDLE if far else OFF_CENTRE),
            )
        truth = self._truth(found, (node,), SIDES[side])
        place = None if truth.holds is None else side if truth.holds else OTHER_SIDE.get(side)
        return replace(truth, grounds=(replace(truth.grounds[0], place=place),))


ALONG: dict[tuple[Measure, int], Relation] = {
    ("x", -1): "left_of",
    ("x", 1): "right_of",
    ("elevation", 1): "above",
    ("elevation", -1): "below",
    ("nearness", 1): "in_front_of",
    ("nearness", -1): "behind",
}


def _more(first: measures.Reading, second: measures.Reading, sign: int) -> Finding:
    leads = [sign * lead for lead in measures.differences(first, second)]
    clear, numbers = measures.clearly_more(leads), f"{first.said} against {second.said}"
    return Finding(leads[0] > 0 if leads[0] else None, numbers, False) if clear is None else Finding(clear, numbers)
