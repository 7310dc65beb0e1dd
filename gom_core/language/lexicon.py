"""What WordNet 3.0 says about English words, from the compact copy in assets/lexicon."""

import gzip
import json
from functools import cache, lru_cache
from typing import Any

from ..formats.paths import ASSETS

PLURAL_ENDINGS = (("s", ""), ("es", ""), ("ies", "y"), ("men", "man"))
VERB_ENDINGS = (("s", ""), ("es", ""), ("ies", "y"), ("ing", ""), ("ing", "e"), ("ed", ""), ("ed", "e"))
PLURAL_ONLY = {"glasses", "sunglasses", "pants", "shorts", "jeans", "scissors", "trousers", "goggles", "stairs"}
# Detectors' class names, and everyday words, that WordNet lists under another name.
SPELLINGS = {
    "potted plant": "houseplant",
    "tv": "tv set",
    "hot dog": "hotdog",
    "traffic light": "light",
    "stop sign": "sign",
    "mom": "woman",
    "dad": "man",
}

# Where WordNet's tree differs from everyday speech.
EVERYDAY_KINDS = {"bus": "vehicle", "train": "vehicle", "plate": "tableware", "sink": "fixture"}


@cache
def _tables() -> dict[str, Any]:
    tables = json.loads(gzip.decompress((ASSETS / "lexicon" / "lexicon.json.gz").read_bytes()))
    tables["irregular"]["n"]["people"] = "person"
    return tables


def _base(word: str, part: str, endings: tuple[tuple[str, str], ...], known: Any) -> str | None:
    bases = [word.removesuffix(ending) + base for ending, base in endings if word.endswith(ending)]
    return _tables()["irregular"][part].get(word) or next(filter(known, bases), None)


def singular(noun: str) -> str:
    if noun in PLURAL_ONLY or noun.endswith("ss"):
        return noun
    return _base(noun, "n", PLURAL_ENDINGS, lambda base: len(base) > 1 and is_thing(base)) or noun


def verb_of(word: str) -> str | None:
    """The verb of which the word is an inflected form."""
    return _base(word, "v", VERB_ENDINGS, lambda base: "v" in roles(base))


def is_thing(noun: str) -> bool:
    """Whether the noun can name something that shows in a photo."""
    return noun in _tables()["nouns"] or noun in SPELLINGS


def roles(word: str) -> str:
    """Its parts of speech (n, v, a, r), commonest first. Empty for an unknown word."""
    return _tables()["roles"].get(word, "")


@lru_cache(4096)
def _senses(noun: str) -> tuple[int, ...]:
    nouns = _tables()["nouns"]
    forms = (SPELLINGS.get(noun, noun), noun.replace(" ", ""), noun.rsplit(" ", 1)[-1])
    return next((tuple(nouns[singular(form)]) for form in forms if singular(form) in nouns), ())


@lru_cache(4096)
def _ancestors(sense: int) -> frozenset[int]:
    parents = _tables()["parents"][sense]
    return frozenset(parents).union(*map(_ancestors, parents))


def are_synonyms(a: str, b: str) -> bool:
    """Whether the commonest sense of one is a sense of the other. Two rare senses that meet are chance."""
    first, second = _senses(a), _senses(b)
    return bool(first and second) and (first[0] in second or second[0] in first)


def is_kind_of(specific: str, general: str) -> bool:
    """By the two commonest senses of the specific word: a mouse may be a device, but a bus is no (old) car."""
    if (kind := EVERYDAY_KINDS.get(specific)) and (kind == general or is_kind_of(kind, general)):
        return True
    return any(not _ancestors(sense).isdisjoint(_senses(general)) for sense in _senses(specific)[:2])


@lru_cache(16384)
def are_related(a: str, b: str) -> bool:
    """Whether the two nouns could name the same thing."""
    return a == b or are_synonyms(a, b) or is_kind_of(a, b) or is_kind_of(b, a)
