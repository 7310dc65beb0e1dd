"""Reading a model's text: the IDs in it, and its short answer. The same for every condition."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from .prompts import Tagged

COUNTING = re.compile(r"\b(how (many|much|old|long|tall)|number|time|year|count|letter)\b", re.IGNORECASE)
LEAD_IN = re.compile(r"^.*\b(?:answer is|answer:)\s*", re.IGNORECASE | re.DOTALL)
RELATION_WORDS = {"left of": "left", "right of": "right", "in front of": "front", "in front": "front"}


@dataclass(frozen=True)
class Reference:
    """An ID at `text[start:end]`. `target` is None if the model made it up."""

    start: int
    end: int
    target: Tagged | None


def references(text: str, tagged: Sequence[Tagged], question: str, task: str) -> list[Reference]:
    if not tagged:
        return []
    names = {item.name.lower(): item for item in tagged}
    if tagged[0].name.isdigit():  # "plate 2" is the plate that is tagged 2
        names |= {f"{item.label.lower().replace(' ', '_')}_{item.id}": item for item in tagged}
    # A bare number or letter is an ID only where it cannot be a count or a word.
    bare = task == "rec" or not COUNTING.search(question)
    patterns = [re.escape(name).replace("_", "[_ ]") for name in sorted(names, key=len, reverse=True) if "_" in name]
    patterns.append(r"[^\W\d_]+(?:_[^\W\d_]+)*_\d+")
    by_letter = tagged[0].name.isalpha()
    if by_letter and bare:
        patterns.append(r"(?-i:[B-HJ-Z]|A[A-Z]|B[A-H]|[AI](?! +[a-z]))")
    elif task == "rec" or (bare and tagged[0].name.isdigit()):
        patterns.append(r"(?<![.:,])\d{1,3}(?![.:,]\d)")
        names |= {str(item.id): item for item in tagged}
    found = re.finditer(rf"(?<!\w)(?:{'|'.join(patterns)})(?!\w)", text, re.IGNORECASE)
    return [Reference(*match.span(), names.get(match[0].lower().replace(" ", "_"))) for match in found]


def short_answer(text: str, found: Sequence[Reference], task: str) -> str:
    """For an expression, the first ID. For a question, the first sentence with IDs turned back into labels."""
    if task == "rec":
        lead_in = LEAD_IN.match(text)
        targets = (ref.target for ref in found if ref.start >= (lead_in.end() if lead_in else 0))
        return next((target.name for target in targets if target), "")
    for ref in reversed(found):
        word = ref.target.label if ref.target else re.sub(r"_\d+$", "", text[ref.start : ref.end])
        text = text[: ref.start] + word + text[ref.end :]
    sentence = re.split(r"[.!?](?:\s|$)|\n", LEAD_IN.sub("", text.replace("*", "")).strip(), maxsplit=1)[0]
    answer = " ".join(sentence.lower().replace("_", " ").split()).strip(" \"'`,;:")
    if polar := re.match(r"(yes|no)\s*[,;:-]", answer):
        return polar[1]
    answer = re.sub(r"^(?:(?:to|on|at) the|the|an?) ", "", answer)
    return RELATION_WORDS.get(answer, answer)
