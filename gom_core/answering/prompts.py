"""Exactly what one condition sends to the model."""

import hashlib
import json
import re
from dataclasses import dataclass
from functools import cached_property

from PIL import Image

from ..graph.evidence import as_text
from ..graph.types import Graph
from ..marks.layout import lay_out, mask_fill
from ..marks.raster import paint
from ..scene.geometry import Box
from ..settings import Settings
from .conditions import CONDITIONS, Condition

PLACEHOLDER = re.compile(r"\{(question|instruction|graph|ids)\}")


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
    signature: str

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.picture.tobytes() + self.text.encode(errors="replace")).hexdigest()[:32]


def prepare(name: str, photo: Image.Image, question: str, graph: Graph | None, settings: Settings) -> Prompt:
    """`photo` has the size that the model gets. `graph` is built with this condition's settings; `raw` needs none."""
    condition, mark = CONDITIONS[name], signature(name, question, graph, settings)
    shown = _shown(condition, graph)
    if shown is None:
        return Prompt(name, photo, _text(condition, question, None, settings), (), 0, mark)
    layout = lay_out(shown, settings, with_tags=condition.picture != "masks")
    nodes, style = layout.graph.nodes if condition.has_ids else [], shown.id_style(settings)
    return Prompt(
        condition=name,
        picture=photo if condition.picture == "photo" else paint(layout, photo),
        text=_text(condition, question, layout.graph, settings),
        tagged=tuple(Tagged(node.id, node.name(style), node.key, node.label, node.box) for node in nodes),
        edges=len(layout.graph.edges),
        signature=mark,
    )


def signature(name: str, question: str, graph: Graph | None, settings: Settings) -> str:
    """Changes whenever the prompt would, and costs no drawing."""
    condition = CONDITIONS[name]
    shown = _shown(condition, graph)
    content: list[object] = [_text(condition, question, shown, settings)]
    if shown and condition.picture != "photo":
        content += [(n.key, n.label, [round(v, 1) for v in n.box], n.mask is None, n.tag_at) for n in shown.nodes]
        content += [(edge.key, edge.modifier, settings.relation_labels) for edge in shown.edges]
        content += [shown.id_style(settings), settings.mark_size, mask_fill(shown, settings)]
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:32]


def _shown(condition: Condition, graph: Graph | None) -> Graph | None:
    if graph is None or condition.objects == "none":
        return None
    return graph.unfiltered() if condition.objects == "all" else graph


def _text(condition: Condition, question: str, graph: Graph | None, settings: Settings) -> str:
    as_text_too = condition.text or (condition.text is None and settings.prompt_mode == "visual+text")
    template = settings.template_visual if condition.has_ids else settings.template_plain
    values = {
        "question": question if settings.task == "vqa" else f'Find "{question}".',
        "instruction": settings.instruction_vqa if settings.task == "vqa" else settings.instruction_rec,
        "graph": as_text(graph, settings) if graph and as_text_too else "",
        "ids": ", ".join(n.name(graph.id_style(settings)) for n in graph.nodes) if graph and condition.has_ids else "",
    }
    # One pass, so that braces in the question stay as they are.
    return PLACEHOLDER.sub(
        lambda found: values[found[1]], settings.template_text if values["graph"] else template
    ).strip()
