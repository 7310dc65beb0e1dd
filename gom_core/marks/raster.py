"""The PNG back end, on matplotlib's Anti-Grain Geometry renderer."""

import cv2
import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.transforms import Affine2D
from PIL import Image

from ..scene.geometry import unit
from .layout import Layout
from .palette import rgb
from .shapes import Text, groups


def paint(layout: Layout, photo: Image.Image) -> Image.Image:
    """The marks on a copy of the photo, which may be of any size."""
    (width, height), pixel = photo.size, unit(photo.size)
    renderer = RendererAgg(width, height, dpi=72)
    canvas = np.asarray(renderer.buffer_rgba())
    cv2.cvtColor(np.asarray(photo), cv2.COLOR_RGB2RGBA, dst=canvas)
    to_canvas = Affine2D.from_values(pixel, 0, 0, -pixel, 0, height)
    pen = renderer.new_gc()
    pen.set_snap(False)
    pen.set_capstyle("round")
    pen.set_joinstyle("round")
    for group in groups(layout):
        for part in group.parts:
            if isinstance(part, Text):
                size = part.size * pixel
                pen.set_linewidth(0)
                place = Affine2D.from_values(size, 0, 0, -size, part.x * pixel, height - part.y * pixel)
                renderer.draw_path(pen, part.lettering.path, place, rgb(part.colour))
                continue
            pen.set_linewidth(part.width * pixel)
            pen.set_dashes(0, part.dash and [length * pixel for length in part.dash])
            if part.stroke:
                pen.set_foreground((*rgb(part.stroke), part.stroke_opacity), isRGBA=True)
            face = (*rgb(part.fill), part.fill_opacity) if part.fill and part.fill_opacity else None
            renderer.draw_path(pen, part.path, to_canvas, face)
    return Image.fromarray(cv2.cvtColor(canvas, cv2.COLOR_RGBA2RGB))
