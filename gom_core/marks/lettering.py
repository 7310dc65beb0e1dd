"""Text as outlines from the bundled font, so that PNG and SVG look the same on every machine."""

import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from threading import Lock
from typing import Any

import numpy as np
from fontTools.pens.basePen import BasePen
from fontTools.ttLib import TTFont
from matplotlib.path import Path

from ..formats.paths import ASSETS

_FONT_LOCK = Lock()  # fontTools reads glyphs lazily from one file


@dataclass(frozen=True, eq=False)
class Lettering:
    """One line at a font size of 1, centred on the origin, with y downwards."""

    text: str
    path: Path
    width: float


class _Pen(BasePen):
    def __init__(self, glyphs: Any) -> None:
        super().__init__(glyphs)
        self.points: list[tuple[float, float]] = []
        self.codes: list[Any] = []

    def _add(self, code: Any, *points: tuple[float, float]) -> None:
        self.points += points
        self.codes += [code] * len(points)

    def _moveTo(self, point: Any) -> None:
        self._add(Path.MOVETO, point)

    def _lineTo(self, point: Any) -> None:
        self._add(Path.LINETO, point)

    def _qCurveToOne(self, control: Any, point: Any) -> None:
        self._add(Path.CURVE3, control, point)

    def _closePath(self) -> None:
        self._add(Path.CLOSEPOLY, (0, 0))


@cache
def _font() -> tuple[Any, dict[int, str], int]:
    font: Any = TTFont(ASSETS / "fonts" / "DejaVuSansCondensed-Bold.ttf")
    return font.getGlyphSet(), font.getBestCmap(), font["head"].unitsPerEm


@cache
def _glyph(character: str) -> tuple[np.ndarray, list[Any], float]:
    with _FONT_LOCK:
        glyphs, names, em = _font()
        glyph, pen = glyphs[names[ord(character)]], _Pen(glyphs)
        glyph.draw(pen)
    return np.reshape(pen.points, (-1, 2)) / (em, -em), pen.codes, glyph.width / em


def can_draw(text: str) -> bool:
    """Scripts that the font lacks, or that run right to left, cannot be drawn."""
    names = _font()[1]
    composed = unicodedata.normalize("NFC", text)
    return all(ord(c) in names and unicodedata.bidirectional(c) not in ("R", "AL") for c in composed)


@lru_cache(4096)
def letter(text: str) -> Lettering:
    parts, codes, width = [], [], 0.0
    for character in unicodedata.normalize("NFC", text):
        points, glyph_codes, advance = _glyph(character)
        parts.append(points + np.array([width, 0]))
        codes += glyph_codes
        width += advance
    half_x_height = 0.33
    return Lettering(text, Path(np.concatenate(parts) + np.array([-width / 2, half_x_height]), codes or None), width)
