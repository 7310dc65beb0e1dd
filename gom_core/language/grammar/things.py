"""Noun phrases: "the second cup from the left", "all the dogs that are not on the bed", "the man's hat"."""

from dataclasses import replace
from typing import Any

from .. import names
from ..lexicon import MASS_NOUNS
from ..parser import Grammar
from ..query import (
    IT,
    NONE,
    Condition,
    Group,
    Looks,
    Name,
    Number,
    Related,
    Scale,
    Side,
    Subject,
    Things,
    narrowed,
    only,
    rewritten,
)
from ..vocabulary import ORDINALS

PERSON = Name("person", "person")
FROM_SIDE = {
    "left": Scale("x", -1),
    "right": Scale("x", 1),
    "top": Scale("elevation", 1),
    "bottom": Scale("elevation", -1),
    "middle": Scale("offset from the middle", -1),
    "foreground": Scale("nearness", 1),
    "background": Scale("nearness", -1),
}
# For "the third cup" and "the last cup", until the sentence says from where.
FROM_START, FROM_END = Scale("x", 0), Scale("elevation", 0)
CAMERA = "the_camera|camera|the_viewer|the_observer|the_lens|the_photographer|me|us|you"
# "A on B near C": it is a little likelier that B is near C than that A is, and both are tried.
SECOND_MODIFIER = 0.1


def add_rules(g: Grammar) -> None:
    g.readers |= {
        "NAME": names.read_name,
        "NUMBER": names.read_number,
        "QUALITY": names.read_quality,
        "PARTICIPLE": names.read_participle,
        "VERB": names.read_verb,
    }
    _nouns(g)
    _determiners(g)
    _picks(g)
    _phrases(g)
    _groups(g)


def _nouns(g: Grammar) -> None:
    g.rule("NOUN", "NAME", lambda named: Things(named[0], plural=named[1]))
    g.rule("NOUN", "QUALITY and NAME", _with_attribute, cost=1)
    g.table("NOUN", {"thing|object|item": Things(), "things|objects|items|stuff": Things(plural=True)})
    g.rule("NOUN", "@ QUALITIES thing|object|item", lambda text, _: _described_thing(text, plural=False))
    g.rule("NOUN", "@ QUALITIES things|objects|items", lambda text, _: _described_thing(text, plural=True))
    g.rule("NOUN", "piece|item|kind|type|sort of NOUN")
    g.rule("NOUN", "pieces|items of NOUN", lambda things: replace(things, plural=True))
    g.rule("NOUN", "other NOUN", lambda things: replace(things, other=True))


def _described_thing(text: str, plural: bool) -> Things:
    return Things(plural=plural, which=(Looks(text.rpartition(" ")[0]),))


def _with_attribute(word: str, named: tuple[Name, bool]) -> Things | None:
    """ "Black and white cat"."""
    name, plural = named
    return Things(replace(name, phrase=f"{word} and {name.phrase}"), plural=plural) if name.attributes else None


def _determiners(g: Grammar) -> None:
    g.words("THE", "the|this|that|these|those")
    g.table(
        "QUANTITY",
        {
            "a|an|any|some|a_single|even_one|at_least_a": "some",
            "all|every|each|every_single": "all",
            "no|zero|not_a|not_any|not_a_single|not_one": NONE,
            "several|multiple": Number(2, None),
        },
    )
    g.rule("QUANTITY", "AMOUNT")
    g.rule("AMOUNT", "NUMBER", lambda n: Number(n, n, loose=n > 0))
    g.rule("AMOUNT", "exactly|precisely|only|just|a_total_of NUMBER", lambda n: Number(n, n))
    g.rule("AMOUNT", "at_least|no_fewer_than|no_less_than NUMBER", lambda n: Number(n, None))
    g.rule("AMOUNT", "NUMBER or_more", lambda n: Number(n, None))
    g.rule("AMOUNT", "more_than|over NUMBER", lambda n: Number(n + 1, None))
    g.rule("AMOUNT", "at_most|no_more_than|not_more_than NUMBER", lambda n: Number(0, n))
    g.rule("AMOUNT", "NUMBER or_fewer|or_less", lambda n: Number(0, n))
    g.rule("AMOUNT", "fewer_than|less_than NUMBER", lambda n: Number(0, n - 1) if n else None)
    g.table(
        "SHARE",  # of things that are taken for granted: "none of the cups"
        {
            "any|some|one|either|any_one|either_one|even_one of": ("some", None),
            "all|each|every_one|each_one of?": ("all", None),
            "none|not_one of": (NONE, None),
            "both of?": ("all", 2),
            "neither of": (NONE, 2),
        },
    )
    g.rule("SHARE", "AMOUNT of", lambda number: (number, None), cost=1)
    g.rule("SHARE", "all NUMBER of", lambda count: ("all", count))


