"""From text as people type it to a row of plain words."""

import re
import unicodedata
from collections.abc import Collection

from rapidfuzz import process
from rapidfuzz.distance import OSA

from . import lexicon
from .vocabulary import EVERYDAY_THINGS

# Applied in order, to text in lower case.
SPELT_OUT = (
    (r"[\u2018\u2019`]", "'"),
    (r"\bcan'?t\b|\bcannot\b", "can not"),
    (r"\b(is|are|was|were|do|does|has|have)n'?t\b", r"\1 not"),
    (r"\b(what|where|who|which|there|that|it)'s\b|\b(what|where|who|there|that)s\b", r"\1\2 is"),
    (r"\b(one|side)'s (?=the\b|on\b|\w+e(r|st)\b)", r"\1 is "),
    (r"(?<=\w)'s (?=(to|on|in|at|the|not|above|below|under|next|between|inside|(left|right) of)\b)", " is "),
    (r"'re\b", " are"),
    (r"\bi'd\b", "i would"),
    (r"\bi'm\b", "i am"),
    (r"(?<=\w)'s\b|(?<=s)'(?!\w)", " 's"),
    (r"\b(left|right|top|bottom|upper|front)[- ]most\b", r"\1most"),
    (r"\b(left|right)[- ]?hand\b(?=[- ]\w)", r"\1"),
    (r"\b(top|bottom|upper|lower|far|second|third|left|right|to)-(?=\w)", r"\1 "),
    (r"\b(in|on)(front|top|between)\b", r"\1 \2"),
    (r"(\w+er|more \w+|less \w+|fewer \w+) then\b", r"\1 than"),
    (r"\b(left|right)wards?\b", r"\1"),
    (r"\bshows? up\b", "appear"),
    (r"\bwhatever('s| is)\b", "the thing that is"),
    (r"\bin side\b", "inside"),
    (r"\b(t/f|t or f|true/false)\b", "true or false"),
    (r"\b(y/n|yes/no)\b", "yes or no"),
    (r"\bw\.?r\.?t\b\.?", "relative to"),
    (r"\bbtwn?\b|\bb/w\b", "between"),
    (r"\b(taller|shorter) in height\b|\b(wider|narrower) in width\b", r"\1\2"),
    (r"\bwho or what\b", "what"),
    (r"\bhw\b", "how"),
    (r"\bwhatever (?=the\b)", "the thing "),
    (r"\bther\b", "there"),
    (r"\bw(a|ha|u)ts\b", "what is"),
    (r"\bw(at|ut|ht)\b", "what"),
    (r"\bu\b", "you"),
    (r"\br\b", "are"),
    (r"\bthere are\b(?= \d+ ?\+)", "there are at least"),
    (r"#|\bno\. (?=of\b)", "number "),
    (r"&", " and "),
    (r"/", " or "),
)
# Words that change nothing about what is asked.
PADDING = re.compile(
    r"""\b(
        please | pls | plz | thanks | thank\ you | thx | kindly | actually | really | currently | right\ now | at\ all
        | from\ where\ i\ (am\ )?(looking|stand|standing)
        | for\ me | as\ we\ look\ at\ it
        | in\ total | in\ all$ | altogether | overall | anywhere | somewhere | physically | do\ you\ think
        | would\ you\ say | by\ (any\ )?chance | in\ view | (over\ |in\ )?here | in\ (the|this)\ room
        | in\ (terms\ of\ )?(size|area)(?=\ than|$)
        | (in|within|on)\ (the|this|that)\ (whole\ |entire\ )?(image|photo|photograph|scene|pic|shot)(?!\ 's)
        | in\ (the|this)\ (picture|frame)(?!\ frame|\ 's)
        | in\ this\ (kitchen|bedroom|bathroom|living\ room|office|garden|yard|park|street|shop|classroom)
        | (as\ seen\ |as\ viewed\ |looking\ )?(from|by)\ (my|our|your|the\ (camera|viewer|observer)\ 's|this)
          \ (point\ of\ view|viewpoint|view|perspective|angle)
        | as\ (seen|viewed)\ (from|by)\ the\ (camera|viewer) | as\ (seen|shown)(?=\ in\ th)
        | (looking\ at|based\ on|according\ to|going\ by|judging\ by)\ (the|this)\ (image|photo|picture|scene)
          (\ as\ a\ whole)?
    )\b""",
    re.VERBOSE,
)
# Symbols stay as words of their own, which no rule reads: "cups > 2" must not become "cups 2".
WORD = re.compile(r"'s\b|[^\W_]+(?:-[^\W_]+)*|[<>=+*%!≠≤≥~^|](?=.*\w)(?<![a-z]!)")
SHORTEST_GUESS = 6  # letters; a shorter slip is corrected only towards an everyday word


def split_words(text: str) -> list[str]:
    text = unicodedata.normalize("NFKC", text).lower()
    for pattern, replacement in SPELT_OUT:
        text = re.sub(pattern, replacement, text)
    return WORD.findall(text)


def without_padding(words: list[str]) -> list[str]:
    return PADDING.sub(" ", " ".join(words)).split()


def corrected(word: str, grammar_words: Collection[str]) -> str:
    """The word that is one slip of the finger away, if the typed one is no word and only one is that near."""
    if word in grammar_words or len(word) < 3 or not word.isalpha() or lexicon.is_word(word):
        return word
    everyday = {*grammar_words, *EVERYDAY_THINGS, *map(lexicon.plural, EVERYDAY_THINGS)}
    near = _one_slip_from(word, everyday)
    turned = (word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(1, len(word) - 1))
    if len(word) > 3 and not any(sorted(other) == sorted(word) for other in near):
        near += [other for other in turned if lexicon.roles(other).startswith("n")]  # "bouy" is a buoy, not a boy
    if not near and len(word) >= SHORTEST_GUESS:
        stem = word.removesuffix("s")
        near = [thing + word[len(stem) :] for thing in _one_slip_from(stem, lexicon.things())]
    swapped = [other for other in near if sorted(other) == sorted(word)]
    # In a short word, any other slip is as likely another language's word: "der", "auf".
    likely = swapped or ([other for other in near if other[0] == word[0]] if len(word) > 3 else [])
    if len({lexicon.singular(other) for other in likely}) > 1:
        likely = [other for other in likely if len(other) != len(word)]  # a letter lost or doubled
    return min(likely, key=len) if len({lexicon.singular(other) for other in likely}) == 1 else word


def _one_slip_from(word: str, choices: Collection[str]) -> list[str]:
    return [
        match for match, *_ in process.extract(word, list(choices), scorer=OSA.distance, score_cutoff=1, limit=None)
    ]
