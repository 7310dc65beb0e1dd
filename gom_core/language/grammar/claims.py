"""Yes or no questions, and statements."""

from dataclasses import replace
from typing import Any

from ..parser import Grammar
from ..query import (
    IT,
    NONE,
    And,
    Claim,
    Condition,
    Exceeds,
    Group,
    Holds,
    IsOneOf,
    Looks,
    Nearer,
    Not,
    Number,
    Or,
    Outnumbers,
    Related,
    Scale,
    Side,
    Subject,
    Things,
    members,
    narrowed,
    only,
    rewritten,
    walk,
)
from ..relations import Placement
from .conditions import BE, said_of

DO = "do|does|did"
SEE = "see|spot|find|notice|count|make_out"
THE_PICTURE = "the|this image|photo|picture|scene|photograph|room"


def add_rules(g: Grammar) -> None:
    _yes_or_no(g)
    _statements(g)


def holds(subject: Subject, condition: Condition) -> Claim | None:
    """Where "all" meets "not", or "or" could ask for a choice, people differ on what is meant."""
    if isinstance(condition, Not) and any(things.quantity in ("all", "most") for things in members(subject)):
        return None
    denied = (part for denial in walk(condition, Not) for part in walk(denial, Things))
    if any(things.quantity == "all" for things in denied):
        return None
    return Holds(subject, said_of(subject, condition))


def exists(subject: Subject) -> Claim:
    """A bare noun is not taken for granted here: "Is there food?" """
    opened = tuple(replace(one, quantity="some") if one.quantity == "bare" else one for one in members(subject))
    return Holds(replace(subject, members=opened) if isinstance(subject, Group) else opened[0])


def _is_new(subject: Subject) -> bool:
    return all(things.quantity not in ("the", "most", "all") for things in members(subject))


def there_is(subject: Subject, *_: Any) -> Claim | None:
    return exists(subject) if _is_new(subject) else None


def _seen(subject: Subject, *_: Any) -> Claim | None:
    """ "Can you see the cup under the table?" asks whether there is one."""
    if isinstance(subject, Things) and subject.quantity == "the" and not subject.pick:
        return exists(replace(subject, quantity="some"))
    return there_is(subject)


def _every(subject: Subject) -> Subject:
    return replace(subject, quantity="all") if isinstance(subject, Things) else subject


def _mutual(subject: Subject, placement: Placement) -> Claim | None:
    """ "Are the cup and the plate touching?" """
    if placement not in ("near", "far", "touching"):
        return None
    if isinstance(subject, Things):
        return Holds(subject, Related(placement, replace(subject, other=True))) if subject.plural else None
    pair = subject.joined_by == "and" and len(subject.members) == 2
    return Holds(subject.members[0], Related(placement, subject.members[1])) if pair else None


def _alike(subject: Subject, measure: Any) -> Claim | None:
    if isinstance(subject, Things):
        each = replace(subject, quantity="all")
        return Holds(each, Exceeds(Scale(measure, 1), each, level=True)) if subject.plural else None
    pair = members(subject)
    return Holds(pair[0], Exceeds(Scale(measure, 1), pair[1], level=True)) if len(pair) == 2 else None


def _is_a(subject: Subject, kind: Things) -> Claim | None:
    """ "Is the leftmost thing a cup?" can be checked. "Is the man a chef?" is for the model."""
    if kind.quantity != "some" or not kind.name or kind.which:
        return None
    unnamed = isinstance(subject, Things) and subject.name is None
    return Holds(subject, IsOneOf(kind) if unnamed else Looks(f"a {kind.name.phrase}"))


def _joined(first: Claim, word: str, second: Claim) -> Claim:
    subject = next(walk(first, Holds), None)
    second = with_it(second, subject.subject) if subject and not _is_new(subject.subject) else second
    return Or((first, second)) if word == "or" else And((first, second))


def with_it(tree: Any, subject: Subject) -> Any:
    return rewritten(tree, lambda part: subject if isinstance(part, Things) and part == IT else part)


