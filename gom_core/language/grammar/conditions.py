"""What is said of a thing: where it is, how it compares, and what only the model can judge."""

from dataclasses import replace
from typing import Any

from .. import lexicon
from ..parser import Grammar
from ..query import (
    IT,
    And,
    Between,
    Condition,
    Exceeds,
    Group,
    IsOneOf,
    Looks,
    Nearer,
    Not,
    Or,
    Related,
    Scale,
    Side,
    Subject,
    Things,
    Upright,
    members,
    walk,
)
from ..relations import Placement
from ..vocabulary import DEPICTING, USED_NOT_STOOD_ON
from .things import CAMERA, FROM_SIDE, picked

PICTURE = "the|this? image|photo|photograph|scene|pic|frame|shot|view|room"
BE = "is|are|was|were"
OWN_SIDE = "An object's own left and right depend on which way it faces, and its outline does not tell."
# In "the cup on the table left of the lamp", one place says which cup and the other is asked. Directions are mostly
# what is asked, and "on", "near" and the sides of the picture mostly describe.
DESCRIBES_BY_DIRECTION = 0.6
LEFT_TO_THE_MODEL = 0.7
HEADING_VERBS = {"face", "look", "point", "turn", "move", "head", "go", "lean", "stare", "aim", "tilt"}


def add_rules(g: Grammar) -> None:
    _placements(g)
    _sides(g)
    _comparisons(g)
    _looks(g)
    _predicates(g)
    _modifiers(g)


def _placements(g: Grammar) -> None:
    g.rule("HAND", "=left|right")
    g.rule("PLACEMENT", "off|over? to|on|at|in|towards|toward? the? HAND side? of|from|to", lambda side: f"{side}_of")
    g.table(
        "PLACEMENT",
        {
            "above|up_above|high_above": "above",
            "below|down_below": "below",
            "over": "over",
            "under|underneath|beneath": "under",
            "in_front_of|in_the_front_of|in_front|ahead_of": "in_front_of",
            "behind|behind_of|in_back_of": "behind",
            "near|near_to|next_to|beside|beside_of|besides|by|close_to|close_by|nearby|adjacent_to|alongside": "near",
            "far|far_away|a_long_way|distant from": "far",
            "touching|in_contact_with|against|up_against": "touching",
            "on|upon|onto|atop|on_top_of|on_the_top_of": "on",
            "in|inside|inside_of|within|contained_in|contained_within": "inside",
        },
    )
    g.rule("PLACE", "PLACEMENT SUBJECT", _related)
    g.rule("PLACE", "just|very|quite|slightly|a_bit|a_little|somewhat|well PLACEMENT SUBJECT", _related, cost=0.1)
    g.rule("PLACE", "right PLACEMENT SUBJECT", _right_there)
    g.rule("PLACE", "directly|immediately|straight|exactly PLACEMENT SUBJECT", _directly)
    g.rule("PLACE", "to|on the immediate HAND of SUBJECT", lambda side, other: _directly(f"{side}_of", other))
    g.rule("PLACE", "PLACEMENT and PLACEMENT SUBJECT", lambda a, b, other: And((Related(a, other), Related(b, other))))
    g.rule("PLACE", "=up|down and PLACEMENT SUBJECT", _diagonally)
    g.rule("PLACE", "either PLACEMENT or PLACEMENT SUBJECT", lambda a, b, it: Or((Related(a, it), Related(b, it))))
    g.rule(
        "PLACE", "neither PLACEMENT nor PLACEMENT SUBJECT", lambda a, b, it: Not(Or((Related(a, it), Related(b, it))))
    )
    g.rule("PLACE", "in? between SUBJECT", _between)
    g.rule("PLACE", "outside|outside_of|out_of SUBJECT", lambda other: Not(Related("inside", other)))
    g.rule("PLACE", "other than PLACE", Not)
    g.rule("PLACE", "off|off_of THING", lambda other: Not(Related("on", other)) if other.quantity == "the" else None)
    g.rule("PLACE", "roughly|approximately|about|more_or_less? SIDE !of|from")
    g.rule("PLACE", "@ to|on|at THING 's own? HAND side?", _own_side)
    g.rule("PLACE", "@ to|on|at its|his|her|their own? HAND side?", lambda text, _: Looks(text, because=OWN_SIDE))


