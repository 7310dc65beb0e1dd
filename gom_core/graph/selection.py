"""Which objects go on to be related and drawn (the first half of Algorithm 3)."""

from dataclasses import dataclass

from ..language import lexicon
from ..language.chunks import Mention
from ..language.question import Link, Question
from ..language.vocabulary import OPPOSITE
from ..scene.geometry import Size, area, gap
from ..settings import Settings
from .grounding import roughly_holds
from .matching import Vectors, match, names_of
from .types import Node

INSTANCES_OF_A_PLURAL = 3
ALTERNATIVES = 3  # salient objects that are offered beside what an expression seems to name


@dataclass(frozen=True)
class Selection:
    """`pairs` are the (head, tail) pairs that may get an edge; None allows all."""

    nodes: list[Node]
    pairs: list[tuple[Node, Node]] | None = None
    left_out_because: str = "not named in the question"


def select_mentioned(question: Question, nodes: list[Node], vectors: Vectors, settings: Settings) -> Selection:
    """As the paper does: every instance of each class that is mentioned."""
    for node in nodes:
        matches = (match(mention, node, vectors, settings) for mention in question.mentions + question.extras)
        node.match = next(filter(None, matches), None)
    matched = [node for node in nodes if node.match]
    if len(matched) == 1:
        return Selection(nodes, [(matched[0], other) for other in nodes if other is not matched[0]])
    return Selection([node for node in nodes if node.match or node.edited] if matched else nodes)


def select_grounded(
    question: Question,
    nodes: list[Node],
    referents: dict[object, list[Node]],
    vectors: Vectors,
    size: Size,
    settings: Settings,
) -> Selection:
    """What the question needs, and little else."""
    meant: dict[Mention, list[Node]] = {}
    firsts = [found[0] for mention in question.mentions if (found := referents[mention])]
    for mention in question.mentions + question.extras:
        found = referents[mention]
        target = settings.task == "rec" and mention in question.mentions[:1]
        everything = target or mention in question.extras or (mention.plural and not question.links)
        count = settings.max_objects if everything else INSTANCES_OF_A_PLURAL if mention.plural else 1
        meant[mention] = (found[:1] + [node for node in found[1:] if node not in firsts])[:count]
        if question.asked and not everything:
            meant[mention] = meant[mention][:1]
        for node in meant[mention]:
            node.match = node.match or match(mention, node, vectors, settings)
    for mention in question.mentions:
        for node in meant[mention]:
            _take_name(node, mention, first=node is meant[mention][0])

    pairs = [pair for link in question.links if link.relation for pair in _pairs(link, meant, nodes, size, settings)]
    chosen = [node for found in meant.values() for node in found] + [node for pair in pairs for node in pair]
    if not firsts or settings.task == "rec":
        # An expression often names its object by a part or by nothing at all: "red shirt", "the left one".
        whole = [node for node in nodes if node not in chosen and not all(member.phrase for member in node.members)]
        room = max(ALTERNATIVES if firsts else 0, settings.max_objects - len(set(chosen)))
        chosen += sorted(whole, key=lambda node: -node.score * area(node.box) ** 0.5)[:room]
    chosen += [node for node in nodes if node.edited]
    reason = "not what the question asks about" if firsts else f"not among the {settings.max_objects} most salient"
    restricted = bool(question.links and firsts) or (settings.task == "rec" and bool(question.text))
    return Selection(list(dict.fromkeys(chosen)), pairs if restricted else None, reason)


def _take_name(node: Node, mention: Mention, first: bool) -> None:
    """Tag it with the question's word if a detector saw that, unless its own label says more (chair, furniture)."""
    if first and not node.called:
        node.called = mention.phrase
        if mention.head in names_of(node) and not node.edited and not lexicon.is_kind_of(node.label, mention.head):
            node.label = mention.head


def _pairs(
    link: Link, meant: dict[Mention, list[Node]], nodes: list[Node], size: Size, settings: Settings
) -> list[tuple[Node, Node]]:
    if link.subject and link.other:
        return [(a, b) for a in meant[link.subject] for b in meant[link.other][:1] if a is not b]
    known = link.subject or link.other
    if not (known and meant[known] and link.relation):
        return []
    # "What is behind the man?": the nearest objects that lie that way.
    anchor, relation = meant[known][0], link.relation if link.other else OPPOSITE[link.relation]
    that_way = [n for n in nodes if n is not anchor and roughly_holds(relation, n.box, anchor.box, size, settings)]
    nearest = sorted(that_way, key=lambda node: gap(node.box, anchor.box))[: settings.top_k]
    return [(node, anchor) if link.other else (anchor, node) for node in nearest]
