"""Whether a word of the question names an object: by WordNet first, then by word similarity."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from ..language import lexicon
from ..language.chunks import Mention
from ..settings import Settings
from .types import Node

Vectors = Mapping[str, np.ndarray]


def names_of(node: Node) -> list[str]:
    """Each detector's name for it, unless the user has given it another."""
    detected = list(dict.fromkeys(member.label for member in node.members))
    return detected if node.label in detected else [node.label]


@lru_cache(16384)
def lexical_match(word: str, label: str, hypernyms: bool) -> str | None:
    label = lexicon.singular(label.lower())
    if lexicon.singular(word) == label:
        return "the same word"
    if lexicon.are_synonyms(word, label):
        return f"a synonym of {label}"
    if hypernyms and lexicon.is_kind_of(label, word):
        return f"{label} is a kind of {word}"
    if hypernyms and lexicon.is_kind_of(word, label):
        return f"{word} is a kind of {label}"
    return None


def similarity(a: str, b: str, vectors: Vectors) -> float:
    """0 where a word has no vector, as with a label that the user typed."""
    return float(vectors[a].astype(np.float32) @ vectors[b]) if a in vectors and b in vectors else 0.0


def match(mention: Mention, node: Node, vectors: Vectors, settings: Settings) -> str | None:
    """How the mention names the node, in words for the inspector. None if it does not."""
    for label in names_of(node):
        if how := lexical_match(mention.head, label, settings.hypernyms):
            return f"'{mention.head}': {how}"
    cosine, label = max((similarity(mention.head, label, vectors), label) for label in names_of(node))
    if cosine > settings.word_similarity:
        return f"'{mention.head}': similar to {label}, {cosine:.2f} above {settings.word_similarity:.2f}"
    return None
