"""The relations, and the English words that ask about them."""

from dataclasses import dataclass
from typing import Literal

Relation = Literal["left_of", "right_of", "above", "below", "in_front_of", "behind", "near"]

AXIS: dict[Relation, str] = {
    "left_of": "horizontal",
    "right_of": "horizontal",
    "above": "vertical",
    "below": "vertical",
    "in_front_of": "depth",
    "behind": "depth",
    "near": "proximity",
}
OPPOSITE: dict[Relation, Relation] = {
    "left_of": "right_of",
    "right_of": "left_of",
    "above": "below",
    "below": "above",
    "in_front_of": "behind",
    "behind": "in_front_of",
    "near": "near",
}
IN_A_SENTENCE: dict[Relation, str] = {
    "left_of": "to the left of",
    "right_of": "to the right of",
    "above": "above",
    "below": "below",
    "in_front_of": "in front of",
    "behind": "behind",
    "near": "next to",
}
SIDE_AXIS = {"left": "horizontal", "right": "horizontal", "top": "vertical", "bottom": "vertical", "middle": "middle"}


@dataclass(frozen=True)
class Term:
    """A spatial word. "left" is a relation before "of the cup", and otherwise a side of the picture."""

    word: str
    relation: Relation | None
    side: str | None = None


def _terms(words: str, relation: Relation | None, side: str | None = None) -> dict[str, Term]:
    return {word: Term(word, relation, side) for word in words.split(", ")}


TERMS = {
    **_terms("left, leftmost, left-hand", "left_of", "left"),
    **_terms("right, rightmost, right-hand", "right_of", "right"),
    **_terms("top, upper, topmost", "above", "top"),
    **_terms("bottom, lower", "below", "bottom"),
    **_terms("middle, center, centre", None, "middle"),
    **_terms("above, over, atop, higher", "above"),
    **_terms("below, under, underneath, beneath", "below"),
    **_terms("in front, ahead, closer, nearer", "in_front_of"),
    **_terms("behind, in back, farther, further", "behind"),
    **_terms("near, next to, beside, close to, closest to, nearest, adjacent, alongside, touching", "near"),
}


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


DEFINITE = _words("the this that these those his her its their my your our s other")
INDEFINITE = _words("a an any some another either both each every all no many much several two three four five")
RELATIVE = _words("that which who whom whose")
COPULA = _words("is are was were")
OPENS_YES_OR_NO = COPULA | _words("do does did can has have")
PICTURE = _words("picture image photo photograph scene view viewer")
PART_OF_PICTURE = _words("side part half corner edge hand")
PREPOSITIONS = _words(
    "of to in on at by with without from for than as into onto inside outside between among around across along "
    "through toward towards against off up down out near about"
)
COLOUR_WORDS = _words(
    "color colour colors colours colored coloured red orange yellow green blue purple pink brown black white gray "
    "grey silver gold golden beige tan blond blonde dark"
)
# WordNet lists hundreds of -ing forms as things ("facing", "hanging"). Of a photo, people say these.
THINGS_IN_ING = _words(
    "bedding building carpeting carving clothing coating drawing dressing dwelling engraving fencing filling flooring "
    "frosting grating icing lighting lining molding netting packaging padding painting paneling paving piping plumbing "
    "railing roofing scaffolding seasoning seating siding stocking stuffing topping tubing wiring"
)
AUXILIARIES = _words("do does did can could will would should may might")
COMMON_VERBS = _words("see look appear seem have be")
PRONOUNS = {"he": "man", "him": "man", "she": "woman", "someone": "person", "anyone": "person", "somebody": "person"}
BACK_REFERENCES = _words("it them they")
OTHER_FUNCTION_WORDS = _words(
    "what where when why how there here do does did be been being has have had can could will would should may might "
    "i you we me us not and or but if so very far just directly most more less same different t one ones "
    "thing things object objects item items kind kinds type types sort piece pieces name shape size material color "
    "colour colors colours see look looks appear appears seem seems located placed positioned called made shown "
    "visible something anything everyone everything "
    "please tell show find point describe background foreground front back place pair"
)
FUNCTION_WORDS = (
    DEFINITE | INDEFINITE | RELATIVE | COPULA | PICTURE | PREPOSITIONS | BACK_REFERENCES | OTHER_FUNCTION_WORDS
) | (PART_OF_PICTURE - {"hand"})
