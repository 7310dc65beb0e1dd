"""The graph in words: its own evidence on the question, and the text that the model is given."""

from ..language.chunks import Mention
from ..language.question import Link
from ..language.vocabulary import AXIS, IN_A_SENTENCE, OPPOSITE, SIDE_AXIS, Relation
from ..scene.geometry import containment
from ..settings import Settings
from .grounding import towards
from .relations import NESTED
from .types import Edge, Evidence, Graph, Node

SIDES = {"horizontal": ("left", "right"), "vertical": ("top", "bottom")}


def evidence(graph: Graph, settings: Settings) -> Evidence:
    question = graph.question
    missing = [mention for mention in question.mentions if not _meant(graph, mention)]
    absent = tuple(dict.fromkeys(f"Found no {mention.phrase}." for mention in missing))
    if settings.task == "rec" and question.mentions:
        target = _meant(graph, question.mentions[0])
        if target is None:
            return Evidence("not found", None, absent)
        name = target.name(graph.id_style(settings))
        return Evidence("answers", name, (f"The best match is {name}.", *absent), (target.key,))
    link = question.asked
    if link is None:
        return Evidence(
            "not found" if missing and len(missing) == len(question.mentions) else "not asked", None, absent
        )
    subject, other = _meant(graph, link.subject), _meant(graph, link.other)
    if subject is None or (link.other and other is None):
        return Evidence("not found", None, absent)
    keys = tuple(node.key for node in (subject, other) if node)
    truth: str | None
    if other is None:
        truth, said = _side(graph, subject, link)
        wanted = [term.side for term in link.terms]
    else:
        truth, said = _relation(graph, subject, other, link, settings)
        wanted = [term.relation for term in link.terms]
    if truth is None or (len(wanted) > 1 and truth not in wanted):
        return Evidence("undecided", None, (said, *absent), keys)
    if len(wanted) > 1:
        return Evidence("answers", link.terms[wanted.index(truth)].word.removeprefix("in "), (said, *absent), keys)
    return Evidence("answers", "yes" if truth in wanted else "no", (said, *absent), keys)


def as_text(graph: Graph, settings: Settings) -> str:
    """What fills {graph} in a prompt."""
    if settings.wording == "triplets":
        return "\n".join(edge.triplet(graph.id_style(settings)) for edge in graph.edges)
    found = evidence(graph, settings)
    if settings.task == "rec":
        style = graph.id_style(settings)
        lines = [_sentence(edge, edge.head.name(style), edge.tail.name(style)) for edge in graph.edges]
        return " ".join([*lines, *found.sentences[: found.status == "answers"]])
    if graph.question.asked:
        return " ".join(_on_what_is_asked(graph, found))
    # Other edges mislead: the model says yes to what the question itself states, or repeats a name in them.
    corrected = [edge for edge in graph.edges if edge.edited]
    return " ".join(_capital(_sentence(e, _called(graph, e.head), _called(graph, e.tail))) for e in corrected)


def _on_what_is_asked(graph: Graph, found: Evidence) -> list[str]:
    """In the question's own terms."""
    link = graph.question.asked
    if link is None:
        return []
    subject, other = _meant(graph, link.subject), _meant(graph, link.other)
    if found.status == "not found":
        # "the dog" takes the dog for granted, so not finding it says more about the detector than about the photo.
        doubted = [m for m in (link.subject, link.other) if m and not m.definite and not _meant(graph, m)]
        return [f"No {mention.phrase} was found." for mention in doubted if len(link.terms) == 1]
    if found.answer == "no" and subject:
        # A small model does not infer "not left" from "right".
        place = (
            f"{IN_A_SENTENCE[link.relation]} {_called(graph, other)}" if link.relation and other else _place(link.side)
        )
        return [_capital(f"{_called(graph, subject)} is not {place}.")]
    return list(found.sentences[:1]) if found.answer else []


def _place(side: str | None) -> str:
    return "in the middle of the picture" if side == "middle" else f"on the {side} side of the picture"


def _meant(graph: Graph, mention: Mention | None) -> Node | None:
    drawn = {node.key: node for node in graph.nodes}
    return next((drawn.get(node.key) for node in graph.referents.get(mention, [])), None)


def _called(graph: Graph, node: Node) -> str:
    if node.called:
        return f"the {node.called}"
    return node.name("class_id") if sum(other.label == node.label for other in graph.nodes) > 1 else f"the {node.label}"


def _sentence(edge: Edge, head: str, tail: str) -> str:
    return f"{head} is {IN_A_SENTENCE[edge.relation]} {tail}."


def _capital(sentence: str) -> str:
    return "The" + sentence[3:] if sentence.startswith("the ") else sentence


def _side(graph: Graph, node: Node, link: Link) -> tuple[str, str]:
    sides = SIDES.get(SIDE_AXIS[link.side or ""])
    if sides is None and towards("middle", node.box, graph.size) > 0:
        side = "middle"
    else:
        side = max(sides or SIDES["horizontal"], key=lambda side: towards(side, node.box, graph.size))
    return side, _capital(f"{_called(graph, node)} is {_place(side)}.")


def _relation(graph: Graph, a: Node, b: Node, link: Link, settings: Settings) -> tuple[Relation | None, str]:
    """Read off the drawn edge, so that the evidence follows a user's corrections."""
    first, second = _called(graph, a), _called(graph, b)
    edge = next((edge for edge in graph.edges if edge.pair == {a.key, b.key}), None)
    if edge is None or link.relation is None:
        return None, f"No relation between {first} and {second} is clear."
    relation = edge.relation if edge.head is a else OPPOSITE[edge.relation]
    said = _capital(f"{first} is {IN_A_SENTENCE[relation]} {second}.")
    # With the asked axis on, an edge along another axis means that the asked one does not hold. That does not follow
    # for depth, which is noisy, nor where one object lies within the other.
    ruled_out = settings.asked_axis and AXIS[link.relation] != "depth" and containment(a.box, b.box) <= NESTED
    return (relation if AXIS[relation] == AXIS[link.relation] or ruled_out else None), said