def _picks(g: Grammar) -> None:
    g.table("ORDINAL", dict(ORDINALS))
    g.table(
        "MOST",
        {
            "leftmost|far_left|furthest_left|farthest_left|most_left": FROM_SIDE["left"],
            "rightmost|far_right|furthest_right|farthest_right|most_right": FROM_SIDE["right"],
            "highest|topmost|uppermost": FROM_SIDE["top"],
            "lowest|bottommost|lowermost": FROM_SIDE["bottom"],
            "frontmost|closest|nearest": FROM_SIDE["foreground"],
            "farthest|furthest|most_distant": FROM_SIDE["background"],
            "biggest|largest": Scale("size", 1),
            "smallest|tiniest|littlest": Scale("size", -1),
            "tallest": Scale("height", 1),
            "shortest": Scale("height", -1),
            "widest|broadest": Scale("width", 1),
            "narrowest": Scale("width", -1),
        },
    )
    g.table(
        "POSITION",
        {
            "left": FROM_SIDE["left"],
            "right": FROM_SIDE["right"],
            "top|upper": FROM_SIDE["top"],
            "bottom": FROM_SIDE["bottom"],
            "middle|center|centre|central": FROM_SIDE["middle"],
            "front": FROM_SIDE["foreground"],
            "back|rear": FROM_SIDE["background"],
        },
    )
    # What makes one thing the extreme, said after the noun or the verb: "farthest to the left", "nearest the door".
    g.rule("EXTREME", "the? MOST up|down|away|one?", lambda scale: scale)
    g.rule("EXTREME", "the? farthest|furthest|most|all_the_way over? to|on|towards|toward? the? HAND side?", _to_side)
    g.rule("EXTREME", "on|at|to? the far|very|extreme HAND side|end?", _to_side)
    g.rule("EXTREME", "at|on the very =top|bottom", _to_side)
    g.rule("EXTREME", "the? closest|nearest to? EDGE", _to_side)
    g.table(
        "EXTREME", {"the? farthest|furthest up": FROM_SIDE["top"], "the? farthest|furthest down": FROM_SIDE["bottom"]}
    )
    g.table("EXTREME", {f"the? closest|nearest to? {CAMERA}": FROM_SIDE["foreground"]})
    g.table("EXTREME", {f"the? farthest|furthest away? from {CAMERA}": FROM_SIDE["background"]})
    g.rule("EXTREME", "the? closest|nearest to? THING", lambda anchor: Scale("distance", -1, anchor), cost=0.6)
    g.rule("EXTREME", "the? farthest|furthest away? from THING", lambda anchor: Scale("distance", 1, anchor), cost=0.6)
    g.rule("START", "counting|starting|going? from the? =left|right|top|bottom side?", _to_side)
    g.table("START", {"counting|going? from? left to right": FROM_SIDE["left"]})
    g.table("START", {"counting|going? from? right to left": FROM_SIDE["right"]})

    g.rule("PICKED", "NOUN")
    g.rule("PICKED", "ORDINAL? MOST NOUN", lambda rank, scale, things: picked(things, scale, rank))
    g.rule("PICKED", "POSITION NOUN", _positioned, cost=0.6)
    g.rule("PICKED", "MORE NOUN", lambda scale, things: picked(things, scale))
    g.rule("PICKED", "ORDINAL NOUN", lambda rank, things: picked(things, FROM_START, rank), cost=1)
    g.rule("PICKED", "ORDINAL", lambda rank: picked(Things(IT.name), FROM_START, rank), cost=1.5)
    g.rule("PICKED", "last NOUN", lambda things: picked(things, FROM_END), cost=1)
    g.rule("PICKED", "ORDINAL NOUN START", lambda rank, things, scale: picked(things, scale, rank))
    g.rule("PICKED", "ORDINAL from the? HAND NOUN", lambda rank, side, things: picked(things, _to_side(side), rank))
    g.rule("PICKED", "first|last NOUN on|to the HAND", lambda things, side: picked(things, _to_side(side)))
    g.rule("PICKED", "last NOUN START", lambda things, scale: picked(things, replace(scale, sign=-scale.sign)))
    g.rule("PICKED", "ORDINAL? =closest|nearest|farthest|furthest NOUN to|from THING", _by_distance)
    g.rule(
        "PICKED", "ORDINAL? MOST one? of|among SUBJECT", lambda rank, scale, of: picked(Things(among=of), scale, rank)
    )
    g.rule("PICKED", "MORE one? of SUBJECT", lambda scale, of: picked(Things(among=of), scale))
    g.rule("PICKED", "POSITION one of SUBJECT", lambda scale, of: picked(Things(among=of), scale))
    # "One" repeats the noun before it, which `question` fills in.
    g.table("NOUN", {"one": Things(IT.name), "ones": Things(IT.name, plural=True)})


