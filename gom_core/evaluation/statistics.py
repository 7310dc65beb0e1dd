"""Accuracies and paired differences, in percent, with 95% intervals. The unit is the question."""

from collections.abc import Collection
from math import sqrt
from statistics import fmean, stdev
from typing import Any

Z = 1.96
Scores = dict[str, float]  # by question id


def accuracy(scores: Collection[float]) -> dict[str, Any]:
    """With Wilson's interval, which is on the safe side for scores between 0 and 1."""
    count = len(scores)
    if not count:
        return {"accuracy": None, "interval": None, "count": 0}
    mean = fmean(scores)
    middle, reach = mean + Z**2 / (2 * count), Z * sqrt(mean * (1 - mean) / count + Z**2 / (4 * count**2))
    interval = [round(100 * (middle + sign * reach) / (1 + Z**2 / count), 2) for sign in (-1, 1)]
    return {"accuracy": round(100 * mean, 2), "interval": interval, "count": count}


def paired(baseline: Scores, other: Scores) -> dict[str, Any] | None:
    """`other` less `baseline` on the questions that both have, with a normal interval."""
    changes = {key: other[key] - baseline[key] for key in other if key in baseline}
    if not changes:
        return None
    mean = fmean(changes.values())
    reach = Z * stdev(changes.values()) / sqrt(len(changes)) if len(changes) > 1 else 1.0
    return {
        "difference": round(100 * mean, 2),
        "interval": [round(100 * max(-1, mean - reach), 2), round(100 * min(1, mean + reach), 2)],
        "count": len(changes),
        "helped": [key for key, change in changes.items() if change > 1e-9],
        "hurt": [key for key, change in changes.items() if change < -1e-9],
    }
