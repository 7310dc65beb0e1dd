"""Checking weak finds before they become facts.

Asked for a dog, an open-vocabulary detector boxes whatever is most like one. So a language model is asked whether there
is one in the photo, and in the box, and its answers shift the detector's confidence. Which checks are made depends on
the detections and the question alone, so that no slider calls for a new one.
"""

from collections.abc import Sequence
from math import exp, log

from ..language import lexicon
from ..language.query import Name, Things, walk
from ..language.question import Question
from ..scene.colours import is_colour
from ..scene.detections import Check, Detection, Scene
from ..scene.geometry import Box, area, containment, iou
from ..settings import Settings
from .matching import lexical_match

WORTH_CHECKING = 0.3
SURE, SURE_IF_BOTH_SEE_IT = 0.9, 0.8  # of a closed-vocabulary detector
ENOUGH_UNCHECKED = 0.65  # of an open-vocabulary detector, where the model set has no checker
MOST_CROPS = 3  # for one name and one purpose; each costs as much as an answer
# Weights in log-odds, from a logistic fit on COCO photos (docs/method.md), rounded.
OF_DETECTOR, OF_PHOTO, OF_CROP = 0.25, 0.33, 0.22
IF_BOTH_SEE_IT, IF_ONE_MISSED_IT, IF_ONE_NAMES_IT_OTHERWISE = 1.4, -0.9, -1.8
# For a word that no closed-vocabulary detector knows, its silence says nothing, and the question's article does.
IF_TAKEN_FOR_GRANTED, IF_ASKED_ABOUT = 0.8, 0.0
# Log-odds on the whole photo past which a crop would not change the outcome.
PLAINLY_THERE, PLAINLY_NOT = 4.0, -4.0


def log_odds(probability: float) -> float:
    probability = min(max(probability, 1e-4), 1 - 1e-4)
    return log(probability / (1 - probability))


