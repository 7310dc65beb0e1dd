"""Open questions: how many, what, where, and those about a thing that only the model can answer."""

from dataclasses import replace
from typing import Any

from .. import lexicon
from ..parser import Grammar
from ..query import (
    IT,
    About,
    Choose,
    Condition,
    Count,
    Exceeds,
    Group,
    Holds,
    IsOneOf,
    Looks,
    Not,
    Query,
    Related,
    Scale,
    Subject,
    Things,
    Where,
    Which,
    members,
    narrowed,
    only,
)
from ..relations import Placement
from .choices import either_placement, either_side
from .claims import DO, SEE, THE_PICTURE
from .conditions import BE, held
from .things import CAMERA, PERSON, picked


def add_rules(g: Grammar) -> None:
    _counts(g)
    _which(g)
    _where(g)
    _open_questions(g)


def _counts(g: Grammar) -> None:
    g.words("HOW_MANY", "how many total|different?", "count|count_up all|all_of? the_number_of|how_many?")
    g.words("HOW_MANY", "what_is|give|give_me|select|state? the? total? number|count of")
    g.words("ARE_THERE", f"{BE} there? THERE?", f"there {BE}", f"do|can? you|we|i can? {SEE}", "can be seen|found")
    g.words("ARE_THERE", f"{DO} {THE_PICTURE} contain|show|have", "appear|exist|found|total", "do we|i have")
    g.rule("COUNTED", "of? SUBJECT", _countable)
    g.rule("COUNT", "HOW_MANY COUNTED ARE_THERE?", lambda _, things, __: Count(things), cost=0.1)
    g.rule(
        "COUNT", "HOW_MANY COUNTED ARE_THERE MODIFIERS", lambda _, things, __, where: Count(narrowed(things, *where))
    )
    g.rule("COUNT", f"HOW_MANY COUNTED {BE} PREDICATE", lambda _, things, where: Count(narrowed(things, where)))
    g.rule("COUNT", "HOW_MANY COUNTED ACTION", lambda _, things, where: Count(narrowed(things, where)), cost=0.3)
    g.rule("COUNT", f"HOW_MANY COUNTED {BE} INVERTED", lambda _, things, where: Count(narrowed(things, where)))
    g.rule("COUNT", f"@ HOW_MANY COUNTED {DO} THING have", _count_of_parts)
    g.rule("COUNT", f"HOW_MANY COUNTED {DO} THING have PLACEMENT it", _count_placed)
    g.rule("COUNT", f"HOW_MANY COUNTED {DO} THING contain|hold", _count_held)
    g.rule("COUNT", "how many MORE_OR_FEWER NOUN than NOUN ARE_THERE?", _surplus)
    g.rule("COUNT", "how many MORE_OR_FEWER NOUN ARE_THERE than NOUN", lambda sign, a, _, b: _surplus(sign, a, b))
    g.rule("COUNT", "HOW_MANY COUNTED has THING got PLACEMENT it", _count_placed)
    g.rule("COUNT", "COUNTED how many", Count)
    g.rule("COUNT", "NOUN count", Count)


def _countable(subject: Subject) -> Subject | None:
    plain = all(things.quantity in ("bare", "the") and not things.pick and things != IT for things in members(subject))
    return subject if plain else None


def _count_of_parts(_text: str, _: bool, things: Subject, owner: Things) -> Query:
    return Count(narrowed(things, Looks("that it has", Related("with", owner))))


def _surplus(sign: int, first: Things, second: Things, _: Any = None) -> Query:
    return Count(first, less=second) if sign > 0 else Count(second, less=first)


def _count_held(_: bool, things: Subject, holder: Things) -> Query | None:
    lifeless = holder.name and not lexicon.is_alive(holder.name.head)
    return Count(narrowed(things, held(holder))) if lifeless else None


def _count_placed(_: bool, things: Subject, landmark: Things, placement: Placement) -> Query:
    return Count(narrowed(things, Related(placement, landmark)))


