"""Scoring one prediction by its data set's rule."""

import re

from ..answering.reading import short_answer
from ..scene.geometry import Box, iou
from .item import Item

STRICT_IOU, LOOSE_IOU = 0.9, 0.5
PUNCTUATION = ';/[]"{}()=+\\_-><@`,?!'
NUMBERS = {"none": "0"} | {
    word: str(value) for value, word in enumerate("zero one two three four five six seven eight nine ten".split())
}
CONTRACTIONS = (
    "ain't aren't can't could've couldn't couldn't've didn't doesn't don't hadn't hadn't've hasn't haven't he'd "
    "he'd've he's how'd how'll how's isn't it'd it'd've it'll ma'am mightn't mightn't've might've mustn't must've "
    "needn't not've o'clock oughtn't 'ow's'at shan't she'd've should've shouldn't shouldn't've somebody'd "
    "somebody'd've somebody'll somebody's someone'd someone'd've someone'll someone's something'd something'd've "
    "something'll that's there'd there'd've there're there's they'd they'd've they'll they're they've 'twas wasn't "
    "we'd've we've weren't what'll what're what's what've when's where'd where's where've who'd who'd've who'll "
    "who's who've why'll why're why's won't would've wouldn't wouldn't've y'all y'all'll y'all'd've you'd you'd've "
    "you'll you're you've"
)
# VQA restores a contraction from which one apostrophe is missing.
RESTORED = {w[:i] + w[i + 1 :]: w for w in CONTRACTIONS.split() for i, character in enumerate(w) if character == "'"}


def vqa_normalised(answer: str) -> str:
    answer = original = " ".join(answer.split())
    grouped_digits = re.search(r"\d,\d", original)
    for mark in PUNCTUATION:
        stands_apart = f"{mark} " in original or f" {mark}" in original
        answer = answer.replace(mark, "" if stands_apart or grouped_digits else " ")
    words = (NUMBERS.get(word, word) for word in re.sub(r"\.(?!\d)", "", answer).lower().split())
    return " ".join(RESTORED.get(word, word) for word in words if word not in ("a", "an", "the"))


def vqa_accuracy(prediction: str, answers: tuple[str, ...]) -> float:
    """The mean, over each way to leave one answer out, of min(1, matches / 3)."""
    prediction = vqa_normalised(prediction)
    matches = [vqa_normalised(answer) == prediction for answer in answers]
    return round(sum(min(1, (sum(matches) - left_out) / 3) for left_out in matches) / len(matches), 4)


def score(item: Item, prediction: str, box: Box | None = None) -> float | None:
    """From 0 to 1. None if the truth is not given."""
    if item.rule is None:
        return None
    if item.box:
        return float(box is not None and iou(box, item.box) >= STRICT_IOU)
    if not prediction:
        return 0.0
    if item.rule == "vqa":
        return vqa_accuracy(prediction, item.answers)
    if item.rule == "gqa":
        return float(prediction == item.answers[0])
    return float(any(_as_meant(short_answer(answer, [], "vqa")) == _as_meant(prediction) for answer in item.answers))


def _as_meant(answer: str) -> str:
    """In a user's own file, "Two." and a spreadsheet's "2.0" stand for "2", and "the left" for "left"."""
    return re.sub(r"^(\d+)\.0+$", r"\1", vqa_normalised(answer) or answer)
