"""Which words can name a thing, describe one, or say what it does."""

from collections.abc import Iterator, Sequence

from . import lexicon
from . import vocabulary as words
from .parser import Reading
from .query import Name

LONGEST_NAME = 5  # words
RATHER_ANOTHER_PART_OF_SPEECH = 1.0
UNKNOWN_WORD = 2.0


def read_name(row: Sequence[str], start: int) -> Iterator[Reading]:
    """Attributes and a noun, such as "old silver cars". The value is the Name, and whether it is plural."""
    for end in range(start + 1, min(len(row), start + LONGEST_NAME) + 1):
        run = row[start:end]
        if len(run) > 1 and not _can_qualify(run[:-1], run[-1]):
            return
        if (cost := _cost_as_noun(run, row[start - 1] if start else "")) is not None:
            yield Reading(end, cost, _named(run))


def _named(run: Sequence[str]) -> tuple[Name, bool]:
    length = 2 if _ends_in_compound(run) else 1
    said = " ".join(run[-length:])
    head = lexicon.singular(said)
    known = lexicon.is_thing(head) and all(map(lexicon.is_word, run[:-length]))
    return Name(" ".join([*run[:-length], head]), head, known), head != said or head in lexicon.PLURAL_ONLY


def _ends_in_compound(run: Sequence[str]) -> bool:
    """ "Teddy bear" is one noun. "Old man" is in WordNet too, but is mostly a man who is old."""
    if len(run) < 2:
        return False
    compound = lexicon.singular(" ".join(run[-2:]))
    described = lexicon.roles(run[-2]).startswith("a") or run[-2] in words.COLOUR_WORDS or run[-1] == "person"
    return compound in lexicon.SPELLINGS or (lexicon.is_thing(compound) and not described)


def _cost_as_noun(run: Sequence[str], before: str) -> float | None:
    word, base = run[-1], lexicon.singular(run[-1])
    if word == "can":
        return 0 if run[1:] or before in ("the", "a") else None
    if " ".join(run[-2:]) in lexicon.SPELLINGS:
        return 0
    if word in words.FUNCTION_WORDS or not word.replace("-", "").isalpha():
        return None
    if _ends_in_compound(run) and not (word.endswith("ing") and lexicon.is_alive(run[-2])):
        return 0
    if word.endswith("ing") and len(run) > 1 and lexicon.is_alive(run[-2]):  # "woman painting"
        return None
    if word in words.PLACE_WORDS or base in words.NOT_THINGS:
        return None
    if not lexicon.is_thing(base):
        could_be_a_label = lexicon.roles(base).startswith("n") or (
            word.isascii() and len(word) > 2 and not lexicon.is_word(word)
        )
        return UNKNOWN_WORD if could_be_a_label and not is_participle(word) else None
    if is_participle(word) and base not in words.THINGS_IN_ING:
        return None
    if word in words.COLOUR_WORDS and word != "orange":
        return None
    everyday = base in words.EVERYDAY_THINGS and base not in ("orange", "light", "stand")
    could_describe = len(run) > 1 and "a" in lexicon.roles(word)  # "Is the flag behind the van square?"
    return (
        0
        if everyday or (lexicon.roles(base)[:1] in ("n", "") and not could_describe)
        else RATHER_ANOTHER_PART_OF_SPEECH
    )


def _can_qualify(before: Sequence[str], following: str) -> bool:
    """Whether the last of `before` can stand in a name, ahead of `following`."""
    word = before[-1]
    if word in words.FUNCTION_WORDS or word.isdigit():
        return False
    compound = lexicon.is_thing(lexicon.singular(f"{word} {following}"))
    if word in words.PLACE_WORDS:
        return compound or word in ("side", "corner")
    if is_participle(word) and not compound and word not in words.THINGS_IN_ING:
        return not any(map(_is_rather_a_noun, before[:-1]))  # "parked car", but not "man holding cup"
    rather_a_verb = lexicon.roles(word).startswith("v") and word not in words.EVERYDAY_THINGS
    if (
        rather_a_verb
        and not compound
        and before[:-1]
        and _is_rather_a_noun(before[-2])
        and not _ends_in_compound(before)
    ):
        return False
    plural = lexicon.singular(word) != word
    return compound or not (plural or lexicon.roles(word) in ("v", "r") or (lexicon.verb_of(word) and word[-1] == "s"))


def _is_rather_a_noun(word: str) -> bool:
    return lexicon.is_thing(word) and word not in words.COLOUR_WORDS and not lexicon.roles(word).startswith("a")


def is_participle(word: str) -> bool:
    if word in words.EVERYDAY_THINGS or not lexicon.verb_of(word) or word.endswith("s"):
        return False
    return word.endswith(("ing", "ed")) or not lexicon.is_thing(word)


def read_quality(row: Sequence[str], start: int) -> Iterator[Reading]:
    """One word for how a thing looks: "red", "asleep", "glass"."""
    for word in row[start : start + 1]:
        if word in words.FUNCTION_WORDS or word in words.PLACE_WORDS:
            return
        if "a" in lexicon.roles(word) or is_participle(word) or ("-" in word and lexicon.is_word(word)):
            yield Reading(start + 1, 0, word)
        elif lexicon.is_word(word) and lexicon.singular(word) == word:
            yield Reading(start + 1, RATHER_ANOTHER_PART_OF_SPEECH + 1, word)


def read_participle(row: Sequence[str], start: int) -> Iterator[Reading]:
    for word in row[start : start + 1]:
        if word == "facing" or (is_participle(word) and word not in words.FUNCTION_WORDS):
            yield Reading(start + 1, 0, word)
        elif word.endswith("ing") and lexicon.verb_of(word) and start and lexicon.is_alive(row[start - 1]):
            yield Reading(start + 1, 0, word)  # "a woman painting a fence"


def read_verb(row: Sequence[str], start: int) -> Iterator[Reading]:
    """A verb in the present: "wear", "holds"."""
    for word in row[start : start + 1]:
        roles = lexicon.roles(lexicon.verb_of(word) or word)
        if "v" in roles and word not in words.FUNCTION_WORDS | words.PLACE_WORDS and not is_participle(word):
            yield Reading(start + 1, 0 if roles.startswith("v") else RATHER_ANOTHER_PART_OF_SPEECH, word)


def read_number(row: Sequence[str], start: int) -> Iterator[Reading]:
    for word in row[start : start + 1]:
        if word in words.NUMBERS or (word.isascii() and word.isdigit()):
            yield Reading(start + 1, 0, words.NUMBERS[word] if word in words.NUMBERS else int(word))


def names_in(row: Sequence[str]) -> list[Name]:
    """The things that a sentence names, where it cannot be read as a whole."""
    found, start = [], 0
    while start < len(row):
        determined = start > 0 and row[start - 1] in ("the", "a", "an", "this", "that", "his", "her", "'s")
        readings = [r for r in read_name(row, start) if r.value[0].known and (determined or not r.cost)]
        if is_participle(row[start]) and not determined:
            readings = []
        best = min(readings, key=lambda reading: (reading.cost, -reading.end), default=None)
        found += [best.value[0]] if best else []
        start = best.end if best else start + 1
    return found
