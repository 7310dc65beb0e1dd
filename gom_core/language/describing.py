"""A query in plain words, with brackets around whatever says which thing is meant."""

import re
from dataclasses import replace

from . import lexicon
from . import query as q
from .relations import IN_A_SENTENCE
from .vocabulary import ORDINALS

# For each measure: the comparative and superlative of most, then of least.
DEGREES = {
    "x": ("further right", "rightmost", "further left", "leftmost"),
    "elevation": ("higher", "highest", "lower", "lowest"),
    "nearness": ("closer to the camera", "nearest", "farther from the camera", "farthest"),
    "size": ("bigger", "biggest", "smaller", "smallest"),
    "height": ("taller", "tallest", "shorter", "shortest"),
    "width": ("wider", "widest", "narrower", "narrowest"),
    "distance": ("farther from", "farthest from", "closer to", "closest to"),
    "offset from the middle": ("further out", "outermost", "more central", "middle"),
}
SIDES = {
    "left": "on the left side of the picture",
    "right": "on the right side of the picture",
    "top": "in the top part of the picture",
    "bottom": "in the bottom part of the picture",
    "middle": "in the middle of the picture",
    "foreground": "in the foreground",
    "background": "in the background",
}


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def describe(query: q.Query) -> str:
    match query:
        case q.Choose(options) if [word for word, _ in options] == ["true", "false"]:
            return f"True or false: {claim(options[0][1])}."
        case q.Choose(options) if len(options[0][0]) > 1:
            return capital(
                f"{' or '.join(word for word, _ in options)}: {', or '.join(claim(one) for _, one in options)}."
            )
        case q.Choose(options):
            return "Which holds? " + "; ".join(f"{word.upper()}: {claim(one)}" for word, one in options) + "."
        case q.Count(things, less):
            return f"Count the {several(things)}" + (f", less the {several(less)}." if less else ".")
        case q.Which(things):
            return f"Name {wanted(things)}."
        case q.Where(things, landmark):
            return f"Say where {subject(things)} is" + (f", seen from {subject(landmark)}." if landmark else ".")
        case q.About(things, _):
            return f"Find {subject(things)}, and leave the rest to the model."
        case q.Point(things):
            return f"Point at {subject(things)}."
    return f"Yes or no: {claim(query)}."


def statement(part: q.Claim | q.Condition, holds: bool) -> str:
    """The claim or its denial, as a plain sentence."""
    match part:
        case q.Not(inner):
            return statement(inner, not holds)
        case q.Holds(q.Things(quantity="some") as things, None) if not holds:
            said = claim(q.Holds(replace(things, quantity=q.NONE)))
        case q.Holds(q.Group("or", options), None) if not holds and all(one.quantity == "some" for one in options):
            said = " and ".join(claim(q.Holds(replace(one, quantity=q.NONE))) for one in options)
        case q.Holds(q.Things(definite=True) as things, asked) if asked and not holds:
            said = claim(q.Holds(things, asked.part if isinstance(asked, q.Not) else q.Not(asked)))  # type: ignore[arg-type]
        case _:
            said = claim(part if holds else q.Not(part))
    return plain(said)


def tallied(things: q.Subject, count: int) -> str:
    nouns = " and ".join(noun(one, plural=count != 1) for one in q.members(things))
    return plain(f"there {'is' if count == 1 else 'are'} {count} {nouns}")


def several(things: q.Subject) -> str:
    return " and ".join(noun(one, plural=True) for one in q.members(things))


def wanted(things: q.Things) -> str:
    return subject(things) if things.pick else f"the {noun(things, things.plural)}"


def plain(text: str) -> str:
    return capital(re.sub(r'[()"]', "", text)) + "."


