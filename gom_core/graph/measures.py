"""Ordering objects by size, place and distance.

Most measures can be taken in several ways: a thing is further left by its middle, or by either edge. An order is
clear only where no way contradicts it.
"""

from dataclasses import dataclass
from math import hypot, log

import numpy as np

from ..language.query import Measure
from ..scene.geometry import Size, area, unit
from ..settings import Settings
from .relations import Pair, position
from .types import Node

LEAST_PIXELS = 6  # at a long side of 640
LEAST_RATIO = log(1.06)
NO_DIFFERENCE = 0.1  # of the least difference


@dataclass(frozen=True)
class Reading:
    """One object's measure, taken in each way. The first is the usual one."""

    values: tuple[float, ...]
    least: float  # the smallest difference that counts
    said: str


def read(measure: Measure, node: Node, anchor: Node | None, size: Size, settings: Settings) -> Reading:
    x0, y0, x1, y1 = (value / unit(size) for value in node.box)
    x, y = (value / unit(size) for value in position(node, size, settings))
    if measure == "x":
        return Reading((x, x0, x1), LEAST_PIXELS, f"{x:.0f} px from the left")
    if measure == "elevation":
        return Reading((-y, -y0, -y1), LEAST_PIXELS, f"{y:.0f} px from the top")
    if measure in ("height", "width"):
        length = y1 - y0 if measure == "height" else x1 - x0
        return Reading((log(length),), LEAST_RATIO, f"{length:.0f} px")
    if measure == "size":
        shares = [area(node.box) / (size[0] * size[1])]
        if node.mask and settings.geometry == "mask":
            shares.append(int(node.mask.crop.sum()) / (node.mask.frame[0] * node.mask.frame[1]))
        return Reading(tuple(map(log, shares)), 2 * LEAST_RATIO, f"{shares[0]:.1%} of the picture")
    if measure == "distance" and anchor:
        pair = Pair(node, anchor, size, settings)
        return Reading((pair.box_gap, hypot(*pair.offset)), LEAST_PIXELS, f"{pair.box_gap:.0f} px apart")
    if measure == "nearness":
        nearness = node.depth[1] if node.depth else 0
        return Reading((nearness,), settings.depth_margin or 1e-6, f"nearness {nearness:.2f}")
    offset = hypot(x - size[0] / unit(size) / 2, (y - size[1] / unit(size) / 2) / 2)  # the middle is mostly sideways
    return Reading((offset,), LEAST_PIXELS, f"{offset:.0f} px from the middle")


def differences(first: Reading, second: Reading) -> list[float]:
    """First less second, in units of the smallest difference that counts."""
    return [round((a - b) / first.least, 4) for a, b in zip(first.values, second.values, strict=False)]


def clearly_more(leads: list[float]) -> bool | None:
    if all(abs(lead) <= NO_DIFFERENCE for lead in leads):
        return False
    more, less = max(leads) > 1, min(leads) < -1
    return more if more != less else None


def could_rank(readings: list[Reading], sign: int, rank: int) -> list[int]:
    """The indices of those that could be at that rank, counted from 1: no clear order rules it out."""
    ways = min(len(reading.values) for reading in readings)
    values = sign * np.array([reading.values[:ways] for reading in readings]) / readings[0].least
    leads = (values[:, None] - values).round(4)
    beats = (leads.max(2) > 1) & (leads.min(2) >= -1)
    return np.flatnonzero((beats.sum(0) < rank) & (rank <= len(readings) - beats.sum(1))).tolist()
