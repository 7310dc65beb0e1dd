"""The graph: what is drawn, written as triplets and sent to the model, with all that was dropped and why."""

from dataclasses import dataclass, field, replace
from string import ascii_uppercase
from typing import Literal

from .. import limits
from ..language.question import Question
from ..language.vocabulary import Relation
from ..scene.detections import Detection
from ..scene.geometry import Box, Point, Size
from ..scene.mask import Mask
from ..settings import Settings

TOO_MANY = "past what can be drawn legibly"


@dataclass(eq=False)
class Node:
    key: str  # stable: that of its strongest detection
    label: str
    box: Box
    score: float
    members: tuple[Detection, ...]
    mask_key: str
    id: int = 0  # 1 to n among what is drawn
    mask: Mask | None = None  # None: the box stands in
    depth: tuple[float, float, float] | None = None  # quartiles
    match: str | None = None  # which word of the question matched it, and how
    called: str | None = None  # the question's phrase for it
    dropped: str | None = None
    edited: bool = False
    tag_at: Point | None = None

    def shape(self, size: Size) -> Mask:
        return self.mask or Mask.from_box(self.box, size)

    def name(self, id_style: str) -> str:
        if id_style == "numeric":
            return str(self.id)
        if id_style == "letters":
            high, low = divmod(self.id - 1, 26)
            return (ascii_uppercase[high - 1] if high else "") + ascii_uppercase[low]
        return f"{self.label.replace(' ', '_')}_{self.id}"


@dataclass(eq=False)
class Edge:
    """Reads as a true sentence from the camera's view: head is `relation` tail."""

    head: Node
    relation: Relation
    tail: Node
    modifier: str | None = None
    dropped: str | None = None
    edited: bool = False

    @property
    def key(self) -> str:
        return f"{self.head.key}|{self.relation}|{self.tail.key}"

    @property
    def pair(self) -> frozenset[str]:
        return frozenset((self.head.key, self.tail.key))

    @property
    def wording(self) -> str:
        return f"{self.relation}, {self.modifier}" if self.modifier else self.relation

    def triplet(self, id_style: str) -> str:
        return f"{self.head.name(id_style)}--({self.wording})-->{self.tail.name(id_style)}"


@dataclass(frozen=True)
class Evidence:
    """What the graph itself says about the question. It is never shown as the model's answer."""

    status: Literal["answers", "not found", "undecided", "not asked"] = "not asked"
    answer: str | None = None
    sentences: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Graph:
    size: Size
    question: Question
    nodes: list[Node]
    edges: list[Edge]
    detected: list[Node] = field(default_factory=list)  # all objects before filtering, strongest first
    dropped_nodes: list[Node] = field(default_factory=list)
    dropped_edges: list[Edge] = field(default_factory=list)
    classes: list[str] = field(default_factory=list)  # in an order that no slider changes, for colours
    referents: dict[object, list[Node]] = field(default_factory=dict)  # for each mention, best first
    wanted_masks: dict[str, Box] = field(default_factory=dict)  # those that this graph reads, by mask key
    uses_depth: bool = False

    def id_style(self, settings: Settings) -> str:
        """On a question that geometry cannot answer, a model repeats the word on a tag in place of looking."""
        if settings.id_style != "auto":
            return settings.id_style
        return "numeric" if settings.task == "vqa" and self.question.text and not self.question.asked else "class_id"

    def unfiltered(self) -> "Graph":
        """Every detected object and no edges, as Set-of-Mark draws them."""
        nodes = [replace(node, dropped=None) for node in self.detected]
        kept, past = nodes[: limits.DRAWN_OBJECTS], nodes[limits.DRAWN_OBJECTS :]
        dropped = [replace(node, dropped=TOO_MANY) for node in past]
        wanted = {node.mask_key: prompt_box(node) for node in kept}
        return replace(
            self, nodes=numbered(kept), edges=[], dropped_nodes=dropped, dropped_edges=[], wanted_masks=wanted
        )

    def without(self, keys: set[str]) -> "Graph":
        """Less the objects and edges for which the picture has no room."""
        kept = {node.key: replace(node) for node in self.nodes if node.key not in keys}
        edges = [edge for edge in self.edges if edge.key not in keys and edge.pair <= kept.keys()]
        return replace(
            self,
            nodes=numbered(list(kept.values())),
            edges=[replace(edge, head=kept[edge.head.key], tail=kept[edge.tail.key]) for edge in edges],
            dropped_nodes=self.dropped_nodes
            + [replace(n, id=0, dropped=TOO_MANY) for n in self.nodes if n.key in keys],
            dropped_edges=self.dropped_edges + [replace(e, dropped=TOO_MANY) for e in self.edges if e not in edges],
        )


def numbered(nodes: list[Node]) -> list[Node]:
    """Give display ids from left to right, and return the nodes in that order."""
    nodes = sorted(nodes, key=lambda node: (round(node.box[0] + node.box[2], 6), node.key))
    for number, node in enumerate(nodes, 1):
        node.id = number
    return nodes


def prompt_box(node: Node) -> Box:
    """The box from which its mask is made. A mask belongs to one detection, so fusing never needs a new one."""
    return node.members[0].box if node.mask_key == node.key else node.box
