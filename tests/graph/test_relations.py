"""Algorithm 2, against cases worked out by hand."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gom_core import Settings
from gom_core.graph.build import build_graph
from gom_core.graph.evidence import evidence
from gom_core.scene.geometry import scaled
from gom_core.scene.mask import Mask
from tests.builders import object_lists, said, scene, square

PAPER = Settings(method="paper")


@pytest.mark.parametrize(
    ("plate", "expected"),
    [
        (square(500, 250), "left_of"),
        (square(100, 250), "right_of"),
        (square(310, 440), "above"),
        (square(310, 40), "below"),
        (square(400, 340), "above"),  # |dy| = |dx| goes to the vertical
        (square(320, 260), "near"),  # both offsets are 20, and not beyond it
        (square(321, 240), "left_of, touching"),
        (square(343, 240), "left_of, touching"),  # a gap of 3
        (square(344, 240), "left_of, close"),  # a gap of 4; 44 / 640 = 0.069
        (square(330, 240, 4), "left_of, very_close"),  # a gap of 8; 30 / 640 = 0.047
        (square(377, 240), "left_of"),  # 77 / 640 = 0.1203
    ],
)
def test_direction_and_modifier(plate, expected):
    assert said(build_graph(scene(("cup", square(300, 240)), ("plate", plate)), "", PAPER)) == [
        ("cup", expected, "plate")
    ]


def test_objects_of_one_class_get_no_modifier():
    graph = build_graph(scene(("cup", square(300, 240)), ("cup", square(330, 240))), "", PAPER)
    assert said(graph) == [("cup", "left_of", "cup")]


@pytest.mark.parametrize(
    ("cup", "plate", "expected"), [(0.8, 0.6, "in_front_of"), (0.2, 0.6, "behind"), (0.65, 0.6, "near")]
)
def test_depth_is_read_at_the_centres(cup, plate, expected):
    depth = np.full((480, 640), plate, np.float16)
    depth[:, :305] = cup
    graph = build_graph(scene(("cup", square(300, 240)), ("plate", square(310, 240)), depth=depth), "", PAPER)
    assert said(graph) == [("cup", expected, "plate")]


def test_the_asked_axis_wins_over_the_dominant_one():
    objects = scene(("cup", square(300, 100)), ("plate", square(270, 400)))
    assert said(build_graph(objects, "Is the cup left of the plate?", PAPER)) == [("cup", "above", "plate")]
    assert said(build_graph(objects, "Is the cup left of the plate?", Settings())) == [("cup", "right_of", "plate")]


@pytest.mark.parametrize(
    ("book", "relation", "answer"),
    [(square(300, 100), "above", "yes"), (square(560, 400), "right_of", "no"), (square(300, 260), "on", None)],
)
def test_what_lies_within_a_thing_is_on_it_and_not_above_it(book, relation, answer):
    graph = build_graph(scene(("book", book), ("bed", (100, 200, 500, 420))), "Is the book above the bed?", Settings())
    assert said(graph) == [("book", relation, "bed")]
    assert evidence(graph, Settings()).answer == answer


def test_depth_comes_from_the_mask_and_not_from_what_lies_on_it():
    depth = np.full((480, 640), 0.3, np.float16)
    depth[200:280, 280:360] = 0.7
    couch = np.zeros((480, 640), np.uint8)
    couch[140:340, 120:520] = 1
    couch[200:280, 280:360] = 0
    objects = scene(("cat", (280, 200, 360, 280)), ("couch", (120, 140, 520, 340)), depth=depth)
    objects = replace(objects, masks={"1": Mask.from_array(couch)})
    assert said(build_graph(objects, "Is the cat behind the couch?", Settings())) == [("cat", "in_front_of", "couch")]
    assert said(build_graph(objects, "Is the cat behind the couch?", PAPER)) == [("cat", "near", "couch")]


def test_no_depth_edge_to_a_surface_that_reaches_both_ways():
    depth = np.linspace(0, 1, 480, dtype=np.float16)[:, None].repeat(640, 1)
    objects = scene(("cup", square(320, 300)), ("table", (0, 0, 640, 480)), depth=depth)
    assert said(build_graph(objects, "Is the cup in front of the table?", Settings())) == [("cup", "on", "table")]


def edges(objects, settings, size=(640, 480)):
    graph = build_graph(scene(*objects, size=size), "", settings)
    return {(edge.head.key, edge.wording, edge.tail.key) for edge in graph.edges}


methods = st.sampled_from([PAPER, Settings(max_objects=20)])


@given(object_lists, methods)
def test_mirroring_swaps_left_and_right(objects, settings):
    mirrored = [(label, (640 - x1, y0, 640 - x0, y1)) for label, (x0, y0, x1, y1) in objects]
    swap = {"left_of": "right_of", "right_of": "left_of"}
    expected = {
        (a, ", ".join(swap.get(w, w) for w in wording.split(", ")), b) for a, wording, b in edges(objects, settings)
    }
    assert edges(mirrored, settings) == expected


@given(object_lists, methods, st.sampled_from([0.25, 3, 12.5]))
def test_resizing_keeps_the_graph(objects, settings, factor):
    resized = [(label, scaled(box, factor, factor)) for label, box in objects]
    assert edges(resized, settings, (int(640 * factor), int(480 * factor))) == edges(objects, settings)