def _yes_or_no(g: Grammar) -> None:
    g.table("MUTUAL", {"touching|in_contact": "touching", "close|close_together|adjacent|side_by_side": "near"})
    g.table("MUTUAL", {"far_apart": "far"})
    g.rule("MUTUAL", "PLACEMENT each_other|one_another")
    g.words("THERE", "there|present|visible|shown|around|to_be_seen|in_sight|pictured")
    g.rule("ASKED", f"{BE} SUBJECT PREDICATE", asked)
    g.rule("ASKED", f"{BE} SUBJECT all|both|each PREDICATE", lambda subject, it: holds(_every(subject), it), cost=-0.1)
    g.rule("ASKED", f"{DO} SUBJECT ACTION", holds)
    g.rule("ASKED", f"{DO} SUBJECT all|both|each ACTION", lambda subject, it: holds(_every(subject), it), cost=-0.1)
    g.rule("ASKED", f"{BE} SUBJECT PLACED? MUTUAL", lambda subject, _, placement: _mutual(subject, placement))
    g.rule("ASKED", f"{DO} SUBJECT touch each_other|one_another?", lambda subject: _mutual(subject, "touching"))
    g.rule(
        "ASKED",
        f"{BE} SUBJECT all|both? about|roughly? at|of? the_same|equal_in|equally|identical_in DIMENSION",
        _alike,
    )
    g.rule("ASKED", f"{DO} SUBJECT have the same DIMENSION", _alike)
    g.rule("ASKED", "is MEASURE_OF GREATER MEASURE_AGAIN", _greater)
    g.rule("ASKED", "does MEASURE_OF exceed MEASURE_AGAIN", lambda first, second: _greater(first, 1, second))
    g.rule("MEASURE_OF", "THING 's DIMENSION", lambda things, measure: (things, measure))
    g.rule("MEASURE_OF", "the DIMENSION of THING", lambda measure, things: (things, measure))
    g.rule("MEASURE_AGAIN", "MEASURE_OF")
    g.rule("MEASURE_AGAIN", "THING 's", lambda things: (things, None))
    g.rule("MEASURE_AGAIN", "that of THING", lambda things: (things, None))
    g.rule(
        "ASKED", "is THING 's position MORE than THING 's position?", lambda a, scale, b: Holds(a, Exceeds(scale, b))
    )
    g.rule("ASKED", f"{DO} the HALF AREA OF_PICTURE? contain|show|have|hold|include SUBJECT in_it?", _within_half)
    g.rule("ASKED", f"PLACE {BE} that where SUBJECT {BE}", lambda place, subject: holds(subject, place))
    g.rule("ASKED", f"PLACE {BE} there SUBJECT", lambda place, subject: there_is(narrowed(subject, place)))
    g.rule("ASKED", f"{BE} THING the only NOUN THAT_IS? PLACED? PLACE", _alone_there, cost=-0.6)
    g.rule("ASKED", f"{BE} all THE? NOUN but|except|except_for NUMBER PREDICATE", _all_but)
    g.rule("ASKED", "has|have SUBJECT got HAVING", holds)
    g.rule("ASKED", f"{BE} GROUP on =opposite_sides|different_sides|either_side|the_same_side of THING", _on_sides)
    g.rule("ASKED", f"{BE} SUBJECT THING", _is_a, cost=1.5)
    g.rule("ASKED", f"{BE} there SUBJECT THERE?", there_is)
    g.rule("ASKED", f"{BE} SUBJECT THERE", _seen)
    g.rule(
        "ASKED", f"do|can you {SEE} SUBJECT there MODIFIER", lambda subject, which: there_is(narrowed(subject, which))
    )
    g.rule("ASKED", f"do|can|could you|we|i {SEE} SUBJECT THERE?", _seen)
    g.rule("ASKED", "can SUBJECT be seen|found", _seen)
    g.rule("ASKED", "can SUBJECT be seen|found PLACE", holds)
    g.rule("ASKED", f"{DO} {THE_PICTURE} contain|show|have|include|feature SUBJECT in_it?", there_is)
    g.rule("ASKED", "do_we_have|do_you_have|have_we_got|have_you_got|got|see SUBJECT", there_is)
    g.rule(
        "ASKED",
        f"compared|next to|with THING {BE} SUBJECT SCALE",
        lambda other, it, scale: Holds(it, Exceeds(scale, other)),
    )
    g.rule("ASKED", f"RELATIVE_TO THING {BE} SUBJECT WAY", lambda _, other, it, way: Holds(it, Related(way, other)))
    g.rule("ASKED", f"{BE} SUBJECT WAY RELATIVE_TO THING", lambda it, way, _, other: Holds(it, Related(way, other)))
    g.rule("GAP", "the distance|gap from|between THING to|and THING", lambda *ends: ends)
    g.rule("ASKED", "is GAP GREATER GAP", _wider_gap)
    g.rule("ASKED", f"{DO} SUBJECT exist|appear", _seen)
    g.rule("ASKED", f"{BE} there OUTNUMBERS")
    g.rule("ASKED", f"do|can you {SEE} OUTNUMBERS")
    g.rule("ASKED", f"{DO} {THE_PICTURE} contain|show|have OUTNUMBERS")
    g.rule("ASKED", f"{DO} SUBJECT outnumber SUBJECT", lambda a, b: Outnumbers(a, 1, b))
    g.rule("ASKED", "is the number of SUBJECT AGAINST the_number_of|that_of SUBJECT", Outnumbers)
    g.rule("ASKED", "is the number of THING equal_to? AMOUNT", _numbered)
    g.rule("ASKED", "is_it|would_it_be true|correct|right|the_case|accurate|fair to_say? that? CLAIM")
    g.rule("ASKED", "is it false|wrong|untrue|not_true|incorrect to_say? that? CLAIM", Not)
    g.table("AGAINST", {"greater|larger|higher|bigger|more than": 1, "less|smaller|lower|fewer than": -1})
    g.table("AGAINST", {"equal_to|the_same_as": 0})
    g.table("MORE_OR_FEWER", {"more": 1, "fewer|less": -1})
    g.rule("OUTNUMBERS", "MORE_OR_FEWER THING than there_are? SUBJECT", lambda sign, a, b: Outnumbers(a, sign, b))
    g.rule("OUTNUMBERS", "MORE_OR_FEWER NOUN PLACE than PLACE", _outnumbers_elsewhere)
    g.rule("OUTNUMBERS", "exactly_as_many|just_as_many|as_many THING as there_are? THING", _as_many)
    g.rule("OUTNUMBERS", "the_same|an_equal|equal number|numbers|amount of THING as|and THING", _as_many)
    g.rule("YES_OR_NO", "ASKED")
    g.rule("YES_OR_NO", "ASKED =and|or YES_OR_NO", _joined)
    g.rule("YES_OR_NO", "ASKED =and|while CLAIM", _joined, cost=0.6)


