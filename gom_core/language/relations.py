"""The relations that can be drawn, and the further ones that can be asked about."""

from typing import Literal

Relation = Literal["left_of", "right_of", "above", "below", "in_front_of", "behind", "near", "on", "inside", "between"]
# `over` and `under` are above and below in one column. `with` is overlap, which tells who wears or holds a thing.
Placement = Relation | Literal["over", "under", "far", "touching", "with"]
Axis = Literal["horizontal", "vertical", "depth", "proximity", "support", "containment", "order"]

AXIS: dict[Placement, Axis] = {
    "left_of": "horizontal",
    "right_of": "horizontal",
    "above": "vertical",
    "below": "vertical",
    "over": "vertical",
    "under": "vertical",
    "in_front_of": "depth",
    "behind": "depth",
    "near": "proximity",
    "far": "proximity",
    "touching": "proximity",
    "with": "proximity",
    "on": "support",
    "inside": "containment",
    "between": "order",
}
# The same fact, said of the other object. These are the paper's seven relations.
OPPOSITE: dict[Relation, Relation] = {
    "left_of": "right_of",
    "right_of": "left_of",
    "above": "below",
    "below": "above",
    "in_front_of": "behind",
    "behind": "in_front_of",
    "near": "near",
}
IN_A_SENTENCE: dict[Placement, str] = {
    "left_of": "to the left of",
    "right_of": "to the right of",
    "above": "above",
    "below": "below",
    "over": "over",
    "under": "under",
    "in_front_of": "in front of",
    "behind": "behind",
    "near": "next to",
    "far": "far from",
    "touching": "touching",
    "with": "with",
    "on": "on",
    "inside": "in",
    "between": "between",
}
# How a person answers with one.
AS_AN_ANSWER: dict[Placement, str] = {"left_of": "left", "right_of": "right", "in_front_of": "front"}
