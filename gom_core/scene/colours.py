"""The everyday name of each pixel's colour, by which "the black remote" is told from the white one."""

import cv2
import numpy as np
from PIL import Image

from .geometry import with_long_side
from .mask import Mask

SIDE = 160
NAMES = ("black", "gray", "white", "brown", "pink", "red", "orange", "yellow", "green", "blue", "purple")
ALSO_CALLED = {"grey": "gray", "silver": "gray", "dark": "black", "gold": "yellow", "golden": "yellow", "tan": "brown"}
# Each hue up to that many degrees.
HUES = ((15, "red"), (42, "orange"), (70, "yellow"), (170, "green"), (260, "blue"), (300, "purple"), (340, "pink"))


def colour_map(image: Image.Image) -> np.ndarray:
    """A small array over the whole image, of indices into NAMES."""
    pixels = np.asarray(image.resize(with_long_side(image.size, SIDE), Image.Resampling.BOX), np.float32) / 255
    hue, saturation, value = cv2.split(cv2.cvtColor(pixels, cv2.COLOR_RGB2HSV))
    rules = [
        (value < 0.25, "black"),
        ((saturation < 0.22) & (value > 0.7), "white"),
        (saturation < 0.22, "gray"),
        ((hue > 10) & (hue < 50) & ((value < 0.65) | (saturation < 0.45)), "brown"),
        (((hue < 15) | (hue > 340)) & (saturation < 0.45) & (value > 0.7), "pink"),
        *((hue < limit, name) for limit, name in HUES),
    ]
    named = np.select([where for where, _ in rules], [NAMES.index(name) for _, name in rules], NAMES.index("red"))
    return named.astype(np.float16)


def is_colour(word: str) -> bool:
    return word in NAMES or word in ALSO_CALLED


def share_of(word: str, colours: np.ndarray, shape: Mask) -> float:
    """How much of the shape has that colour, from 0 to 1."""
    coverage = shape.coverage((colours.shape[1], colours.shape[0]))
    return float(coverage[colours == NAMES.index(ALSO_CALLED.get(word, word))].sum() / coverage.sum())
