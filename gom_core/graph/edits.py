"""A user's corrections. They are kept apart from predictions and applied anew to every graph."""

from collections.abc import Sequence
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from .. import limits
from ..language.vocabulary import Relation
from ..scene.detections import USER, Detection, box_key
from ..scene.geometry import Box, Point, area
from .types import Edge, Node

NEEDS = {"relabel": ("label",), "move": ("box",), "add": ("label", "box"), "edge": ("tail",), "tag": ("point",)}


class Edit(BaseModel):
    """`edge` sets the one edge between `key` and `tail`; with no `relation` it removes it."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, str_strip_whitespace=True)

    op: Literal["relabel", "delete", "move", "add", "restore", "edge", "tag"]
    key: str = Field(max_length=1200)
    label: str | None = Field(None, min_length=1, max_length=limits.LABEL_CHARACTERS)
    box: Box | None = None
    tail: str | None = Field(None, max_length=1200)
    relation: Relation | None = None
    point: Point | None = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        for name in NEEDS.get(self.op, ()):
            if getattr(self, name) is None:
                raise ValueError(f"{self.op} needs a {name}")
        if self.box and not area(self.box):
            raise ValueError("the box has no area inside the photo")
        if self.key == self.tail:
            raise ValueError("an edge needs two objects")
        return self


def touched(edits: Sequence[Edit]) -> set[str]:
    """Keys of the detections that edits refer to."""
    return {key for edit in edits for key in (edit.key, edit.tail) if key}


def kept(edits: Sequence[Edit]) -> set[str]:
    """Keys that stay whatever the sliders and the question say: the user has vouched for them."""
    return touched([edit for edit in edits if edit.op in ("relabel", "move", "add", "restore") or edit.relation])


def apply_to_nodes(nodes: list[Node], edits: Sequence[Edit]) -> list[Node]:
    """The nodes and the added ones, corrected in place."""
    for edit in edits:
        if edit.op == "add" and edit.label and edit.box:
            drawn = Detection(edit.key, USER, edit.label, edit.box, 1.0, 1.0)
            nodes = [*nodes, Node(edit.key, edit.label, edit.box, 1.0, (drawn,), box_key(edit.box))]
    holder, vouched = _holders(nodes), kept(edits)
    for key in vouched & holder.keys():
        holder[key].edited = True
    for edit in edits:
        node = holder.get(edit.key)
        if node is None:
            continue
        if edit.op == "relabel" and edit.label:
            node.label = edit.label
        elif edit.op == "move" and edit.box:
            node.box, node.mask_key = edit.box, box_key(edit.box)
        elif edit.op == "tag":
            node.tag_at = edit.point
        elif edit.op in ("delete", "restore"):
            node.dropped = "deleted by you" if edit.op == "delete" else None
    return nodes


def apply_to_edges(edges: list[Edge], nodes: list[Node], edits: Sequence[Edit]) -> list[Edge]:
    """The user's edges, then the predicted ones, of which those on the same pairs are marked dropped."""
    holder = _holders(nodes)
    chosen: dict[frozenset[str], Edge | None] = {}
    for edit in edits:
        head, tail = holder.get(edit.key), holder.get(edit.tail or "")
        if edit.op == "edge" and head and tail and head is not tail:
            chosen[frozenset((head.key, tail.key))] = edit.relation and Edge(head, edit.relation, tail, edited=True)
    own = [edge for edge in chosen.values() if edge]
    for edge in edges if chosen else ():
        if edge.pair in chosen and not edge.dropped:
            edge.dropped = "replaced by you" if chosen[edge.pair] else "deleted by you"
    taken = {edge.key for edge in own}
    return own + [edge for edge in edges if not taken or edge.key not in taken]


def _holders(nodes: list[Node]) -> dict[str, Node]:
    """An edit follows its detection into whatever that is fused with."""
    return {member.key: node for node in nodes for member in node.members}
