"""Nouns in messages."""

from .lexicon import MASS_NOUNS, PLURAL_ONLY, plural


def counted(number: int, noun: str) -> str:
    return f"{number} {noun if number == 1 else plural(noun)}"


def with_article(noun: str) -> str:
    if noun.rpartition(" ")[2] in PLURAL_ONLY | MASS_NOUNS:
        return f"any {noun}"
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"