def counted_from(start: Scale, tree: Any) -> Any:
    orders = {FROM_START: start, FROM_END: replace(start, sign=-start.sign)}
    return rewritten(tree, lambda part: orders.get(part, part) if isinstance(part, Scale) else part)


def _to_side(side: str) -> Scale:
    return FROM_SIDE[side]


def picked(things: Things, scale: Scale, rank: int | None = None) -> Things | None:
    """One of them. "The two biggest cups" is not read."""
    return None if things.plural or things.pick else replace(things, pick=scale, rank=rank or 1)


def _positioned(scale: Scale, things: Things) -> Things | None:
    side = next(side for side, own in FROM_SIDE.items() if own == scale)
    return only(things, Side(side)) if things.plural else picked(things, scale)  # type: ignore[arg-type]


def _by_distance(rank: int | None, word: str, things: Things, anchor: Things) -> Things | None:
    return picked(things, Scale("distance", -1 if word in ("closest", "nearest") else 1, anchor), rank)


def _phrases(g: Grammar) -> None:
    g.rule("CORE", "PICKED", _bare, cost=0.2)
    g.rule("CORE", "THE PICKED", lambda _, things: replace(things, quantity="the"))
    g.rule("CORE", "THE only PICKED", lambda _, things: replace(things, quantity="the", presumed=1))
    g.rule("CORE", "THE NUMBER PICKED", lambda _, count, things: _the_several(count, things))
    g.rule("CORE", "the NUMBER", lambda count: _the_several(count, Things(IT.name, plural=True)), cost=0.6)
    g.rule(
        "CORE",
        "most of? THE? NOUN",
        lambda _, things: replace(things, quantity="most") if _may_be_several(things) else None,
    )
    g.rule("CORE", "QUANTITY NOUN", _counted)
    g.rule("CORE", "another NOUN", lambda things: replace(things, quantity="some", other=True))
    g.rule("CORE", "both NOUN", lambda things: replace(things, quantity="all", presumed=2) if things.plural else None)
    g.rule("CORE", "all NUMBER NOUN", lambda count, things: replace(things, quantity="all", presumed=count))
    g.rule("CORE", "either NOUN", lambda things: replace(things, quantity="some", presumed=2), cost=1)
    g.rule("CORE", "neither NOUN", lambda things: replace(things, quantity=NONE, presumed=2), cost=1)
    g.rule("CORE", "SHARE THE NUMBER? PICKED", _share_of)
    g.rule("CORE", "his|her|their PICKED", lambda things: _owned(Things(PERSON, "some"), things))
    g.rule("CORE", "my|our|your PICKED", lambda things: replace(things, quantity="the", which=(Looks("mine"),)))
    g.table(
        "CORE",
        {
            "something|anything": Things(quantity="some"),
            "something|anything else": Things(quantity="some", other=True),
            "everything else?": Things(quantity="all"),
            "nothing": Things(quantity=NONE),
            "someone|somebody|anyone|anybody": Things(PERSON, "some"),
            "everyone|everybody": Things(PERSON, "all"),
            "nobody|no_one": Things(PERSON, NONE),
            "he|him": Things(Name("man", "man"), "the"),
            "she|her": Things(Name("woman", "woman"), "the"),
            "it|them|they": IT,
        },
    )
    g.rule("OWNED", "CORE")
    g.rule("OWNED", "CORE 's PICKED", _owned)

    g.rule("THING", "OWNED")
    g.rule("THING", "OWNED MODIFIERS", modified)
    g.rule("THING", "OWNED THAT_IS? PLACED? ORDINAL? EXTREME", _extreme)
    g.rule("THING", "OWNED THAT_IS SCALE !than", lambda things, _, scale: _extreme(things, 0, 0, None, scale), cost=0.1)
    g.rule("THING", "OWNED THAT_IS? ORDINAL START", lambda things, _, rank, scale: _extreme(things, 0, 0, rank, scale))
    g.rule("THING", "OWNED MODIFIER THAT_IS ORDINAL? EXTREME", _extreme_of_some, cost=0.1)
    g.rule("MODIFIERS", "MODIFIER", lambda condition: (condition,))
    g.rule("MODIFIERS", "MODIFIER MODIFIERS", lambda first, rest: (first, *rest), cost=SECOND_MODIFIER)
    g.rule("MODIFIERS", "MODIFIER and|but MODIFIER", lambda a, b: (a, b), cost=0.7)


