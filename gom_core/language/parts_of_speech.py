"""Whether a word is used as a noun or as a verb."""

from . import lexicon
from . import vocabulary as words
from .vocabulary import Term


def is_noun(word: str) -> bool:
    base = lexicon.singular(word)
    if lexicon.is_thing(base):
        return word not in words.COLOUR_WORDS and lexicon.roles(base)[:1] not in ("a", "r")
    # A word that WordNet lacks is most likely a new thing's name.
    return word.isascii() and word.isalpha() and len(word) > 2 and not (lexicon.roles(word) or lexicon.verb_of(word))


def is_verb(word: str) -> bool:
    verb = lexicon.verb_of(word)
    if verb and word.endswith(("ing", "ed")):
        return word not in words.THINGS_IN_ING if word.endswith("ing") else not is_also_a_thing(word)
    return lexicon.roles(verb or word).startswith("v")


def is_also_a_thing(word: str) -> bool:
    return word.endswith(("ing", "ed")) and lexicon.is_thing(word) and lexicon.roles(word).startswith("n")


def acts_on_something(before: Term | str, word: Term | str, after: Term | str) -> bool:
    """A verb, however much it looks like a thing: "man painting a wall", "zebra crossing the road"."""
    if not (isinstance(before, str) and isinstance(word, str) and word.endswith("ing") and lexicon.verb_of(word)):
        return False
    can_act = before in words.COPULA or _is_alive(words.PRONOUNS.get(before, before))
    return can_act and lexicon.is_thing(word) and after in (words.DEFINITE | words.INDEFINITE) - {"that"}


def completes_a_name(before: str, word: str, sentence: list[Term | str]) -> bool:
    """A thing, however much it looks like a verb, where no verb can stand: "Is the street sign red?" """
    base = lexicon.singular(word)
    if not lexicon.is_thing(base) or word.endswith(("ing", "ed")) or word in ("cut", "set"):
        return False
    rather_an_adjective = "a" in lexicon.roles(base).partition("n")[0]
    if rather_an_adjective or before != lexicon.singular(before):  # "the ground dry", "the people watch"
        return False
    if word != base:
        return "are" in sentence and not _is_alive(before)
    return words.AUXILIARIES.isdisjoint(sentence) or not words.COMMON_VERBS.isdisjoint(sentence)


def _is_alive(noun: str) -> bool:
    return any(lexicon.is_kind_of(lexicon.singular(noun), kind) for kind in ("person", "animal"))