def asked(subject: Subject, condition: Condition) -> Claim | None:
    """ "Is it left of the cup or right of it?" offers a choice, which other rules read."""
    opposed = isinstance(condition, Or) and any(_are_opposed(a, b) for a in condition.parts for b in condition.parts)
    # "Is the cup or the plate on the left?" may want a name, or a yes.
    offered = isinstance(subject, Group) and subject.joined_by == "or" and not subject.either and not _is_new(subject)
    return None if opposed or offered else holds(subject, condition)


def _are_opposed(a: Any, b: Any) -> bool:
    pair = {getattr(part, "side", None) or getattr(part, "placement", None) for part in (a, b)}
    sides = pair in (
        {"left", "right"},
        {"left", "right_of"},
        {"right", "left_of"},
        {"top", "bottom"},
        {"foreground", "background"},
    )
    same_landmark = isinstance(a, Related) and isinstance(b, Related) and b.landmark in (a.landmark, IT) and a != b
    return sides or same_landmark


def _alone_there(one: Things, kind: Things, _that: Any, _placed: Any, place: Condition) -> Claim | None:
    others = replace(kind, quantity=NONE, which=(Not(IsOneOf(one)), place))
    return And((Holds(one, place), Holds(others))) if one.definite else None


def _all_but(_: Any, things: Things, count: int, said: Condition) -> Claim:
    return Holds(replace(things, quantity=Number(count, count)), Not(said))


