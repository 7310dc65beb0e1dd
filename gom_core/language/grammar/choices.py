"""Questions that offer their answers: left or right, or which of two things is bigger."""

from dataclasses import replace
from typing import Any

from ..parser import Grammar
from ..query import (
    IT,
    Choose,
    Claim,
    Condition,
    Exceeds,
    Group,
    Holds,
    Nearer,
    Not,
    Outnumbers,
    Query,
    Related,
    Scale,
    Side,
    Subject,
    Things,
    Which,
    members,
    only,
)
from ..relations import AS_AN_ANSWER, Placement
from .claims import DO
from .conditions import BE
from .things import FROM_SIDE, picked


def true_or_false(claim: Claim) -> Query:
    return Choose((("true", claim), ("false", Not(claim))))


def placed(subject: Subject, placement: Placement, landmark: Subject) -> Claim:
    """Offered left or right, a person takes the nearer fit, even where neither is clear enough to assert."""
    if placement in ("left_of", "right_of"):
        return Holds(subject, Exceeds(FROM_SIDE[AS_AN_ANSWER[placement]], landmark))
    return Holds(subject, Related(placement, landmark))


def either_placement(subject: Subject, _: Any, ways: tuple[Placement, Placement], landmark: Subject) -> Query:
    return Choose(tuple((AS_AN_ANSWER.get(way, way), placed(subject, way, landmark)) for way in ways))


def _this_way_or_that(subject: Subject, _: Any, first: Placement, landmark: Subject, second: Placement) -> Query | None:
    return either_placement(subject, None, (first, second), landmark) if first != second else None


def either_side(subject: Subject, _: Any, sides: Any) -> Query:
    return Choose(tuple((side, Holds(subject, Side(side))) for side in sides))


def _either_place(subject: Subject, _: Any, first: Condition, second: Condition) -> Query | None:
    if not (isinstance(first, Related) and isinstance(second, Related)):
        return None
    if second.landmark in (first.landmark, IT):
        return either_placement(subject, None, (first.placement, second.placement), first.landmark)
    words = [answer_for(part.landmark) for part in (first, second)]
    definite = all(things.quantity == "the" for part in (first, second) for things in members(part.landmark))
    if first.placement == second.placement and definite:
        return Choose(tuple(zip(words, (Holds(subject, first), Holds(subject, second)), strict=True)))
    return None


def answer_for(subject: Subject) -> str:
    first = members(subject)[0]
    return first.name.phrase if first.name else "thing"


def _either_degree(subject: Subject, first: tuple[str, Scale], second: tuple[str, Scale], other: Subject) -> Query:
    return Choose(tuple((word, Holds(subject, Exceeds(scale, other))) for word, scale in (first, second)))


def _nearer_to_which(subject: Subject, sign: int, first: Things, second: Things) -> Query:
    pairs = ((first, second), (second, first))
    return Choose(tuple((answer_for(a), Holds(subject, Nearer(a, b) if sign < 0 else Nearer(b, a))) for a, b in pairs))


def one_of(options: Subject, condition: Condition | Scale) -> Query | None:
    """Which of the options meets the condition, or leads on the scale."""
    if isinstance(options, Things):
        among = Things(quantity="the", among=options)
        chosen = picked(among, condition) if isinstance(condition, Scale) else only(among, condition)
        return Which(chosen) if chosen and options.plural else None
    named = [replace(one, quantity="the") if one.quantity == "bare" else one for one in options.members]
    words = [answer_for(one) for one in named]
    if len(set(words)) < len(words):
        return None  # "the left cup or the right cup": one word would not tell them apart
    return Choose(tuple((word, leads(one, named, condition)) for word, one in zip(words, named, strict=True)))


def leads(one: Things, among: list[Things], condition: Condition | Scale) -> Claim:
    if not isinstance(condition, Scale):
        return Holds(one, condition)
    return Holds(one, Exceeds(condition, Group("and", tuple(other for other in among if other is not one))))