def _which(g: Grammar) -> None:
    g.table("WHAT", {"what|which|which_one|what_else": Things(), "who": Things(PERSON)})
    g.table("WHAT", {"which of these|the_following|those objects|items|things?": Things()})
    g.rule("WHAT", "what|which kinds_of|types_of? NOUN")
    g.rule("WHAT", "what|which NOUN MODIFIER", only, cost=0.3)
    # The thing asked for is the missing end of a relation: "What is the cat on?"
    g.rule("INVERTED", "THING PLACED? PLACEMENT", lambda other, _, where: Related(where, other, reverse=True))
    g.rule("WHICH", f"WHAT {BE} there? PREDICATE", _asked_for, cost=0.1)
    g.rule("WHICH", f"WHAT do|can you|we|i {SEE} PLACE", _asked_for)
    g.rule("WHICH", "WHAT can be seen|found PLACE", _asked_for)
    g.rule("WHICH", "besides|other_than|apart_from|aside_from THING WHICH", _besides)
    g.rule(
        "WHICH",
        f"WHAT {BE} PLACE PLACE",
        lambda what, a, b: Which(only(replace(what, quantity="some"), a, b)),
        cost=0.5,
    )
    g.rule("WHICH", "PLACE WHICH", lambda place, query: Which(only(query.things, place)), cost=1)
    g.rule("WHICH", "the? MOST NOUN", lambda scale, things: _the_one(things, scale, None), cost=2)
    g.rule("WHICH", "pick|choose|select the one MODIFIER", lambda which: _asked_for(Things(), which))
    g.rule("WHICH", "WHAT ACTION", _asked_for, cost=0.3)
    g.rule("WHICH", f"WHAT {BE} INVERTED", _asked_for)
    g.rule(
        "WHICH",
        f"WHAT {DO} THING SITS PLACEMENT",
        lambda what, it, _, where: _asked_for(what, Related(where, it, True)),
    )
    g.rule("WHICH", f"WHAT {DO} THING contain", _contents)
    g.rule(
        "WHICH",
        f"PLACEMENT WHAT {BE} THING PLACED?",
        lambda where, what, it, _: _asked_for(what, Related(where, it, True)),
    )
    g.rule(
        "WHICH",
        f"THING {BE} PLACED? PLACEMENT WHAT",
        lambda it, _, where, what: _asked_for(what, Related(where, it, True)),
    )
    g.rule(
        "WHICH", f"WHAT {BE} PLACED? ORDINAL? EXTREME of_all?", lambda what, _, rank, scale: _the_one(what, scale, rank)
    )
    g.rule("WHICH", "WHAT TAKES_UP_MOST", lambda what, scale: _the_one(what, scale, None))
    g.rule("WHICH", "pick|choose|select the MOST one|object|item|thing?", lambda scale: _the_one(Things(), scale, None))
    g.rule("WHICH", "WHAT SITS ORDINAL? EXTREME", lambda what, _, rank, scale: _the_one(what, scale, rank))
    g.rule("WHICH", f"WHAT {BE} ORDINAL START", lambda what, rank, scale: _the_one(what, scale, rank))
    g.rule("WHICH", f"what|which|who {BE} the_name_of? THING called?", _described, cost=0.2)
    g.rule("WHICH", "name|identify|list|find|show_me THING", _described)
    g.rule("WHICH", f"WHAT {BE} THING", lambda what, things: _described(things) if what.name else None, cost=1)


def _asked_for(what: Things, condition: Condition) -> Query | None:
    if isinstance(condition, IsOneOf):
        return None
    return Which(only(replace(what, quantity="some"), condition))


def _besides(left_out: Things, query: Which) -> Query:
    return Which(only(query.things, Not(IsOneOf(replace(left_out, quantity="some")))))


def _contents(what: Things, holder: Things) -> Query | None:
    return _asked_for(what, Related("inside", holder))


def _the_one(what: Things, scale: Scale, rank: int | None) -> Query | None:
    one = picked(replace(what, quantity="the"), scale, rank)
    return Which(one) if one else None


def _described(things: Things) -> Query | None:
    if things.pick:
        return Which(things)
    return Which(replace(things, quantity="some")) if things.which else None


