"""Work that is begun before it is asked for gives the same result, and is done once."""

from threading import Barrier, Event

import pytest

from gom_core import Inspector, Settings
from gom_core.cases import activity
from gom_core.cases.session import AFTER_TYPING, Session
from gom_core.cases.shelf import Shelf
from gom_core.cases.store import Store
from gom_core.models.hardware import Hardware
from tests import stand_ins

QUESTION, DEEP = "Is the cup left of the plate?", Settings(depth="on")


def test_on_a_card_the_encoders_run_beside_the_detector(model_set, photo, tmp_path, monkeypatch):
    in_turn = Inspector(model_set).annotate(photo, QUESTION, DEEP).to_png()
    inspector, all_running = Inspector(model_set), Barrier(3, timeout=20)
    inspector.models.segmenter.get()
    monkeypatch.setattr(Hardware, "overlaps_stages", True)
    for model, name in ((stand_ins.Squares, "detect"), (stand_ins.Boxes, "encode"), (stand_ins.Slope, "estimate")):
        own = getattr(model, name)
        monkeypatch.setattr(model, name, lambda *given, own=own: (all_running.wait(), own(*given))[1])
    assert inspector.annotate(photo, QUESTION, DEEP).to_png() == in_turn
    assert sorted(stand_ins.calls(tmp_path)) == ["detect", "detect", "encode", "encode"]


def test_the_model_sees_the_plain_photo_before_the_question(model_set, photo, tmp_path, monkeypatch):
    seen = []
    monkeypatch.setattr(stand_ins.Parrot, "look_ahead", lambda _, one: seen.append(one.image.tobytes()), raising=False)
    inspector = Inspector(model_set)
    inspector.models.mlm(None).get()
    session = Session(inspector, Shelf(Store(tmp_path / "work", 2**30)), "someone")
    opened = session.start(inspector.case(photo))
    session.keep_up(opened)
    list(session.carry_out(opened, opened.activity.waiting.ticket))
    answers = inspector.ask(photo, "Is it sunny?", conditions=["raw"]).answers
    assert seen == [answer.prompt.picture.tobytes() for answer in answers]


def test_a_draft_leaves_the_case_alone_and_the_question_nothing_to_check(photo, tmp_path):
    inspector = Inspector(stand_ins.write_set(tmp_path, checker=True))
    session = Session(inspector, Shelf(Store(tmp_path / "work", 2**30)), "someone")
    opened = session.start(inspector.case(photo))
    inspector.update(opened.case)
    scene = opened.case.scene
    another = session.start(inspector.case(photo))
    session.order(another, "look")
    session.draft(opened, "Is the banana ").result()
    assert "check" not in stand_ins.calls(tmp_path)  # someone was waiting
    session.stop(another)
    session.draft(opened, "Is the banana ").result()
    assert (opened.case.scene, opened.case.question, stand_ins.calls(tmp_path).count("check")) == (scene, "", 1)
    inspector.annotate(photo, "Is the banana left of the cup?")
    assert stand_ins.calls(tmp_path).count("check") == 1


@pytest.mark.parametrize("asks", [True, False])
def test_depth_for_a_new_photo_waits_while_a_question_is_typed(asks, photo, tmp_path, monkeypatch):
    monkeypatch.setattr(activity, "TYPING_PAUSE_SECONDS", 20 if asks else 1)
    inspector = Inspector(stand_ins.write_set(tmp_path, checker=True))
    session = Session(inspector, Shelf(Store(tmp_path / "work", 2**30)), "someone")
    opened = session.start(inspector.case(photo, settings=DEEP))
    session.keep_up(opened)
    looking = session.carry_out(opened, opened.activity.waiting.ticket)
    next(doing for doing in looking if opened.case.scene.masks)
    session.draft(opened, "Is the banana ").result()
    assert "check" in stand_ins.calls(tmp_path)  # the visitor's own overlay does not hold the draft up
    opened.activity.note_a_word()
    assert AFTER_TYPING in looking
    if asks:
        session.order(opened, "ask")
    list(looking)
    assert (opened.case.scene.depth is None) == asks and not opened.activity.typing


def test_a_draft_shows_the_model_the_pictures_that_the_question_then_sends(model_set, photo, tmp_path, monkeypatch):
    seen = []
    monkeypatch.setattr(stand_ins.Parrot, "look_ahead", lambda _, one: seen.append(one.image.tobytes()), raising=False)
    inspector = Inspector(model_set)
    session = Session(inspector, Shelf(Store(tmp_path / "work", 2**30)), "someone")
    sent = [
        answer.prompt.picture.tobytes() for answer in inspector.ask(photo, "Is the plate right of the cup?").answers
    ]
    opened = session.start(inspector.case(photo))
    session.draft(opened, "Is the cup ").result()
    assert seen == sent[:2]  # Set-of-Mark's is the same for any question that finds nothing new
    session.draft(opened, "Is the plate right of the cup?").result()
    assert seen[2:] == sent


def test_a_known_check_does_not_wait_for_the_model(photo, tmp_path):
    inspector, released = Inspector(stand_ins.write_set(tmp_path, checker=True)), Event()
    inspector.annotate(photo, "Is the banana left of the cup?")
    answering = inspector.models.local_lane.submit(lambda: released.wait(20))
    inspector.annotate(photo, "Is the banana right of the cup?")
    released.set()
    assert answering.result() and stand_ins.calls(tmp_path).count("check") == 1
