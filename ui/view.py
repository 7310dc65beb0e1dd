"""A workspace as the JSON that the page draws."""

import hashlib
import json
from dataclasses import asdict, replace
from typing import Any

from gom_core.answering.answer import Answer
from gom_core.answering.conditions import CONDITIONS
from gom_core.cases.case import Case
from gom_core.graph.relations import Pair, depth_quartiles
from gom_core.graph.types import Edge, Graph, Node
from gom_core.language.relations import AXIS
from gom_core.marks import svg
from gom_core.marks.overlay import Overlay
from gom_core.perception.stages import is_ready
from gom_core.scene.geometry import unit

from .workspace import Workspace

MOST_GHOSTS = 60
Json = dict[str, Any]


def view(workspace: Workspace, known_drawing: str | None = None) -> Json:
    """The drawing is left out if the page has it already."""
    with workspace.lock:
        case = workspace.case
        doing = [text for stop, text in list(workspace.doing.items()) if text and not stop.is_set()]
        shown: Json = {
            "token": workspace.token,
            "settings": (case or workspace).settings.model_dump(),
            "conditions": (case or workspace).conditions,
            "mlms": workspace.mlms,
            "doing": doing[-1] if doing else None,
            "asking": workspace.asking is not None and not workspace.asking.is_set(),
            "error": workspace.error,
            "case": None,
        }
        if case is None:
            return shown
        graph, drawing = _drawn(workspace, case)
        reviewing = workspace.reviewing
        shown["case"] = {
            "photo": {"name": case.photo.name, "digest": case.photo.digest, "size": case.photo.size},
            "unit": unit(case.photo.size),
            "question": case.question,
            "notes": case.notes,
            "origin": workspace.origin,
            "reviewing": reviewing
            and {"run": reviewing.run, "id": reviewing.id, "query": reviewing.query.model_dump()},
            "edits": len(case.edits),
            "canUndo": bool(workspace.undo),
            "canRedo": bool(workspace.redo),
            "answers": [_answer(answer, case.is_stale(answer, graph)) for answer in case.answers],
            "earlier": [_answer(answer, True) for answer in case.earlier_answers],
        }
        return shown if drawing["id"] == known_drawing else shown | {"drawing": drawing}


def _drawn(workspace: Workspace, case: Case) -> tuple[Graph, Json]:
    made_from = case.scene, case.question, case.settings, case.edits
    if not workspace.drawn or workspace.drawn[0] != made_from:
        graph = case.graph()
        overlay = Overlay.of(case.photo, graph, case.settings)
        workspace.drawn = made_from, (graph, _drawing(case, graph, overlay))
    return workspace.drawn[1]


def _drawing(case: Case, whole: Graph, overlay: Overlay) -> Json:
    graph, colours = overlay.graph, overlay.layout.colours
    drawn, style = {node.key for node in graph.nodes}, graph.id_style(case.settings)
    ghost_edges = [edge for edge in graph.dropped_edges if edge.pair <= drawn]
    # An edge that only says a drawn one backwards is the least interesting ghost.
    said = {(edge.pair, AXIS[edge.relation]) for edge in graph.edges}
    ghost_edges.sort(key=lambda edge: (edge.pair, AXIS[edge.relation]) in said)
    spoken_of = {key for step in graph.verdict.steps for key in step.keys}
    ghosts = sorted(graph.dropped_nodes, key=lambda node: not (node.doubtful or node.key in spoken_of))
    drawing = {
        "detected": case.scene.detected,
        "ready": is_ready(case.job(), whole),
        "marks": svg.marks(overlay.layout),
        "objects": [_object(node, case, style, colours[node.label]) for node in graph.nodes],
        "edges": [_edge(edge, style) for edge in graph.edges],
        "ghosts": [_object(node, case, style, colours[node.label]) for node in ghosts[:MOST_GHOSTS]],
        "ghostEdges": [_edge(edge, style) for edge in ghost_edges[:MOST_GHOSTS]],
        "dropped": len(graph.dropped_nodes) + len(ghost_edges),
        "evidence": asdict(overlay.evidence),
        "notes": overlay.notes if case.scene.detected else [],
        "complete": [case.scene.depth is not None, all(node.mask_key in case.scene.masks for node in whole.detected)],
    }
    # By content: masks made in the background must not redraw the page under the visitor's pointer.
    return drawing | {"id": hashlib.sha256(json.dumps(drawing).encode()).hexdigest()[:16]}


def _object(node: Node, case: Case, id_style: str, colour: str) -> Json:
    lack = "none was found" if node.mask_key in case.scene.masks else "not made yet"
    return {
        "key": node.key,
        "keys": [member.key for member in node.members],
        "name": node.label if node.dropped else node.name(id_style),
        "label": node.label,
        "colour": colour,
        "box": node.box,
        "score": node.score,
        "detections": [
            {"detector": m.detector, "label": m.phrase or m.label, "score": m.score, "confidence": m.confidence}
            for m in node.members
        ],
        "mask": None if node.dropped else "outlined" if node.mask else f"{lack}, so the box stands in",
        "match": node.match,
        "dropped": node.dropped,
        "doubtful": node.doubtful and node.dropped is not None,
        "edited": node.edited,
    }


def _edge(edge: Edge, id_style: str) -> Json:
    return {
        "key": edge.key,
        "head": edge.head.key,
        "tail": edge.tail.key,
        "relation": edge.relation,
        "wording": edge.wording,
        "triplet": edge.triplet(id_style),
        "dropped": edge.dropped,
        "edited": edge.edited,
    }


def _answer(answer: Answer, stale: bool) -> Json:
    text, parts, position = answer.text, [], 0
    for reference in answer.references if text == answer.text else ():
        key = reference.target and reference.target.key
        parts += [
            {"text": text[position : reference.start]},
            {"text": text[reference.start : reference.end], "key": key},
        ]
        position = reference.end
    return answer.to_json() | {
        "title": CONDITIONS[answer.condition].title,
        "parts": [*parts, {"text": text[position:]}],
        "picture": answer.prompt.digest,
        "size": answer.prompt.picture.size,
        "stale": stale,
    }


def measures(case: Case, keys: list[str]) -> Json:
    """The depth of one object, or all that relates two."""
    graph, size = case.graph(), case.photo.size
    nodes = [node for key in keys[:2] for node in graph.nodes + graph.dropped_nodes if node.key == key]
    if case.scene.depth is not None and case.settings.depth != "off":
        nodes = [replace(node, depth=depth_quartiles(node, case.scene.depth, size, case.settings)) for node in nodes]
    if len(nodes) < 2:
        return {"depth": nodes[0].depth if nodes else None}
    pair = Pair(nodes[0], nodes[1], size, case.settings)
    holding = pair.relations(set(AXIS.values()))
    return {"measures": pair.measures(), "relations": [(relation, pair.modifier(relation)) for relation in holding]}
