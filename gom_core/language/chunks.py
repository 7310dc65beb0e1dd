"""Splitting English text into noun phrases, spatial terms and other words."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import groupby, pairwise

from . import lexicon
from . import vocabulary as words
from .parts_of_speech import acts_on_something, completes_a_name, is_also_a_thing, is_noun, is_verb
from .vocabulary import Term


@dataclass(frozen=True, eq=False)
class Mention:
    """A noun phrase: `phrase` is "silver car" and `head` is "car", both singular."""

    phrase: str
    head: str
    plural: bool = False
    definite: bool = True


Chunk = Mention | Term | str


def split(text: str) -> list[Chunk]:
    chunks: list[Chunk] = []
    tokens = _tokens(text)
    content = [_is_content(token) for token in tokens]
    for index in range(len(tokens) - 1):  # "side table", "front door"
        if (
            tokens[index] in ("side", "corner", "front", "back")
            and content[index + 1]
            and is_noun(str(tokens[index + 1]))
        ):
            content[index] = not (index and isinstance(tokens[index - 1], Term))
    for index, (before, token) in enumerate(pairwise(tokens), 1):  # "the can", "trash can"
        if token == "can" and (before in ("the", "a") or lexicon.is_thing(f"{before} can")):
            content[index] = True
    for index in range(1, len(tokens) - 1):
        if acts_on_something(*tokens[index - 1 : index + 2]):
            content[index] = False
    for is_content, group in groupby(zip(content, tokens, strict=True), lambda pair: pair[0]):
        run = [token for _, token in group]
        if is_content:
            chunks += _noun_phrases([str(word) for word in run], chunks[-1] if chunks else "", tokens)
        else:
            chunks += [Mention(noun, noun) if (noun := words.PRONOUNS.get(str(w))) else w for w in run]
    return chunks


def _tokens(text: str) -> list[Term | str]:
    plain = re.findall(r"[^\W\d_]+(?:-[^\W\d_]+)*|[,;?.]", unicodedata.normalize("NFKC", text).lower())
    tokens: list[Term | str] = []
    for word in plain:
        last = tokens[-1] if tokens else ""
        pair = f"{last.word if isinstance(last, Term) else last} {word}"
        if pair in words.TERMS:
            tokens[-1] = words.TERMS[pair]
        elif word == "hand" and last in (words.TERMS["left"], words.TERMS["right"]):
            continue
        elif word == "camera" and not {"at", "from", "facing", "to"}.isdisjoint(map(str, tokens[-2:])):
            tokens.append("viewer")
        elif word == "top" and isinstance(last, str) and lexicon.is_thing(pair):
            tokens.append(word)
        else:
            tokens.append(words.TERMS.get(word, word))
    # "right behind" and "right next to" say how exactly, not which side.
    return [
        token
        for token, following in zip(tokens, [*tokens[1:], ""], strict=False)
        if not (token == words.TERMS["right"] and isinstance(following, Term) and not following.side)
    ]


def _is_content(token: Term | str) -> bool:
    return isinstance(token, str) and token[0].isalpha() and token not in words.FUNCTION_WORDS | words.PRONOUNS.keys()


def _noun_phrases(run: list[str], before: Chunk, sentence: list[Term | str]) -> list[Chunk]:
    """A run of content words holds noun phrases, with verbs between them: "happy woman holding beer"."""
    determined = before in words.DEFINITE | words.INDEFINITE and before != "that"
    for index, word in enumerate(run):
        if index and lexicon.is_thing(lexicon.singular(f"{run[index - 1]} {word}")):
            continue
        if is_also_a_thing(word) and run[index + 1 :] and lexicon.is_thing(lexicon.singular(" ".join(run[index:][:2]))):
            continue  # "plastic cutting board"
        if index and completes_a_name(run[index - 1], word, sentence):
            continue
        after_noun = any(map(is_noun, run[:index]))
        opens_a_phrase = not index and (determined or (len(run) > 1 and word.endswith("ed")))
        if is_verb(word) and word not in words.FUNCTION_WORDS and (after_noun or not index) and not opens_a_phrase:
            return [
                *_noun_phrases(run[:index], before, sentence),
                word,
                *_noun_phrases(run[index + 1 :], word, sentence),
            ]
    nouns = [index for index, word in enumerate(run) if is_noun(word)]
    if not nouns and determined:  # "the orange", "a light"
        things = [index for index, word in enumerate(run) if lexicon.is_thing(word)]
        nouns = [index for index in things if run[index] == "orange" or run[index] not in words.COLOUR_WORDS][:1]
    if not nouns:
        return list(run)
    last = nouns[-1]
    if last + 1 < len(run) and lexicon.is_thing(lexicon.singular(" ".join(run[last : last + 2]))):
        last += 1
    compound = lexicon.singular(" ".join(run[last - 1 : last + 1])) if last else ""
    described = lexicon.roles(run[last - 1]).startswith("a") or run[last - 1] in words.COLOUR_WORDS  # "old man"
    is_compound = compound in lexicon.SPELLINGS or (lexicon.is_thing(compound) and not described)
    head = compound if is_compound else lexicon.singular(run[last])
    phrase = " ".join([*run[: last - is_compound][-3:], head])
    definite = before in words.DEFINITE or isinstance(before, Term) or not before
    return [Mention(phrase, head, not head.endswith(run[last]), definite), *run[last + 1 :]]
