"""Exactly what one condition sends to the model."""

import hashlib
import re
from dataclasses import dataclass
from functools import cached_property

from PIL import Image

from ..geometry import Box
from ..graph.evidence import as_text
from ..graph.types import Graph
from ..marks.layout import lay_out
from ..marks.raster import paint
from ..settings import Settings
from .conditions import CONDITIONS


@dataclass(frozen=True)
class Tagged:
    """An object as the model was shown it."""

    id: int
    name: str
    key: str
    label: str
    box: Box


@dataclass(frozen=True, eq=False)
class Prompt:
    condition: str
    picture: Image.Image
    text: str
    tagged: tuple[Tagged, ...]
    edges: int

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.picture.tobytes() + self.text.encode(errors="replace")).hexdigest()[:32]


def prepare(name: str, photo: Image.Image, question: str, graph: Graph | None, settings: Settings) -> Prompt:
    """`photo` has the size that the model gets. `graph` is built with this condition's settings; `raw` needs none."""
    condition = CONDITIONS[name]
    picture, tagged, edges, graph_text = photo, (), 0, ""
    template = settings.template_plain
    if graph is not None:
        graph = graph.unfiltered() if condition.objects == "all" else graph
        layout = lay_out(graph, settings, with_tags=condition.picture != "masks")
        graph, edges = layout.graph, len(layout.graph.edges)
        if condition.picture != "photo":
            picture = paint(layout, photo)
        if condition.has_ids:
            tagged = tuple(Tagged(n.id, n.name(settings.id_style), n.key, n.label, n.box) for n in graph.nodes)  # type: ignore[assignment]
            template = settings.template_visual
        if condition.text or (condition.text is None and settings.prompt_mode == "visual+text"):
            template, graph_text = settings.template_text, as_text(graph, settings)
    values = {
        "question": question if settings.task == "vqa" else f'Find "{question}".',
        "instruction": settings.instruction_vqa if settings.task == "vqa" else settings.instruction_rec,
        "graph": graph_text,
        "ids": ", ".join(item.name for item in tagged),
    }
    # One pass, so that braces in the question stay as they are.
    text = re.sub(r"\{(question|instruction|graph|ids)\}", lambda found: values[found[1]], template)
    return Prompt(name, picture, text.strip(), tagged, edges)
