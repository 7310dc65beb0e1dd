import pytest
from hypothesis import given
from hypothesis import strategies as st

from gom_core import GomError, Settings
from gom_core.graph.build import build_graph
from gom_core.graph.evidence import as_text
from gom_core.language.question import parse
from gom_core.language.vocabulary import TERMS
from tests.builders import scene, square


@pytest.mark.parametrize(
    ("text", "phrases", "asked"),
    [
        ("Is the silver car left of the old man?", ["silver car", "old man"], ("silver car", "left_of", "old man")),
        ("Is the tv right above the potted plant?", ["tv", "potted plant"], ("tv", "above", "potted plant")),
        ("Is the man who is holding a bat behind the kids?", ["man", "bat", "kid"], ("man", "behind", "kid")),
        ("Is she next to the dining table", ["woman", "dining table"], ("woman", "near", "dining table")),
        ("Are there men on the right side of the photo?", ["man"], ("man", "right", None)),
        ("Does the dog under the bench look tired?", ["dog", "bench"], None),
        ("Can you see the trash can under a sink?", ["trash can", "sink"], ("trash can", "below", "sink")),
        ("Is the saucer red?", ["saucer"], None),
        ("猫はどこですか", [], None),
    ],
)
def test_things_and_the_clause_that_is_asked(text, phrases, asked):
    question = parse(text)
    link = question.asked
    assert [mention.phrase for mention in question.mentions] == phrases
    assert (link and (link.subject.phrase, link.side or link.relation, link.other and link.other.phrase)) == asked


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        ("The teddy bear is facing the person", ["teddy bear", "person"]),
        ("Is the dog facing the camera?", ["dog"]),
        ("What is hanging on the wall?", ["wall"]),
        ("Is the lamp hanging above the table?", ["lamp", "table"]),
        ("Is the zebra crossing the road?", ["zebra", "road"]),
        ("Is the car behind the zebra crossing?", ["car", "zebra crossing"]),
        ("Is the woman painting a fence?", ["woman", "fence"]),
        ("Is the painting above the sofa?", ["painting", "sofa"]),
        ("Is the brick building a church?", ["brick building", "church"]),
        ("Is the plastic cutting board wet?", ["plastic cutting board"]),
        ("Is the opening left of the ceiling fan?", ["opening", "ceiling fan"]),
        ("Is the street sign left of the bus stop?", ["street sign", "bus stop"]),
        ("Are the street signs above the cars?", ["street sign", "car"]),
        ("Does the bike stand look new?", ["bike stand"]),
        ("Does the bike stand on the road?", ["bike", "road"]),
        ("Is the ground dry or wet?", ["ground"]),
        ("What does the boy hold?", ["boy"]),
        ("Are the cups that the girl holds red?", ["cup", "girl"]),
    ],
)
def test_a_word_that_is_both_noun_and_verb_is_read_by_its_place(text, phrases):
    assert [mention.phrase for mention in parse(text).mentions] == phrases


def test_a_question_past_the_limit_is_refused():
    with pytest.raises(GomError, match="limit is 1,000"):
        parse("cup " * 300)


@given(
    st.lists(
        st.sampled_from([*TERMS, *"is the a or of cup cups dog it that who , ?".split() * 4]) | st.text(max_size=4),
        max_size=14,
    )
)
def test_any_words_give_a_graph_whose_edges_join_drawn_objects(words):
    objects = scene(("cup", square(100, 100)), ("cup", square(300, 300)), ("dog", square(500, 100)))
    for settings in (Settings(), Settings(task="rec"), Settings(method="paper")):
        graph = build_graph(objects, " ".join(words), settings)
        assert all(edge.head in graph.nodes and edge.tail in graph.nodes for edge in graph.edges)
        assert "None" not in as_text(graph, settings)
