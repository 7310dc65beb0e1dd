"""All that a user may type: a question with what people say around it, or a referring expression."""

from dataclasses import replace
from typing import Any

from ..parser import Grammar
from ..query import (
    IT,
    Claim,
    Condition,
    Holds,
    IsOneOf,
    Looks,
    Not,
    Point,
    Query,
    Scale,
    Side,
    Subject,
    Things,
    members,
    only,
    walk,
)
from .choices import true_or_false
from .claims import asked, there_is, with_it
from .things import counted_from, modified

TELL = "tell|tell_me|tell_us|let_me_know|say|check|confirm|verify|know|see|determine|decide|find_out|state|indicate"
UNLESS_NOTHING_ELSE = 3.0


def _terse(subject: Subject, condition: Condition) -> Claim | None:
    """ "cup left of plate?" """
    return None if isinstance(condition, Looks | IsOneOf) else asked(subject, condition)


def add_rules(g: Grammar) -> None:
    g.words(
        "HELLO", "hey|hi|hello|ok|okay|so|well|now|hmm|um|and|also", "quick? question", "quick one", "just checking"
    )
    g.words("TELL", f"can|could|would|will|do you {TELL}", TELL, "i_want|i_would_like|i_need to know|check")
    g.words("TELL", "i think|believe|guess|wonder|am_wondering|was_wondering|am_curious", "just? curious|wondering")
    g.words("TRUE_OR_FALSE", "answer|mark_as|is_this|is_that|is_it? true_or_false|true_false")
    g.words("TRUE_OR_FALSE", "decide|state if|whether this_is? true_or_false")
    g.words("TRUE_OR_FALSE", "is_this_statement|is_the_following true_or_false")
    g.words("YES_NO", "answer|answer_with? yes_or_no|or_not only?")
    for symbol in ("YES_OR_NO", "CHOICE", "COUNT", "WHICH", "WHERE", "OPEN"):
        g.rule("DIRECT", symbol)
    g.rule("DIRECT", "CLAIM", cost=0.3)
    g.rule("DIRECT", "SUBJECT PREDICATE", _terse, cost=UNLESS_NOTHING_ELSE)
    g.rule(
        "DIRECT",
        "SUBJECT THERE?",
        lambda it, _: there_is(it) if _is_doubted(it) else None,
        cost=UNLESS_NOTHING_ELSE - 1,
    )
    g.rule("DIRECT", "TELL? if|whether|whether_or_not|that CLAIM", lambda _, claim: claim)
    g.rule("DIRECT", "am i right|correct that|in_thinking|in_saying that? CLAIM")
    g.rule("DIRECT", "CLAIM is_that|is_this true|correct|right|so", lambda claim: claim)
    g.rule("DIRECT", "TRUE_OR_FALSE that? CLAIM", lambda _, claim: true_or_false(claim))
    g.rule("DIRECT", "CLAIM TRUE_OR_FALSE", lambda claim, _: true_or_false(claim))
    g.rule("DIRECT", "besides|other_than|apart_from|aside_from THING YES_OR_NO", _leaving_out)
    g.rule("DIRECT", "START DIRECT", _counting_from)
    g.rule("DIRECT", "YES_OR_NO START", lambda query, scale: _counting_from(scale, query), cost=0.6)
    g.rule("QUESTION", "HELLO? HELLO? YES_NO? TELL? DIRECT YES_NO?", lambda *parts: parts[4])
    g.rule(
        "QUESTION",
        "HELLO? HELLO? look_at|consider|find|see|take|about|as_for? THING DIRECT",
        lambda _, __, *rest: _about_topic(*rest),
        cost=1,
    )

    g.rule("EXPRESSION", "find|show_me|point_to|point_at|locate|select|where_is? THING", Point)
    g.rule("EXPRESSION", "OWNED HALF", _on_side, cost=1)
    g.rule("EXPRESSION", "OWNED =top|upper|bottom|lower|front|back HAND", _in_corner, cost=1)
    g.rule(
        "EXPRESSION", "the? =top|upper|bottom|lower|front|back HAND NOUN", lambda a, b, it: _in_corner(it, a, b), cost=1
    )
    g.rule("EXPRESSION", "the? ORDINAL? EXTREME", lambda rank, scale: _unnamed(scale, rank), cost=1)
    g.rule("EXPRESSION", "the? ORDINAL one? START", lambda rank, scale: _unnamed(scale, rank), cost=1)
    g.rule("EXPRESSION", "the? POSITION side?", _unnamed, cost=1)


def _counting_from(scale: Scale, query: Query) -> Query | None:
    """ "Counting from the left, is the third cup full?" """
    counted = counted_from(scale, query)
    return None if counted == query else counted


def _leaving_out(left_out: Things, claim: Claim) -> Claim | None:
    """ "Apart from the pillows, is anything on the bed?" """
    if not (isinstance(claim, Holds) and isinstance(claim.subject, Things)) or claim.subject.definite:
        return None
    return replace(claim, subject=only(claim.subject, Not(IsOneOf(left_out))))


def _is_doubted(subject: Subject) -> bool:
    return all(things.quantity == "some" for things in members(subject))


def _about_topic(topic: Things, query: Query) -> Query | None:
    """ "Look at the plate. Is it left of the lamp?" """
    return with_it(query, topic) if IT in walk(query, Things) and topic.definite else None


def _on_side(things: Things, side: Any) -> Query | None:
    one = modified(things, (Side(side),))
    return Point(one) if one else None


def _in_corner(things: Things, row: str, side: Any) -> Query | None:
    half: Any = {"upper": "top", "lower": "bottom", "front": "foreground", "back": "background"}.get(row, row)
    return _on_side(only(things, Side(half)), side)


def _unnamed(scale: Scale, rank: int | None = None) -> Query:
    return Point(Things(quantity="the", pick=scale, rank=rank or 1))