class Checks:
    """What the checks in a scene say about a question's names, and which are still `wanted`."""

    def __init__(self, scene: Scene, detections: Sequence[Detection], question: Question, settings: Settings) -> None:
        self._scene, self._detections = scene, detections
        self.wanted: list[Check] = []
        self.confidence: dict[str, float] = {}  # by detection, where a check has changed it
        self.doubts: dict[str, str] = {}  # by detection
        self.in_photo: dict[str, float] = {}  # log-odds, by head
        self.confirmed: set[str] = set()  # heads
        self._crops: dict[str, list[tuple[Box, float]]] = {}  # log-odds, by phrase
        if not settings.check_finds or scene.annotated or not scene.detected:
            return
        names = [name for name in question.names if name.known]
        doubted = {one.name for one in walk(question.readings, Things) if not one.definite}
        for name in {name.head: name for name in reversed(names)}.values():
            self._establish(name, name in doubted)
        to_choose = {one.name for one in walk(question.readings, Things) if not (one.plural and one.definite)}
        for name in filter(to_choose.__contains__, names):
            self._tell_apart(name, name in doubted)

    def of(self, phrase: str, box: Box) -> float | None:
        """The log-odds that the thing in the box is as the phrase says, if that was checked."""
        near = [(iou(box, checked), value) for checked, value in self._crops.get(phrase, [])]
        overlap, value = max(near, default=(0, 0))
        return value if overlap > 0.5 else None

    def _ask(self, check: Check) -> float | None:
        if check.key not in self._scene.checks:
            self.wanted.append(check)
        probability = self._scene.checks.get(check.key)
        if probability is not None and check.box:
            self._crops.setdefault(check.phrase, []).append((check.box, log_odds(probability)))
        return None if probability is None else log_odds(probability)

    def _matching(self, head: str, exact: bool, least: float = WORTH_CHECKING) -> list[Detection]:
        def names_it(found: Detection) -> bool:
            if found.phrase:
                return exact and found.label == head
            match = lexical_match(head, found.label, True)
            return match is not None and match.exact == exact

        chosen = (found for found in self._detections if found.confidence >= least and names_it(found))
        return sorted(chosen, key=lambda found: -found.confidence)

    def _has_rival(self, head: str, spot: Detection) -> bool:
        """Whether a closed-vocabulary detector is sure that the thing is something else."""
        sure = (found for found in self._detections if not found.phrase and found.confidence >= SURE)
        return any(iou(found.box, spot.box) > 0.7 and not lexical_match(head, found.label, True) for found in sure)

    def _prior(self, head: str, spot: Detection, own: list[Detection], in_doubt: bool) -> float:
        if _both_see(spot, own):
            return IF_BOTH_SEE_IT
        if any(label == head or lexicon.are_synonyms(label, head) for label in self._scene.classes):
            return IF_ONE_NAMES_IT_OTHERWISE if self._has_rival(head, spot) else IF_ONE_MISSED_IT
        return IF_ASKED_ABOUT if in_doubt else IF_TAKEN_FOR_GRANTED

    def _establish(self, name: Name, in_doubt: bool) -> None:
        head, noun = name.head, _noun(name)
        own = self._matching(head, exact=True)
        if any(_is_sure(found, own) for found in own):
            self.confirmed.add(head)
            return
        photo = self._ask(Check(noun))
        if photo is None:
            return self._go_without(head, own, pending=Check(noun).key not in self._scene.checks)
        self.in_photo[head] = photo
        own = unchecked = self._matching(head, exact=True, least=0) if photo > PLAINLY_THERE else own
        for spot in _distinct(own)[:MOST_CROPS]:
            prior = self._prior(head, spot, own, in_doubt)
            plain = photo < PLAINLY_NOT and prior <= 0
            plain |= photo > PLAINLY_THERE and spot.confidence > ENOUGH_UNCHECKED and spot is own[0]
            crop = photo if plain else self._ask(Check(noun, spot.box))
            if crop is None:
                break
            odds = OF_DETECTOR * log_odds(spot.confidence) + OF_PHOTO * photo + OF_CROP * crop + prior
            belief = 1 / (1 + exp(-odds))
            here = [found for found in unchecked if iou(found.box, spot.box) > 0.5]
            unchecked = [found for found in unchecked if found not in here]
            self.confidence[spot.key] = belief
            if belief < 0.5:
                self.doubts |= dict.fromkeys((found.key for found in here), f"a check gives it {belief:.2f} as {head}")
            else:
                self.confirmed.add(head)
            if photo < 0 or (belief >= 0.5 and crop > 0):
                break
        if head not in self.confirmed:
            why = "not checked yet" if self.wanted else f"a stronger find failed its check as {head}"
            self.doubts |= dict.fromkeys((found.key for found in unchecked), why)

    def _go_without(self, head: str, own: list[Detection], pending: bool) -> None:
        if pending:
            self.doubts |= dict.fromkeys((found.key for found in own), "not checked yet")
            return
        for found in own:
            if found.phrase and (found.confidence < ENOUGH_UNCHECKED or self._has_rival(head, found)):
                self.doubts[found.key] = "weak, and this model set has no checker"

    def _tell_apart(self, name: Name, in_doubt: bool) -> None:
        """Which of several people is the woman, and which remote is the black one."""
        broader = [found for found in self._matching(name.head, exact=False) if found.confidence >= 0.5]
        unseen = [word for word in name.attributes if in_doubt or not is_colour(word)]  # colours are read off pixels
        if self.wanted or not (unseen or broader) or self.in_photo.get(name.head, 0) < PLAINLY_NOT:
            return
        own = [found for found in self._matching(name.head, exact=True) if found.key not in self.doubts]
        own = [found for found in own if self.confidence.get(found.key, found.confidence) >= 0.5]

        def promise(found: Detection) -> float:
            described = (d.confidence for d in own if d.phrase == name.phrase and iou(d.box, found.box) > 0.5)
            size = self._scene.size
            return max(described, default=0) + found.confidence + (area(found.box) / (size[0] * size[1])) ** 0.5

        rivals = _distinct(sorted(own + broader, key=promise, reverse=True))
        if len(rivals) > 1 or (in_doubt and name.attributes):
            for found in rivals[:MOST_CROPS]:
                if self.of(name.phrase, found.box) is None:
                    self._ask(Check(name.phrase, found.box))


def _noun(name: Name) -> str:
    """Without its adjectives. A "knife block" is not found by asking for a block."""
    before = name.attributes[-1:]
    is_noun = before and lexicon.is_thing(before[0]) and "a" not in lexicon.roles(before[0])
    return (
        f"{before[0]} {name.head}" if is_noun and not lexicon.is_a(before[0], ("material", "substance")) else name.head
    )


def _both_see(found: Detection, own: list[Detection]) -> bool:
    others = (other for other in own if bool(other.phrase) != bool(found.phrase))
    return any(iou(found.box, other.box) > 0.5 for other in others)


def _is_sure(found: Detection, own: list[Detection]) -> bool:
    return not found.phrase and found.confidence >= (SURE_IF_BOTH_SEE_IT if _both_see(found, own) else SURE)


def _distinct(detections: list[Detection]) -> list[Detection]:
    """The first of each cluster."""
    kept: list[Detection] = []
    for found in detections:
        if all(iou(found.box, other.box) <= 0.5 and containment(found.box, other.box) < 0.9 for other in kept):
            kept.append(found)
    return kept
