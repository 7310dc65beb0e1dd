"""A small parser for a weighted grammar. It finds the cheapest readings that use every word.

A rule's pattern is a row of items:

    THING       another symbol; its value goes to the rule's action
    is|are      one of these words, which is dropped; `_` joins the words of a phrase
    =more|less  the same, and the word goes to the action
    item?       optional; the action gets None for one that is missing
    !of         no word, but the next one must not be this
    @           no word: the action gets the text that the whole rule covers

An action that returns None refuses the reading. A pattern may not start with its own symbol.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

KEPT = 3  # readings of one symbol over one stretch of words
_TEXT = object()


class Reading(NamedTuple):
    end: int
    cost: float
    value: Any


Reader = Callable[[Sequence[str], int], Iterable[Reading]]


@dataclass(frozen=True)
class _Item:
    symbol: str | None
    phrases: tuple[tuple[str, ...], ...]
    kept: bool
    optional: bool
    forbidden: bool = False

    @classmethod
    def of(cls, text: str) -> "_Item":
        bare = text.strip("=?!")
        if bare.isupper() or bare == "@":
            return cls(bare, (), True, text.endswith("?"))
        phrases = tuple(tuple(phrase.split("_")) for phrase in bare.split("|"))
        return cls(None, phrases, text.startswith("="), text.endswith("?"), text.startswith("!"))


@dataclass(frozen=True)
class _Rule:
    items: tuple[_Item, ...]
    action: Callable[..., Any]
    cost: float


def _itself(value: Any) -> Any:
    return value


class Grammar:
    def __init__(self) -> None:
        self.rules: dict[str, list[_Rule]] = defaultdict(list)
        self.readers: dict[str, Reader] = {}

    def rule(self, symbol: str, pattern: str, action: Callable[..., Any] = _itself, cost: float = 0) -> None:
        self.rules[symbol].append(_Rule(tuple(map(_Item.of, pattern.split())), action, cost))

    def table(self, symbol: str, meanings: Mapping[str, Any]) -> None:
        """Patterns with no symbols that give a value, each with its meaning."""
        for pattern, meaning in meanings.items():
            self.rule(symbol, pattern, lambda *_, meaning=meaning: meaning)

    def words(self, symbol: str, *patterns: str) -> None:
        """Patterns that only have to be there."""
        self.table(symbol, dict.fromkeys(patterns, True))

    def vocabulary(self) -> set[str]:
        items = (item for rules in self.rules.values() for rule in rules for item in rule.items)
        return {word for item in items for phrase in item.phrases for word in phrase}


class Parser:
    """For one row of words."""

    def __init__(self, grammar: Grammar, words: Sequence[str]) -> None:
        self._grammar, self._words = grammar, tuple(words)
        self._known: dict[tuple[str, int], list[Reading]] = {}

    def whole(self, symbol: str) -> list[Reading]:
        """The readings of all the words, cheapest first."""
        return [reading for reading in self.at(symbol, 0) if reading.end == len(self._words)]

    def at(self, symbol: str, start: int) -> list[Reading]:
        if (symbol, start) not in self._known:
            self._known[symbol, start] = _cheapest(self._all(symbol, start))
        return self._known[symbol, start]

    def _all(self, symbol: str, start: int) -> Iterable[Reading]:
        if symbol in self._grammar.readers:
            yield from self._grammar.readers[symbol](self._words, start)
            return
        if symbol not in self._grammar.rules:
            raise KeyError(f"The grammar has no symbol {symbol}.")
        for rule in self._grammar.rules[symbol]:
            for end, cost, parts in self._matches(rule, start):
                values = (" ".join(self._words[start:end]) if part is _TEXT else part for part in parts)
                if (value := rule.action(*values)) is not None:
                    yield Reading(end, cost, value)

    def _matches(self, rule: _Rule, start: int) -> list[tuple[int, float, tuple[Any, ...]]]:
        partial: list[tuple[int, float, tuple[Any, ...]]] = [(start, rule.cost, ())]
        for item in rule.items:
            partial = [
                (step.end, cost + step.cost, (*parts, step.value) if item.kept else parts)
                for position, cost, parts in partial
                for step in self._steps(item, position)
            ]
            if not partial:
                break
        return partial

    def _steps(self, item: _Item, start: int) -> list[Reading]:
        if item.symbol == "@":
            return [Reading(start, 0, _TEXT)]
        if item.symbol:
            steps = self.at(item.symbol, start)
        else:
            present = (phrase for phrase in item.phrases if self._words[start : start + len(phrase)] == phrase)
            steps = [Reading(start + len(phrase), 0, " ".join(phrase)) for phrase in present]
        if item.forbidden:
            return [] if steps else [Reading(start, 0, None)]
        return [*steps, Reading(start, 0, None)] if item.optional else steps


def _cheapest(readings: Iterable[Reading]) -> list[Reading]:
    by_end: dict[int, list[Reading]] = defaultdict(list)
    for reading in sorted(readings, key=lambda reading: reading.cost):
        kept = by_end[reading.end]
        if len(kept) < KEPT and all(reading.value != other.value for other in kept):
            kept.append(reading)
    return [reading for kept in by_end.values() for reading in kept]
