"""Boxes are (x0, y0, x1, y1) and points (x, y), in pixels of the upright original photo."""

from collections.abc import Sequence
from math import hypot

Box = tuple[float, float, float, float]
Point = tuple[float, float]
Size = tuple[int, int]  # width, height

# Distances in settings and in the layout hold for a photo with this long side, and scale with the photo.
REFERENCE_SIDE = 640


def unit(size: Size) -> float:
    return max(size) / REFERENCE_SIDE


def with_long_side(size: Size, side: int) -> Size:
    scale = side / max(size)
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def centre(box: Box) -> Point:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def area(box: Box) -> float:
    return max(0.0, box[2] - box[0]) * max(0.0, box[3] - box[1])


def intersection(a: Box, b: Box) -> float:
    return area((max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])))


def iou(a: Box, b: Box) -> float:
    shared = intersection(a, b)
    return shared and shared / (area(a) + area(b) - shared)


def containment(a: Box, b: Box) -> float:
    """The share of the smaller box that lies inside the other."""
    shared = intersection(a, b)
    return shared and shared / min(area(a), area(b))


def gap(a: Box, b: Box) -> float:
    """Distance between the nearest edges; 0 for boxes that meet."""
    return hypot(max(0, a[0] - b[2], b[0] - a[2]), max(0, a[1] - b[3], b[1] - a[3]))


def around(boxes: Sequence[Box]) -> Box:
    x0, y0, x1, y1 = zip(*boxes, strict=True)
    return min(x0), min(y0), max(x1), max(y1)


def scaled(box: Box, x: float, y: float) -> Box:
    return box[0] * x, box[1] * y, box[2] * x, box[3] * y


def clipped(box: Box, size: Size) -> Box:
    x0, y0, x1, y1 = (min(max(float(value), 0.0), float(limit)) for value, limit in zip(box, size * 2, strict=True))
    return x0, y0, x1, y1


def from_xywh(x: float, y: float, width: float, height: float) -> Box:
    return x, y, x + width, y + height
