"""What a question or expression asks of the picture: which things, in which relations."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from .. import limits
from ..errors import GomError
from . import vocabulary as words
from .chunks import Chunk, Mention, split
from .vocabulary import Relation, Term

BETWEEN_TERMS = {"or", "to", "the", "on", "in", "at", "of", ",", *words.PART_OF_PICTURE}
BEFORE_OBJECT = {"of", "to", "than", *words.PART_OF_PICTURE, *words.DEFINITE, *words.INDEFINITE}


@dataclass(frozen=True, eq=False)
class Link:
    """A spatial clause. With `side`, `subject` lies on a side of the picture; otherwise it relates to `other`.

    An end that is None is the thing asked for: "What is behind the man?"
    """

    subject: Mention | None
    other: Mention | None
    terms: tuple[Term, ...]  # two for "left or right"
    side: str | None = None
    asked: bool = False  # the question is about this clause, which otherwise only says which thing is meant

    @property
    def relation(self) -> Relation | None:
        return None if self.side else self.terms[0].relation


@dataclass(frozen=True, eq=False)
class Question:
    text: str
    mentions: tuple[Mention, ...]
    links: tuple[Link, ...]
    extras: tuple[Mention, ...]  # what the user also wants found
    terms: tuple[Term, ...]
    about_colour: bool
    yes_or_no: bool
    together: tuple[tuple[Mention, Mention], ...]  # joined by words that are not spatial: "man wearing a hat"

    @property
    def phrases(self) -> list[str]:
        """What an open-vocabulary detector is asked for."""
        named = (text for mention in self.mentions + self.extras for text in (mention.head, mention.phrase))
        return list(dict.fromkeys(named))

    @property
    def axes(self) -> set[str]:
        return {words.AXIS[link.relation] for link in self.links if link.relation}

    @property
    def asked(self) -> Link | None:
        return next((link for link in self.links if link.asked), None)

    def doubts(self, mention: Mention) -> bool:
        """ "The cow" takes a cow for granted. "Is there a cow" and "Is he feeding a cow" leave it open."""
        if mention.definite:
            return False
        return mention in (self.asked.subject, self.asked.other) if self.asked else self.yes_or_no


@lru_cache(1024)
def parse(text: str, task: str = "vqa", also_find: str = "") -> Question:
    if len(text) > limits.QUESTION_CHARACTERS:
        raise GomError(f"The question has {len(text):,} characters. The limit is {limits.QUESTION_CHARACTERS:,}.")
    chunks = split(text) if text.strip() else []
    if chunks[:1] == ["who"]:
        chunks[0] = Mention("person", "person", definite=False)
    mentions = tuple(chunk for chunk in chunks if isinstance(chunk, Mention))
    extra = dict.fromkeys(filter(None, (" ".join(part.lower().split()) for part in also_find.split(","))))
    if len({mention.head for mention in mentions} | set(extra)) > limits.PHRASES:
        raise GomError(f"More than {limits.PHRASES} things are named. Shorten the question or 'Also look for'.")
    return Question(
        text=" ".join(text.split()),
        mentions=mentions,
        links=_links(chunks, may_ask=task == "vqa"),
        extras=tuple(Mention(phrase, phrase, plural=True) for phrase in extra),
        terms=tuple(chunk for chunk in chunks if isinstance(chunk, Term)),
        about_colour=not words.COLOUR_WORDS.isdisjoint(re.findall(r"\w+", text.lower())),
        yes_or_no=not words.OPENS_YES_OR_NO.isdisjoint(chunks[:1]),
        together=tuple((a, b) for a, b in pairwise(mentions) if _joins(chunks[chunks.index(a) : chunks.index(b)])),
    )


def _joins(between: list[Chunk]) -> bool:
    return not any(isinstance(chunk, Term) or chunk in ("and", "or", ",", ".", "?") for chunk in between)


@dataclass(frozen=True)
class _Clause:
    link: Link
    rest: list[Chunk]  # what follows it
    can_be_asked: bool


def _links(chunks: list[Chunk], may_ask: bool) -> tuple[Link, ...]:
    clauses, start = [], 0
    while start < len(chunks):
        if isinstance(chunks[start], Term):
            clause, start = _clause(chunks, start)
            clauses += [clause] if clause else []
        else:
            start += 1
    main = _main_clause(chunks, clauses) if may_ask else None
    first = next((chunk for chunk in chunks if isinstance(chunk, Mention)), None)
    return tuple(
        Link(first, c.link.other, c.link.terms, c.link.side, asked=True) if c is main else c.link for c in clauses
    )


def _clause(chunks: list[Chunk], start: int) -> tuple[_Clause | None, int]:
    """The clause that starts at a spatial term, and where to go on reading."""
    end = start + 1
    between = _skip(chunks, end, BETWEEN_TERMS)
    if between < len(chunks) and isinstance(chunks[between], Term) and "or" in chunks[end:between]:
        end = between + 1
    terms = tuple(chunk for chunk in chunks[start:end] if isinstance(chunk, Term))
    after = _skip(chunks, end, BEFORE_OBJECT)
    earlier = [chunk for chunk in chunks[:start] if isinstance(chunk, Mention)]
    subject = earlier[-1] if earlier else None
    following = chunks[after] if after < len(chunks) else ""
    if isinstance(following, Term) and "of" in chunks[end:after] and after + 1 < len(chunks):
        following = chunks[after + 1]  # "left of the top shelf"
    if following in words.BACK_REFERENCES and len(earlier) > 1:
        following = earlier[0]
    other = following if isinstance(following, Mention) else None
    lead_in = [chunk for chunk in chunks[:start] if chunk not in BETWEEN_TERMS | words.COPULA]
    relative = len(lead_in) > 1 and lead_in[-1] in words.RELATIVE
    side = terms[0].side
    if side and other and after == end:  # "the left zebra"
        return _Clause(Link(other, None, terms, side), [], False), end
    if side and not (other and {"of", "than"} & set(chunks[end:after])):
        link, rest = Link(subject, None, terms, side), chunks[after + (following in words.PICTURE) :]
        return (_Clause(link, rest, not relative) if subject else None), end
    named = [chunk for chunk in chunks if isinstance(chunk, Mention)]
    if terms[0].relation is None or not named:
        return None, end
    if other is None and len(named) == 2 and "or" in chunks:  # "Which is closer, the cat or the dog?"
        return _Clause(Link(named[0], named[1], terms), [], False), end
    if other is None and len(earlier) > 1:  # "Which animal is the fence in front of?"
        return _Clause(Link(subject, earlier[0], terms), [], False), end
    if not (subject or other):
        return None, end
    return _Clause(Link(subject, other, terms), chunks[after + 1 :], bool(subject and other) and not relative), end


def _skip(chunks: list[Chunk], index: int, skipped: set[str]) -> int:
    while index < len(chunks) and chunks[index] in skipped:
        index += 1
    return index


def _main_clause(chunks: list[Chunk], clauses: list[_Clause]) -> _Clause | None:
    """The clause that the question is about, if geometry alone can answer it."""
    first = next((chunk for chunk in chunks if isinstance(chunk, Mention)), None)
    clauses = [clause for clause in clauses if clause.link.other is not first]
    for clause in clauses:
        if len(clause.link.terms) == 2 and clause.link.subject and (clause.link.side or clause.link.other):
            return clause
    if not chunks or not (chunks[0] in words.COPULA or chunks[1:3] == ["you", "see"]):
        return None
    candidates = [clause for clause in clauses if clause.can_be_asked]
    # "the man near the door" and "the cup on the left" usually single a thing out.
    main = min(candidates, key=lambda c: c.link.side is not None or c.link.relation == "near", default=None)
    if main is None or not main.rest:
        return main
    goes_on_describing = main.rest[0] in {"?", ".", *words.RELATIVE, *words.PREPOSITIONS}
    return main if goes_on_describing or isinstance(main.rest[0], Term) else None