def _related(placement: Placement, landmark: Subject) -> Condition:
    """ "In a red shirt" and "on the phone" are no places."""
    heads = [things.name.head for things in members(landmark) if things.name]
    kinds = {"inside": ("clothing",), "on": ("leash",)}.get(placement, ())
    if any(lexicon.is_a(head, kinds) for head in heads):
        return Looks(f"{'in' if placement == 'inside' else 'on'} the {heads[0]}", Related("with", landmark))
    if placement == "inside" and any(lexicon.is_a(head, DEPICTING) for head in heads):
        return Looks(f"in the {heads[0]}", Related("with", landmark))
    return Related(placement, landmark)


def _diagonally(way: str, placement: Placement, landmark: Subject) -> Condition:
    return And((Related("above" if way == "up" else "below", landmark), Related(placement, landmark)))


def _right_there(placement: Placement, landmark: Subject) -> Condition | None:
    """ "Right behind" says how exactly, not which side."""
    return _directly(placement, landmark) if placement not in ("left_of", "right_of") else None


def _directly(placement: Any, landmark: Subject) -> Condition:
    return Related(
        placement, landmark, directly=placement in ("left_of", "right_of", "above", "below", "over", "under")
    )


def _between(landmarks: Subject) -> Condition | None:
    if isinstance(landmarks, Group):
        return Between(landmarks) if landmarks.joined_by == "and" and len(landmarks.members) == 2 else None
    return Between(landmarks) if landmarks.plural else None


def _own_side(text: str, owner: Things, _: str) -> Condition:
    return Looks(text, Related("with", owner), OWN_SIDE)


def _sides(g: Grammar) -> None:
    g.words("OF_PICTURE", f"of {PICTURE}", "of the|this? picture")
    g.table("HALF", {"left": "left", "right": "right", "top|upper": "top", "bottom|lower": "bottom"})
    g.table("HALF", {"middle|center|centre": "middle", "foreground": "foreground", "background": "background"})
    g.words("AREA", "side|half|part|portion|area|section|region")
    g.rule("SIDE", "over|up|down? on|in|at|to|towards|toward|near the HALF AREA? OF_PICTURE?", _side)
    g.rule("SIDE", "on|in|at HALF AREA? OF_PICTURE?", lambda side, *_: None if side == "top" else Side(side))
    g.rule("SIDE", "HALF AREA OF_PICTURE?", _side)
    g.rule("SIDE", "on|in|at the image|photo|picture|scene 's HALF AREA?", _side)
    g.rule("SIDE", "on|to my|our|your HAND side?", Side)
    g.rule("SIDE", "to_the? HAND of center|centre|the_center|the_centre|the_middle OF_PICTURE?", _side)
    g.rule(
        "SIDE",
        "up|down|over? in|at|on|towards|near the? HALF HALF =corner|part|side|area|quadrant|quarter? OF_PICTURE?",
        _corner,
    )
    g.table("SIDE", {"in|at the front": Side("foreground"), "in|at the back|distance": Side("background")})
    g.table("SIDE", {"centered|centred": Side("middle")})
    g.table("SIDE", {f"close_to|near {CAMERA}": Side("foreground"), f"far away? from {CAMERA}": Side("background")})
    g.rule("EDGE", "the HALF edge|side|border? OF_PICTURE?", lambda side, _: side)


def _side(side: Any, *_: Any) -> Side:
    return Side(side)


def _corner(first: Any, second: Any, part: str | None, _: Any) -> Condition | None:
    sides = {first, second}
    return (
        And((Side(first, part == "corner"), Side(second, part == "corner")))
        if sides & {"left", "right"} and sides & {"top", "bottom"}
        else None
    )