def _bare(things: Things) -> Things | None:
    return None if things.name == IT.name and not things.pick else things


def _may_be_several(things: Things) -> bool:
    return things.plural or (things.name is not None and things.name.head in MASS_NOUNS)


def _the_several(count: int, things: Things) -> Things | None:
    return (
        replace(things, quantity="the", plural=True, presumed=count) if count > 1 and _may_be_several(things) else None
    )


def _counted(quantity: Any, things: Things) -> Things | None:
    if things.name == IT.name and quantity == "some":
        return None
    several = isinstance(quantity, Number) and quantity.least > 1  # "two sheep"
    return replace(things, quantity=quantity, plural=things.plural or several)


def _share_of(share: tuple[Any, int | None], _: bool, count: int | None, things: Things) -> Things | None:
    return (
        replace(things, quantity=share[0], plural=True, presumed=count or share[1]) if _may_be_several(things) else None
    )


def _owned(owner: Things, things: Things) -> Things:
    return only(replace(things, quantity="the"), Looks("owned", Related("with", owner)))


def modified(things: Things, conditions: tuple[Condition, ...]) -> Things | None:
    """ "The cup on the left" is the leftmost cup, wherever the cups are."""
    if things == IT:
        return None
    sides = [condition for condition in conditions if isinstance(condition, Side)]
    if len(sides) == 1 and things.definite and not (things.plural or things.pick) and things.name:
        return only(replace(things, pick=FROM_SIDE[sides[0].side]), *(c for c in conditions if c is not sides[0]))
    return only(things, *conditions)


def _extreme(things: Things, _that: Any, _placed: Any, rank: int | None, scale: Scale) -> Things | None:
    return picked(things, scale, rank) if things.definite and things != IT else None


def _extreme_of_some(things: Things, condition: Condition, _: bool, rank: int | None, scale: Scale) -> Things | None:
    return _extreme(only(things, condition), None, None, rank, scale)


def _groups(g: Grammar) -> None:
    g.rule("SUBJECT", "THING")
    g.rule("SUBJECT", "GROUP")
    g.rule("SUBJECT", "GROUP MODIFIER", _all_modified, cost=-0.1)
    g.rule("LIST", "THING", lambda things: (things,))
    g.rule("LIST", "THING THING", lambda *both: both, cost=1)
    g.rule("LIST", "THING THING THING", lambda *three: three, cost=2)
    g.rule("GROUP", "both? LIST and|as_well_as|plus THING", lambda first, last: _group("and", *first, last))
    g.rule("GROUP", "LIST or THING", lambda first, last: _group("or", *first, last))
    g.rule("GROUP", "either LIST or THING", _either)
    g.rule("GROUP", "at_least_one|either|any of LIST and|or THING", _either)
    g.rule("GROUP", "both|each|all of LIST and THING", lambda first, last: _group("and", *first, last))
    g.rule("GROUP", "neither THING nor THING", lambda first, last: _group("nor", first, last))
    g.rule("GROUP", "THING and THING and THING", lambda *three: _group("and", *three))
    g.rule("GROUP", "THING or THING or THING", lambda *three: _group("or", *three))


def _group(word: Any, first: Things, *rest: Things) -> Group:
    """A bare noun shares the article before it: "the cup and plate", "no cups or plates"."""
    if first.quantity == NONE and word == "or":
        word, first = "nor", replace(first, quantity="some")
    shared = first.quantity if isinstance(first.quantity, str) else "bare"
    return Group(word, (first, *(replace(one, quantity=shared) if one.quantity == "bare" else one for one in rest)))


def _either(first: tuple[Things, ...], last: Things) -> Group:
    return replace(_group("or", *first, last), either=True)


def _all_modified(group: Group, condition: Condition) -> Subject | None:
    """ "A cup or a plate on the table" puts both there. "The cup or the plate on the table" does not."""
    plain = all(member.quantity != "the" and not member.which for member in group.members)
    return narrowed(group, condition) if plain else None