def add_rules(g: Grammar) -> None:
    g.rule("WAY", "PLACEMENT")
    g.rule("WAY", "to|on|at? the? HAND side?", lambda side: f"{side}_of")
    g.rule("WAYS", "WAY or PLACEMENT", lambda a, b: (a, b) if a != b else None)
    g.rule("A_SIDE", "on|in|at|to|towards|near? the? HALF AREA? OF_PICTURE?", lambda side, *_: side)
    g.rule("SIDES", "A_SIDE or A_SIDE", lambda a, b: (a, b) if a != b else None)
    g.rule("SIDES", "A_SIDE A_SIDE or A_SIDE", lambda *three: three if len(set(three)) == 3 else None)
    g.rule(
        "DEGREE", "@ MORE", lambda text, scale: (text.split()[-1] if scale.measure == "x" else text.split()[0], scale)
    )
    g.rule("CHOICE", f"{BE}? SUBJECT PLACED? WAYS SUBJECT", either_placement)
    g.rule("CHOICE", f"{DO} SUBJECT SITS WAYS SUBJECT", either_placement)
    g.rule("CHOICE", f"SUBJECT {BE} PLACED? WAYS SUBJECT", either_placement)
    g.rule("CHOICE", f"{BE}? SUBJECT PLACED? SIDES", either_side)
    g.rule("CHOICE", f"{DO} SUBJECT SITS SIDES", either_side)
    g.rule("CHOICE", f"SUBJECT {BE} PLACED? SIDES", either_side)
    g.rule("CHOICE", f"{BE} SUBJECT PLACED? PLACE or PLACE", _either_place, cost=-0.6)
    g.rule("CHOICE", f"{BE} SUBJECT PLACED? PLACEMENT SUBJECT or WAY", _this_way_or_that, cost=-0.1)
    g.rule("CHOICE", f"{BE} SUBJECT DEGREE or DEGREE than SUBJECT", _either_degree)
    g.rule("CHOICE", f"{BE} SUBJECT TOWARDS THING or to|from|closer_to|nearer_to? THING", _nearer_to_which)
    g.rule(
        "CHOICE", f"WHICH_ONE {BE} SUBJECT TOWARDS THING or to|from? THING", lambda _, *rest: _nearer_to_which(*rest)
    )

    g.words("WHICH_ONE", "which|what of these|the_following|those objects|items|things|two|three?")
    g.words(
        "WHICH_ONE", "which|what|who one|object|item|thing|of_these|of_the_two|of_them|of_these_two|of_the_following?"
    )
    g.rule("WHICH_ONE", "which|what kind_of|type_of? NAME", lambda _: True, cost=0.1)
    g.rule("TEST", f"{BE} PLACED? the? SCALE one|of_the_two?", lambda _, scale: scale)
    g.rule("TEST", f"{BE} PLACED? EXTREME", lambda _, scale: scale)
    g.rule("TEST", "SITS SCALE", lambda _, scale: scale)
    g.rule("TEST", "SITS EXTREME", lambda _, scale: scale)
    g.rule("TEST", "SEEMS SCALE", lambda _, scale: scale)
    g.rule("TEST", "TAKES_UP")
    g.rule("TEST", "TAKES_UP_MOST")
    g.table("TEST", {f"{BE} in front": FROM_SIDE["foreground"], f"{BE} behind": FROM_SIDE["background"]})
    g.table("TEST", {f"{BE} on_top|above": FROM_SIDE["top"], f"{BE} below|underneath": FROM_SIDE["bottom"]})
    g.rule("TEST", f"{BE} PREDICATE", _rather_a_scale, cost=0.6)
    g.rule("TEST", "ACTION", cost=0.6)
    g.rule("TEST", f"{BE} INVERTED", cost=0.6)
    g.rule("OPTIONS", "GROUP", lambda group: group if group.joined_by == "or" else None)
    g.rule("CHOICE", "WHICH_ONE TEST OPTIONS", lambda _, test, options: one_of(options, test))
    g.rule("CHOICE", "is it OPTIONS that|which TEST", one_of)
    g.rule("CHOICE", "OPTIONS WHICH_ONE TEST", lambda options, _, test: one_of(options, test))
    g.rule("CHOICE", "of|between|out_of|among SUBJECT WHICH_ONE TEST", lambda options, _, test: one_of(options, test))
    g.rule("CHOICE", "which|which_one of|out_of SUBJECT TEST", one_of)
    g.rule("CHOICE", "WHICH_ONE TEST of|between|out_of GROUP", lambda _, test, options: one_of(options, test))
    g.rule("CHOICE", f"{BE} OPTIONS the? SCALE one?", one_of, cost=-0.6)
    g.rule("CHOICE", f"{BE} OPTIONS EXTREME", one_of, cost=-0.6)
    g.rule("CHOICE", "SCALE OPTIONS", lambda scale, options: one_of(options, scale), cost=1)
    g.rule("CHOICE", f"{BE} there MORE_OR_FEWER THING or more|fewer? THING", _more_of_which)
    g.rule("CHOICE", f"which|what {BE} there MORE_OR_FEWER of THING or THING", _more_of_which)


def _rather_a_scale(condition: Condition) -> Condition | Scale:
    """Of two things, the one "on the left" is the one further left."""
    return FROM_SIDE[condition.side] if isinstance(condition, Side) else condition


def _more_of_which(sign: int, first: Things, second: Things) -> Query:
    return Choose(tuple((answer_for(a), Outnumbers(a, sign, b)) for a, b in ((first, second), (second, first))))
