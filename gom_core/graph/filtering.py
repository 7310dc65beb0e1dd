"""Which edges stay (the second half of Algorithm 3): top-k for each head, then one for each pair."""

from math import hypot

from ..language.question import Question
from ..language.vocabulary import AXIS, Relation
from ..scene.geometry import Size
from ..settings import Settings
from .matching import Vectors, similarity
from .relations import Pair
from .selection import Selection
from .types import Edge, Node


def relation_word(relation: Relation) -> str:
    return relation.replace("_", " ")


def relevant_relations(question: Question, vectors: Vectors, settings: Settings) -> set[Relation]:
    if settings.asked_axis:
        return {relation for relation, axis in AXIS.items() if axis in question.axes}
    return {
        relation
        for relation in AXIS
        for term in question.terms
        if term.relation == relation
        or similarity(term.word, relation_word(relation), vectors) > settings.word_similarity
    }


def relate(selection: Selection, question: Question, vectors: Vectors, size: Size, settings: Settings) -> list[Edge]:
    """Every edge between the selected objects. Those that filtering drops have `dropped` set."""
    relevant, axes = relevant_relations(question, vectors, settings), question.axes
    allowed = None if selection.pairs is None else set(selection.pairs)
    asked_of = _asked_axes(question)
    edges: list[Edge] = []
    joined: set[frozenset[Node]] = set()
    for head in selection.nodes:
        ranked = []
        for tail in selection.nodes:
            if tail is not head:
                pair = Pair(head, tail, size, settings)
                distance, axis = hypot(*pair.offset), asked_of.get((head.called, tail.called))
                for relation in pair.relations(axes):
                    wanted = AXIS[relation] == axis if axis and settings.asked_axis else relation in relevant
                    ranked.append((not wanted, distance, Edge(head, relation, tail)))
        rank, seen = 0, set()
        for *_, edge in sorted(ranked, key=lambda entry: entry[:2]):
            edges.append(edge)
            if allowed is not None and (head, edge.tail) not in allowed:
                edge.dropped = "the question does not relate them this way round"
                continue
            # The paper lets a pair's second relation take a place and then drops it. We keep the place.
            rank += settings.selection == "mentioned" or edge.tail not in seen
            seen.add(edge.tail)
            if rank > settings.top_k:
                edge.dropped = f"{_ordinal(rank)} for this head, k = {settings.top_k}"
            elif frozenset((head, edge.tail)) in joined:
                edge.dropped = "the pair already has an edge"
            else:
                joined.add(frozenset((head, edge.tail)))
    return edges


def _asked_axes(question: Question) -> dict[tuple[str | None, str | None], str]:
    """With several spatial clauses, each pair is related along the axis of its own clause."""
    return {
        (link.subject.phrase, link.other.phrase): AXIS[link.relation]
        for link in sorted(question.links, key=lambda link: link.asked)
        if link.subject and link.other and link.relation
    }


def _ordinal(number: int) -> str:
    ending = {1: "st", 2: "nd", 3: "rd"}.get(0 if 10 < number % 100 < 14 else number % 10, "th")
    return f"{number}{ending}"