def _where(g: Grammar) -> None:
    g.words(
        "RELATIVE_TO", "relative_to|with_respect_to|in_relation_to|compared_to|compared_with|with_regard_to|vs|versus"
    )
    g.words("WHICH_SIDE", "on|to|in|at? which|what side|half")
    g.rule("WHERE", f"where {BE}? SUBJECT PLACED? at?", lambda things, _: Where(things))
    g.rule("WHERE", f"where SUBJECT {BE}", Where)
    g.rule("WHERE", "where can|would|do i|we|you find|see SUBJECT", Where)
    g.rule("WHERE", "where can|would|do i|we|you find|see SUBJECT RELATIVE_TO SUBJECT", lambda a, _, b: Where(a, b))
    g.rule("WHERE", f"SUBJECT {BE} where RELATIVE_TO SUBJECT", lambda a, _, b: Where(a, b))
    g.rule("WHERE", f"from SUBJECT in? which|what direction {BE} SUBJECT", lambda b, a: Where(a, b))
    g.rule("WHERE", f"where {BE}? SUBJECT PLACED? RELATIVE_TO SUBJECT", lambda a, _, __, b: Where(a, b))
    g.rule("WHERE", f"where SUBJECT {BE} PLACED? RELATIVE_TO SUBJECT", lambda a, _, __, b: Where(a, b))
    g.rule("WHERE", f"where {DO} SUBJECT SITS RELATIVE_TO SUBJECT", lambda a, _, __, b: Where(a, b))
    g.rule("WHERE", f"RELATIVE_TO SUBJECT where {BE} SUBJECT PLACED?", lambda _, b, a, __: Where(a, b))
    g.rule("WHERE", f"how {BE} SUBJECT PLACED RELATIVE_TO SUBJECT", lambda a, _, __, b: Where(a, b))
    g.rule(
        "WHERE", "what_is|describe? the? position|location of SUBJECT RELATIVE_TO SUBJECT", lambda a, _, b: Where(a, b)
    )
    g.rule("WHERE", "what_is|describe? THING 's position|location RELATIVE_TO SUBJECT", lambda a, _, b: Where(a, b))
    g.rule("WHERE", f"in? which|what direction {BE} SUBJECT from SUBJECT", Where)
    g.rule("WHERE", f"WHICH_SIDE of SUBJECT {BE} SUBJECT PLACED? on?", _left_or_right_of, cost=0.6)
    g.rule("WHERE", f"SUBJECT {BE} on which|what side of SUBJECT", lambda a, b: _left_or_right_of(0, b, a), cost=0.6)
    g.rule(
        "WHERE",
        f"WHICH_SIDE OF_PICTURE? {BE} SUBJECT PLACED? on|in?",
        lambda _, __, things, ___: _on_which_side(things),
    )
    g.rule(
        "WHERE",
        "WHICH_SIDE OF_PICTURE? has|contains|holds|shows SUBJECT in_it|on_it?",
        lambda _, __, things: _on_which_side(things),
    )
    g.rule("WHERE", f"SUBJECT {BE} on which|what side OF_PICTURE?", lambda things, _: _on_which_side(things))
    g.rule("CHOICE", "WHERE SIDES", _offered_sides)
    g.rule("CHOICE", "WHERE =above|below or =above|below", lambda where, *ways: _offered(where, ways))
    g.rule(
        "CHOICE",
        f"WHICH_SIDE OF_PICTURE? SIDES {BE}|would_i_find SUBJECT",
        lambda _, __, sides, it: either_side(it, None, sides),
    )
    g.rule("CHOICE", "SIDES WHERE", lambda sides, where: _offered_sides(where, sides))


def _on_which_side(subject: Subject) -> Query:
    return either_side(subject, None, ("left", "right"))


def _left_or_right_of(_: Any, landmark: Subject, subject: Subject, *__: Any) -> Query:
    return either_placement(subject, None, ("left_of", "right_of"), landmark)


def whereabouts(query: Query) -> Where | None:
    """What a question about a place is about, also where it offers left and right itself."""
    if isinstance(query, Where):
        return query
    claim = query.options[0][1] if isinstance(query, Choose) and query.options[0][0] in ("left", "right") else None
    if not isinstance(claim, Holds):
        return None
    return Where(claim.subject, claim.condition.other if isinstance(claim.condition, Exceeds) else None)


def _offered_sides(query: Query, sides: tuple[str, ...]) -> Query | None:
    where = whereabouts(query)
    if where and where.landmark is None:
        return either_side(where.things, None, sides)
    return _offered(query, tuple(f"{side}_of" for side in sides)) if set(sides) == {"left", "right"} else None


def _offered(query: Query, ways: Any) -> Query | None:
    where = whereabouts(query)
    return either_placement(where.things, None, ways, where.landmark) if where and where.landmark else None


def _about(text: str, *parts: Any) -> Query | None:
    subject = next(part for part in parts if isinstance(part, Things | Group))
    return About(subject, text)


def _open_questions(g: Grammar) -> None:
    g.words("ALTERNATIVES", "a|an? QUALITY or a|an? QUALITY", "OPTIONS")
    for pattern in (
        f"@ of? what|which ASPECT {BE} SUBJECT ALTERNATIVES?",
        f"@ what|which ASPECT {DO} SUBJECT have ALTERNATIVES?",
        f"@ what|which ASPECT SUBJECT {BE}",
        f"@ what {BE} the ASPECT of SUBJECT ALTERNATIVES?",
        f"@ what {BE} THING 's ASPECT",
        f"@ SUBJECT {BE}|has what|which ASPECT",
        f"@ how QUALITY {BE} SUBJECT ALTERNATIVES?",
        f"@ what|which material? {BE} SUBJECT made of|from|out_of ALTERNATIVES?",
        f"@ what {BE} SUBJECT doing",
        f"@ what|who|where {BE} SUBJECT PARTICIPLE PARTICLE? ALTERNATIVES?",
        f"@ what {DO} SUBJECT VERB PARTICLE|like? ALTERNATIVES?",
        f"@ which way {BE} SUBJECT PARTICIPLE",
        f"@ how far|close away? {BE} SUBJECT from|to {CAMERA}",
    ):
        g.rule("OPEN", pattern, _about, cost=0.3)