def _comparisons(g: Grammar) -> None:
    g.table(
        "MORE",
        {
            "bigger|larger": Scale("size", 1),
            "smaller|tinier": Scale("size", -1),
            "taller": Scale("height", 1),
            "shorter|less_tall": Scale("height", -1),
            "wider|broader": Scale("width", 1),
            "narrower|less_wide": Scale("width", -1),
            "higher|higher_up|further_up|farther_up": FROM_SIDE["top"],
            "lower|lower_down|further_down|farther_down": FROM_SIDE["bottom"],
            f"closer|nearer to? {CAMERA}|the_front": FROM_SIDE["foreground"],
            "closer|nearer|more_in_front|further_forward": FROM_SIDE["foreground"],
            f"farther|further away|back? from {CAMERA}": FROM_SIDE["background"],
            "farther|further|more_distant away|back?": FROM_SIDE["background"],
        },
    )
    g.rule("MORE", "farther|further|more over? to|on|towards? the? HAND", FROM_SIDE.get)
    g.rule("MORE", "closer|nearer to? EDGE", FROM_SIDE.get)
    g.table("TOWARDS", {"closer|nearer to?": -1, "farther|further away? from": 1})
    g.rule("SCALE", "MORE")
    g.rule("SCALE", "TOWARDS THING", lambda sign, anchor: Scale("distance", sign, anchor), cost=0.6)
    g.words("OCCUPIES", "take_up|takes_up|cover|covers|occupy|occupies|fill|fills")
    g.rule("TAKES_UP", "have|has the|a? =greater|larger|bigger|smaller|lesser DIMENSION", _by_dimension)
    g.table("TAKES_UP_MOST", {"OCCUPIES the? most space|room|area? OF_PICTURE?": Scale("size", 1)})
    g.table("TAKES_UP_MOST", {"OCCUPIES the? least space|room|area? OF_PICTURE?": Scale("size", -1)})
    g.rule("TAKES_UP_MOST", "have|has the =greatest|largest|biggest|smallest|least DIMENSION", _by_dimension)
    g.table("TAKES_UP", {"OCCUPIES more space|room|area? OF_PICTURE?": Scale("size", 1)})
    g.table("TAKES_UP", {"OCCUPIES less space|room|area? OF_PICTURE?": Scale("size", -1)})

    g.rule("COMPARED", "any|a_bit|slightly? SCALE than SUBJECT is|are|do|does?", Exceeds)
    g.rule("COMPARED", "MORE and|but MORE than SUBJECT", lambda a, b, it: And((Exceeds(a, it), Exceeds(b, it))))
    g.rule("COMPARED", "TOWARDS THING than it_is|they_are? to|from THING", _nearer, cost=0.6)
    g.rule("COMPARED", "TOWARDS THING than THING", _nearer, cost=0.7)  # or than the other thing is: both are tried
    g.table(
        "DIMENSION",
        {"size|area|big|large": "size", "height|tall": "height", "width|wide": "width", "level|high": "elevation"},
    )
    g.table("COMPARED", {"taller than it_is? wide": Upright(True), "wider than it_is? tall|high": Upright(False)})
    g.table("GREATER", {"greater|larger|bigger|more|longer than": 1, "less|smaller|shorter than": -1})
    g.rule("COMPARED", "level|even with SUBJECT", lambda other: _level_with("elevation", other))
    g.rule("COMPARED", "about|roughly? at|on|of? the same DIMENSION as SUBJECT", _level_with)
    g.rule("COMPARED", "as DIMENSION as SUBJECT", lambda measure, other: Not(Exceeds(Scale(measure, -1), other)))
    g.rule("COMPARED", "THING", lambda things: IsOneOf(things) if things.pick else None, cost=0.6)
    g.rule("COMPARED", "ORDINAL? EXTREME", lambda rank, scale: _first_of(rank, scale, None), cost=0.8)
    g.rule("COMPARED", "ORDINAL? EXTREME of|among|out_of SUBJECT", _first_of, cost=0.8)
    g.rule("COMPARED", "EXTREME of all", lambda scale: _first_of(None, scale, None), cost=0.8)


def _by_dimension(word: str, measure: Any) -> Scale:
    return Scale(measure, -1 if word.startswith(("small", "le")) else 1)


def _nearer(sign: int, first: Things, second: Things) -> Condition:
    return Nearer(first, second) if sign < 0 else Nearer(second, first)


def _level_with(measure: Any, other: Subject) -> Condition:
    return Exceeds(Scale(measure, 1), other, level=True)


def _first_of(rank: int | None, scale: Scale, among: Subject | None) -> Condition | None:
    things = picked(Things(quantity="the", among=among), scale, rank)
    return IsOneOf(things) if things else None


def _looks(g: Grammar) -> None:
    g.words("QUALITIES", "very|too|quite|light|dark|bright? QUALITY", "turned|switched? on|off", "upside down")
    g.words("QUALITIES", "both? QUALITY and|or? QUALITIES")
    g.words("MADE_OF", "made of|from|out_of QUALITY QUALITY?")
    g.words(
        "PARTICLE", "at|to|with|for|from|into|onto|along|around|through|across|by|towards|toward|up|down|off|out|of"
    )
    g.rule("DOING", "@ PARTICIPLE PARTICLE? SUBJECT", lambda text, _verb, _, other: _doing_to(text, other))
    g.rule("DOING", "@ PARTICIPLE PLACE", _doing_there, cost=0.6)
    g.rule("DOING", "@ PARTICIPLE to|towards|toward? the? HAND", lambda text, *_: Looks(text))
    g.rule("DOING", f"@ PARTICIPLE at|towards|away_from? {CAMERA}", lambda text, _: Looks(text), cost=-0.6)
    g.rule("DOES", "@ VERB PARTICLE? SUBJECT", lambda text, _verb, _, other: _doing_to(text, other))
    g.rule("DOES", "@ VERB PLACE", _doing_there, cost=0.6)
    g.rule("DOES", "@ VERB to|towards|toward? the? HAND", lambda text, *_: Looks(text))
    g.rule("DOES", "@ have|has SUBJECT", _doing_to)
    g.rule("DOES", "@ have|has a? QUALITY? ASPECT", lambda text, *_: Looks(text))
    g.rule("DOES", "@ have|has a? QUALITY? ASPECT and a? QUALITY? ASPECT", lambda text, *_: Looks(text))
    g.words("ASPECT", "color|colour|size|shape|material|length|height|width|weight|gender|age|pattern|brand|name|breed")


