"""The kinds of question. What helps a model with one kind can harm it on another."""

from typing import Literal

from . import query as q

Kind = Literal["relation", "choice", "exists", "count", "which", "detail", "expression", "other"]
PLACES = {"left", "right", "top", "bottom", "middle", "above", "below", "front", "behind"}


def kind_of(query: q.Query) -> Kind:
    match query:
        case q.Point():
            return "expression"
        case q.Count():
            return "count"
        case q.Which():
            return "which"
        case q.Where(_, landmark):
            return "choice" if landmark else "which"
        case q.About():
            return "other"
        case q.Holds(subject, asked) if asked and _needs_the_model(asked):
            return "detail" if isinstance(subject, q.Things) and (subject.which or subject.pick) else "other"
    claims = list(q.walk(query, q.Holds))
    numbers = [things.quantity for one in claims for things in q.members(one.subject)]
    if any(q.walk(query, q.Outnumbers)) or any(isinstance(n, q.Number) and n != q.NONE for n in numbers):
        return "count"
    if isinstance(query, q.Choose):
        return "choice" if all(word in PLACES for word, _ in query.options) else "relation"
    conditions = [part for one in claims for things in q.members(one.subject) for part in things.which]
    placed = any(one.condition for one in claims) or not all(map(_needs_the_model, conditions))
    return "relation" if placed else "exists"


def _needs_the_model(condition: q.Condition | q.Claim) -> bool:
    match condition:
        case q.Not(part):
            return _needs_the_model(part)
        case q.And(parts) | q.Or(parts):
            return any(map(_needs_the_model, parts))
    return isinstance(condition, q.Looks)