def claim(part: q.Claim | q.Condition) -> str:
    match part:
        case q.Holds(things, None):
            return f"there {_be(things)} {subject(things)}"
        case q.Holds(things, said) if said:
            return f"{subject(things)} {_be(things)} {condition(said)}"
        case q.Outnumbers(first, sign, second):
            more, than = {1: ("more", "than"), -1: ("fewer", "than"), 0: ("as many", "as")}[sign]
            return f"there are {more} {several(first)} {than} {several(second)}"
        case q.Not(inner):
            return f"it is not so that {claim(inner)}"
        case q.And(parts) | q.Or(parts):
            return (", and " if isinstance(part, q.And) else ", or ").join(map(claim, parts))
    raise TypeError(f"{part} is not a claim")


def condition(part: q.Condition | q.Claim) -> str:
    match part:
        case q.Related(placement, landmark, reverse, directly):
            words = "directly " * directly + IN_A_SENTENCE[placement]
            return f"what {subject(landmark)} {_be(landmark)} {words}" if reverse else f"{words} {subject(landmark)}"
        case q.Between(landmarks):
            return f"between {subject(landmarks)}"
        case q.Side(side):
            return SIDES[side]
        case q.Exceeds(scale, other, True):
            return f"of the same {scale.measure} as {subject(other)}"
        case q.Exceeds(q.Scale("x", sign), other):
            return f"{IN_A_SENTENCE['right_of' if sign > 0 else 'left_of']} {subject(other)}"
        case q.Exceeds(scale, other):
            return f"{comparative(scale)} than {subject(other)}" + (" is" if scale.anchor else "")
        case q.Nearer(first, second):
            return f"closer to {subject(first)} than to {subject(second)}"
        case q.Upright(taller):
            return "taller than it is wide" if taller else "wider than it is tall"
        case q.IsOneOf(things):
            return subject(things)
        case q.Looks("owned", q.Related(_, owner)):
            return f"of {subject(owner)}"
        case q.Looks(words):
            return f'"{words}"'
        case q.Not(inner):
            return f"not ({condition(inner)})" if isinstance(inner, q.And | q.Or) else f"not {condition(inner)}"
        case q.And(parts) | q.Or(parts):
            return (" and " if isinstance(part, q.And) else " or ").join(map(condition, parts))
    raise TypeError(f"{part} is not a condition")


def comparative(scale: q.Scale) -> str:
    word = DEGREES[scale.measure][0 if scale.sign > 0 else 2]
    return f"{word} {subject(scale.anchor)}" if scale.anchor else word


def subject(things: q.Subject) -> str:
    if isinstance(things, q.Group):
        return "neither " * (things.joined_by == "nor") + f" {things.joined_by} ".join(map(subject, things.members))
    words = noun(things, _is_plural(things))
    if isinstance(things.quantity, q.Number):
        return f"{_amount(things.quantity)} {words}"
    if things.quantity in ("all", "most"):
        return f"{things.quantity} of the {words}".replace("all of", "all", 1)
    if things.definite:
        return f"the {words}"
    return f"{'some' if things.plural else 'an' if words[0] in 'aeiou' else 'a'} {words}"


def noun(things: q.Things, plural: bool = False) -> str:
    words = things.name.phrase if things.name else f"of {subject(things.among)}" if things.among else "thing"
    words = "other " * things.other + (lexicon.plural(words) if plural and not things.among else words)
    if things.pick:
        rank = next(word for word, number in ORDINALS.items() if number == things.rank) + " " if things.rank > 1 else ""
        most = rank + DEGREES[things.pick.measure][1 if things.pick.sign > 0 else 3]
        words = f"{words} {most} {subject(things.pick.anchor)}" if things.pick.anchor else f"{most} {words}"
    elif things.among:
        words = f"one {words}"
    return f"{words} ({' and '.join(map(condition, things.which))})" if things.which else words


def _amount(number: q.Number) -> str:
    if number.most is None:
        return f"at least {number.least}"
    if number.least == number.most:
        return str(number.least) if number.loose else f"exactly {number.least}" if number.least else "no"
    return f"at most {number.most}"


def _is_plural(things: q.Things) -> bool:
    return things.plural or things.quantity in ("all", "most")


def _be(things: q.Subject) -> str:
    many = things.joined_by == "and" if isinstance(things, q.Group) else _is_plural(things)
    return "are" if many else "is"