def _doing_to(text: str, other: Subject) -> Condition:
    return Looks(text, Related("with", other))


def _doing_there(text: str, verb: str, place: Condition) -> Condition:
    """A dog that sleeps on the bed is on the bed. One that looks to the left can be anywhere."""
    return Looks(text, None if (lexicon.verb_of(verb) or verb) in HEADING_VERBS else place)


def _predicates(g: Grammar) -> None:
    """PREDICATE follows "is", and ACTION follows "does" or stands for itself."""
    g.words(
        "PLACED",
        "located|placed|positioned|situated|sitting|standing|lying|laying|resting|hanging|parked|kept|found|seen|shown|"
        "visible|present|set|sat|hung|mounted|stuck|perched|stored|put|stacked|depicted|pictured|sandwiched|wedged",
    )
    g.words("SITS", "sit|sits|stand|stands|lie|lies|rest|rests|hang|hangs|appear|appears|fall|falls|come|comes")
    g.words("SEEMS", "look|looks|seem|seems|appear|appears to_be?")
    g.rule("STATE", "PLACED? PLACE", lambda _, place: place)
    g.rule("STATE", "PLACED? COMPARED", lambda _, compared: compared)
    g.rule("STATE", "@ QUALITIES", lambda text, _: Looks(text), cost=LEFT_TO_THE_MODEL)
    g.rule("STATE", "@ MADE_OF", lambda text, _: Looks(text), cost=LEFT_TO_THE_MODEL)
    g.rule(
        "STATE", "@ the same ASPECT as SUBJECT", lambda text, _, other: _doing_to(text, other), cost=LEFT_TO_THE_MODEL
    )
    g.rule("STATE", "DOING", cost=LEFT_TO_THE_MODEL)
    g.rule("STATE", "containing SUBJECT", lambda other: Related("inside", other, reverse=True))
    g.rule("STATE", "supporting SUBJECT", lambda other: Related("on", other, reverse=True))
    g.rule("STATE", "without HAVING", Not)
    g.rule("STATE", "not STATE", Not)
    g.rule("STATE", "no SCALE than SUBJECT", lambda scale, other: Not(Exceeds(scale, other)))
    g.rule("STATE", "nowhere near SUBJECT", lambda other: Related("far", other))
    g.rule("STATE", "also|still STATE")
    g.rule("PREDICATE", "STATE")
    g.rule("PREDICATE", "both? STATE and|but|yet|as_well_as PREDICATE", _both)
    g.rule("PREDICATE", "either? STATE or PREDICATE", _either)
    g.rule("PREDICATE", "neither STATE nor STATE", lambda a, b: Not(Or((a, b))))

    g.rule("ACTION", "SITS PREDICATE", lambda _, predicate: predicate)
    g.rule("ACTION", "SEEMS PREDICATE", lambda _, predicate: predicate)
    g.rule("ACTION", "touch|touches SUBJECT", lambda other: Related("touching", other))
    g.rule("ACTION", "contain|contains SUBJECT", lambda other: Related("inside", other, reverse=True))
    g.rule("ACTION", "support|supports SUBJECT", lambda other: Related("on", other, reverse=True))
    g.rule("ACTION", "have|has got? HAVING")
    g.rule("ACTION", "occupy|occupies the HALF AREA OF_PICTURE?", _side)
    g.rule("ACTION", "TAKES_UP than SUBJECT do|does?", Exceeds)
    g.rule("ACTION", "DOES", cost=LEFT_TO_THE_MODEL + 0.3)
    g.rule("ACTION", "do|does? not ACTION", Not)
    g.rule("HAVING", "SUBJECT PLACED? PLACEMENT it|them", lambda other, _, where: Related(where, other, reverse=True))
    g.rule("HAVING", "SUBJECT inside", lambda other: Related("inside", other, reverse=True))
    g.rule("HAVING", "SUBJECT on top", lambda other: Related("on", other, reverse=True))