def _on_sides(pair: Group, how: str, landmark: Things) -> Claim | None:
    if pair.joined_by != "and" or len(pair.members) != 2:
        return None
    if landmark.name and landmark.name.head in ("picture", "frame"):
        return None
    sides: tuple[Placement, Placement] = ("left_of", "right_of")
    ways = zip(sides, sides if how == "the same side" else sides[::-1], strict=True)
    first, second = pair.members
    return Or(tuple(And((Holds(first, Related(a, landmark)), Holds(second, Related(b, landmark)))) for a, b in ways))


def _greater(first: tuple[Things, Any], sign: int, second: tuple[Things, Any]) -> Claim | None:
    return Holds(first[0], Exceeds(Scale(first[1], sign), second[0])) if second[1] in (None, first[1]) else None


def _wider_gap(first: tuple[Things, Things], sign: int, second: tuple[Things, Things]) -> Claim | None:
    """Two distances from one thing."""
    shared = [end for end in first if end in second]
    if len(shared) != 1 or first[0] == first[1] or second[0] == second[1]:
        return None
    a, b = (next(end for end in ends if end != shared[0]) for ends in (first, second))
    return Holds(shared[0], Nearer(a, b) if sign < 0 else Nearer(b, a))


def _within_half(side: Any, _area: Any, _picture: Any, subject: Subject) -> Claim | None:
    return holds(subject, Side(side))


def _numbered(things: Things, number: Number) -> Claim:
    return Holds(replace(things, quantity=replace(number, loose=False)))


def _as_many(first: Things, second: Things) -> Claim:
    return Outnumbers(first, 0, second)


def _outnumbers_elsewhere(sign: int, things: Things, here: Condition, there: Condition) -> Claim:
    return Outnumbers(only(things, here), sign, only(things, there))


def _statements(g: Grammar) -> None:
    g.rule("SAID", f"SUBJECT {BE} PREDICATE", holds)
    g.rule("SAID", f"SUBJECT {BE} all|both|each PREDICATE", lambda subject, it: holds(_every(subject), it), cost=-0.1)
    g.rule("SAID", "SUBJECT ACTION", holds, cost=0.3)
    g.rule("SAID", f"SUBJECT {BE} PLACED? MUTUAL", lambda subject, _, placement: _mutual(subject, placement))
    g.rule("SAID", f"SUBJECT {BE} not MUTUAL", lambda subject, how: (claim := _mutual(subject, how)) and Not(claim))
    g.rule("SAID", f"SUBJECT {BE} THING", _is_a, cost=1.5)
    g.rule("SAID", f"there {BE} SUBJECT THERE?", there_is)
    g.rule("SAID", f"there {BE} OUTNUMBERS")
    g.rule("SAID", "SUBJECT outnumber SUBJECT", lambda a, b: Outnumbers(a, 1, b))
    g.rule("SAID", f"SUBJECT {BE} THERE", _seen)
    g.rule("SAID", f"{THE_PICTURE} contains|shows|has|includes SUBJECT", there_is)
    g.rule("SAID", "not SAID", _not_all)
    g.rule("CLAIM", "SAID")
    g.rule("CLAIM", "SAID =and|or|but|while CLAIM", _joined)


def _not_all(claim: Claim) -> Claim | None:
    universal = isinstance(claim, Holds) and isinstance(claim.subject, Things) and claim.subject.quantity == "all"
    return Not(claim) if universal else None
