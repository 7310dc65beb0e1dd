"""What running a query gives: truths that know their grounds, and the verdict with its steps."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from ..language.kinds import Kind
from ..language.relations import Relation

Status = Literal["answers", "not found", "undecided", "not understood", "not asked"]
# The least sureness for each word. Nothing is less sure than a guess.
SURENESS = {"sure": 0.85, "likely": 0.6, "unsure": 0.5, "a guess": 0.0}


class Arrow(NamedTuple):
    """By the keys of its objects."""

    head: str
    relation: Relation
    tail: str


@dataclass(frozen=True)
class Step:
    """One thing that was found or measured, with the objects to light and the arrows that show it."""

    text: str
    keys: tuple[str, ...] = ()
    arrows: tuple[Arrow, ...] = ()
    place: str | None = None  # the part of the picture where its object is, to be written on the tag
    in_passing: bool = False  # its objects need no mark unless another step speaks of them


class NoVerdict(Exception):
    """The query cannot go on: it takes something for granted that is not so, or is too much work."""

    def __init__(self, status: Status, why: str, grounds: tuple[Step, ...] = ()) -> None:
        super().__init__(why)
        self.status, self.grounds = status, grounds


@dataclass(frozen=True)
class Truth:
    """True, false, or None for unknown. `sureness` is that of its weakest ground, from 0 to 1."""

    holds: bool | None
    grounds: tuple[Step, ...] = ()
    sureness: float = 1

    def __invert__(self) -> "Truth":
        return replace(self, holds=None if self.holds is None else not self.holds)


YES, NO = Truth(True), Truth(False)


def together(holds: bool | None, parts: Iterable[Truth]) -> Truth:
    """A truth that rests on all the parts."""
    parts = list(parts)
    grounds = dict.fromkeys(ground for part in parts for ground in part.grounds)
    return Truth(holds, tuple(grounds), min((part.sureness for part in parts), default=1))


def any_of(parts: Iterable[Truth]) -> Truth:
    """One part that holds is ground enough."""
    parts = list(parts)
    if holding := [part for part in parts if part.holds]:
        return max(holding, key=lambda part: part.sureness)
    unknown = [part for part in parts if part.holds is None]
    return together(None, unknown) if unknown else together(False, parts)


def all_of(parts: Iterable[Truth]) -> Truth:
    return ~any_of(~part for part in parts)


def agreed(parts: Iterable[Truth]) -> Truth:
    """What all the parts say, if they say the same."""
    parts = list(parts)
    said = {part.holds for part in parts}
    return together(said.pop() if len(said) == 1 else None, parts)


@dataclass(frozen=True)
class Verdict:
    status: Status = "not asked"
    kind: Kind = "other"
    answer: str | None = None  # what a person would say; for an expression, the key of its object
    conclusion: str = ""  # the answer as a sentence, or why there is none
    reading: str = ""
    steps: tuple[Step, ...] = ()
    sureness: float = 0
    focus: tuple[str, ...] = ()  # the keys of what the question is about
    about: str = ""  # a sentence that says so, for beside a crop
    counted: tuple[str, ...] = ()

    @property
    def how_sure(self) -> str | None:
        if self.answer is None:
            return None
        return next(word for word, least in SURENESS.items() if self.sureness >= least)