def _both(first: Condition, second: Condition) -> Condition:
    return And((first, second))


def _either(first: Condition, second: Condition) -> Condition | None:
    """ "Not on the bed or under it" denies both."""
    return Not(Or((first.part, second))) if isinstance(first, Not) else Or((first, second))


def _modifiers(g: Grammar) -> None:
    g.words("THAT_IS", f"that|which|who {BE}")
    g.rule("MODIFIER", "PLACED? PLACE", lambda _, place: place if _mostly_describes(place) else None)
    g.rule("MODIFIER", "PLACED? PLACE", lambda _, place: place, cost=DESCRIBES_BY_DIRECTION)
    g.rule("MODIFIER", "not PLACED? PLACE", lambda _, place: Not(place), cost=DESCRIBES_BY_DIRECTION)
    g.rule("MODIFIER", "SCALE than SUBJECT", Exceeds, cost=DESCRIBES_BY_DIRECTION)
    g.rule("MODIFIER", "TOWARDS THING than to|from THING", _nearer, cost=DESCRIBES_BY_DIRECTION)
    g.rule("MODIFIER", "THAT_IS PREDICATE", lambda _, predicate: predicate)
    g.rule("MODIFIER", "that|which|who ACTION")
    g.rule("MODIFIER", "DOING", cost=LEFT_TO_THE_MODEL + 0.6)
    g.rule("MODIFIER", "containing SUBJECT", lambda other: Related("inside", other, reverse=True))
    g.rule("MODIFIER", "@ MADE_OF", lambda text, _: Looks(text), cost=LEFT_TO_THE_MODEL + 0.6)
    g.rule(
        "MODIFIER", "@ in =red|yellow|green|blue|black|white|pink|gray|grey|brown|purple", lambda text, _: Looks(text)
    )
    g.rule("MODIFIER", "with HAVING")
    g.rule("MODIFIER", "that|which? you_can_see|you_see|i_can_see|i_see|we_see PLACE")
    g.rule("MODIFIER", "@ with|of|belonging_to SUBJECT", _doing_to, cost=0.6)
    g.rule("MODIFIER", "other_than|besides|except|except_for|apart_from THING", lambda things: Not(IsOneOf(things)))
    g.rule("MODIFIER", "that|which|who? STRANDED", cost=0.3)
    g.rule(
        "MODIFIER", f"PLACEMENT which THING {BE} PLACED?", lambda where, other, _: Related(where, other, reverse=True)
    )
    # The thing described is the missing end of a relation: "the mat the cat is on".
    g.rule("STRANDED", f"THING {BE} PLACED? PLACEMENT", lambda other, _, where: _stranded(where, other))
    g.rule("STRANDED", "THING SITS PLACEMENT", lambda other, _, where: _stranded(where, other))
    g.rule("STRANDED", f"@ THING {BE} PARTICIPLE PARTICLE?", lambda text, other, *_: _doing_to(text, other), cost=0.5)
    g.rule("STRANDED", "@ THING VERB PARTICLE?", lambda text, other, *_: _doing_to(text, other), cost=2)


def _stranded(placement: Placement, other: Things) -> Condition | None:
    return None if other == IT else Related(placement, other, reverse=True)


def _mostly_describes(place: Condition) -> bool:
    return isinstance(place, Side | Looks) or (
        isinstance(place, Related) and place.placement in ("on", "inside", "near")
    )


def held(other: Subject, reverse: bool = False) -> Condition:
    """A basket holds what is in it, and a shelf what is on it."""
    return Or((Related("inside", other, reverse), Related("on", other, reverse)))


def said_of(subject: Subject, condition: Condition) -> Condition:
    """The condition as it is meant of this subject: a man is not on the phone as a cup is on the table."""
    lifeless = all(things.name and not lexicon.is_alive(things.name.head) for things in members(subject))
    holding = isinstance(condition, Looks) and condition.words.split()[0] in ("hold", "holds", "holding")
    if (
        lifeless
        and holding
        and isinstance(condition, Looks)
        and isinstance(condition.hint, Related)
        and condition.hint.placement == "with"
    ):
        return held(condition.hint.landmark, reverse=True)
    people = any(things.name and lexicon.is_a(things.name.head, ("person",)) for things in members(subject))
    if people and isinstance(condition, Related) and condition.placement == "on" and not condition.reverse:
        used = [one.name.head for one in walk(condition.landmark, Things) if one.name][:1]
        if used and lexicon.is_a(used[0], USED_NOT_STOOD_ON):
            return Looks(f"on the {used[0]}", replace(condition, placement="with"))
    return condition
