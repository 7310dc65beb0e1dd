"""The SVG back end."""

import base64
import html
import re
from functools import lru_cache

from matplotlib.path import Path
from PIL import Image

from ..scene.geometry import unit
from ..scene.photo import encode
from .layout import Layout
from .lettering import Lettering
from .shapes import Shape, Text, groups

COMMANDS = {int(Path.MOVETO): "M", int(Path.LINETO): "L", int(Path.CURVE3): "Q"}
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def escape(text: str) -> str:
    return html.escape(NOT_XML.sub("\ufffd", text))


def marks(layout: Layout) -> str:
    """The marks alone, for a viewBox with a long side of 640."""
    body = "".join(
        f'<g data-{group.role}="{escape(group.key)}">'
        + "".join(_text(part) if isinstance(part, Text) else _shape(part) for part in group.parts)
        + "</g>"
        for group in groups(layout)
    )
    return f'<g stroke-linecap="round" stroke-linejoin="round">{body}</g>'


def document(layout: Layout, photo: Image.Image) -> str:
    """A file that stands alone. The photo is encoded anew, so none of its metadata comes along."""
    size = layout.graph.size
    width, height = (f"{length / unit(size):.3f}" for length in size)
    data = base64.b64encode(encode(photo, "JPEG", 92)).decode()
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'width="{size[0]}" height="{size[1]}" viewBox="0 0 {width} {height}">'
        f'<image width="{width}" height="{height}" preserveAspectRatio="none" '
        f'xlink:href="data:image/jpeg;base64,{data}"/>{marks(layout)}</svg>'
    )


def path_data(path: Path, digits: int = 2) -> str:
    if path.codes is None:
        return ""
    steps, previous = [], None
    for (x, y), code in zip(path.vertices.round(digits).tolist(), path.codes.tolist(), strict=True):  # type: ignore[union-attr]
        command = COMMANDS.get(code)
        steps.append(f"{' ' if code == previous else command}{x:g} {y:g}" if command else "Z")
        previous = code
    return "".join(steps)


@lru_cache(4096)
def _outlines(lettering: Lettering) -> str:
    return path_data(lettering.path, 3)


def _shape(shape: Shape) -> str:
    dash = f' stroke-dasharray="{shape.dash[0]:.2f} {shape.dash[1]:.2f}"' if shape.dash else ""
    return (
        f'<path d="{path_data(shape.path)}" fill="{shape.fill or "none"}" fill-opacity="{shape.fill_opacity:g}" '
        f'stroke="{shape.stroke or "none"}" stroke-opacity="{shape.stroke_opacity:g}" '
        f'stroke-width="{shape.width:.2f}"{dash}/>'
    )


def _text(text: Text) -> str:
    """Outlines to see, under invisible text to search, copy and read aloud."""
    x, y, size = text.x, text.y, text.size
    return (
        f'<path transform="translate({x:.2f} {y:.2f}) scale({size:.2f})" fill="{text.colour}" '
        f'd="{_outlines(text.lettering)}"/><text x="{x:.2f}" y="{y + size / 3:.2f}" font-size="{size * 0.8:.1f}" '
        f'text-anchor="middle" textLength="{text.lettering.width * size:.1f}" fill-opacity="0">'
        f"{escape(text.lettering.text)}</text>"
    )
