"""Each flow of the page, in Chromium."""

import base64
import re
import sys

import pytest
from playwright.sync_api import expect

from tests import stand_ins
from tests.servers import listening
from tests.ui.actions import answer, ask, drag, middle, on_screen, save, triplets

QUESTION = "Is the cup right of the plate?"
LIT = re.compile(r"\blit\b")


@pytest.fixture
def page(visit, app, folder):
    page = visit(app)
    ask(page, QUESTION, folder / "table.png")
    return page


def chip(page, name):
    return page.locator("#triplets .chip", has_text=name)


def test_a_slider_redraws_without_models_or_photo_and_marks_answers_stale(page, folder):
    expect(page.locator("#doing")).to_be_empty()
    # The page polls the models' status until all are ready, and the answers' thumbnails may still be loading.
    expect(page.locator("#models td", has_text="ready")).to_have_count(5)
    page.wait_for_function("() => [...document.querySelectorAll('#answers img')].every(image => image.complete)")
    before, fetched = stand_ins.calls(folder), []
    page.on("request", lambda request: fetched.append(request.url))
    page.locator("input[type=range][data-setting=top_k]").press("Home")
    expect(triplets(page)).to_have_count(0)
    expect(answer(page, "gom")).to_have_attribute("data-stale", "true")
    expect(answer(page, "raw")).to_have_attribute("data-stale", "false")
    page.fill("input[type=number][data-setting=top_k]", "2")
    expect(answer(page, "gom")).to_have_attribute("data-stale", "false")
    assert stand_ins.calls(folder) == before
    assert fetched and all(url.endswith("/change") for url in fetched)


def test_the_paper_method_sets_its_values(page):
    page.select_option("[data-setting=method]", "paper")
    expect(page.locator("#setting-fusion_iou")).to_have_value("0.9")


def test_pointing_lights_up_everywhere_and_explains(page):
    ask(page, "Cup by plate: say plate_2, not fork_7")
    expect(answer(page, "gom").locator(".made-up")).to_have_text("fork_7")
    answer(page, "gom").locator(".mention").hover()
    for lit in (page.locator("[data-tag='Squares:plate:1']"), chip(page, "plate_2"), triplets(page)):
        expect(lit).to_have_class(LIT)
    expect(chip(page, "cup_1")).not_to_have_class(LIT)
    page.click("[data-tag='Squares:plate:1']")
    expect(page.locator("#details")).to_contain_text(re.compile(r"Squares.*0\.95.*'plate': the same word"))
    chip(page, "cup_1").click(modifiers=["Shift"])
    expect(page.locator("#details")).to_contain_text(re.compile("right of.*-340 px.*beyond ±20"))
    answer(page, "gom").locator(".thumb").click()
    expect(page.locator("#sent pre")).to_contain_text("Answer with a single word")
    expect(page.locator("#sent img")).to_have_js_property("naturalWidth", 320)


def test_the_reasoning_is_shown_and_lights_its_objects(page):
    panel = page.locator("#evidence")
    expect(panel.locator(".reading")).to_have_text("Read as: Yes or no: the cup is to the right of the plate.")
    expect(panel.locator(".says")).to_contain_text(re.compile("no.*likely.*The cup is not to the right of the plate"))
    expect(answer(page, "gom")).to_contain_text("Sent the marked photo and the graph's verdict. That served this model")
    panel.locator(".step", has_text="Found the plate").hover()
    expect(page.locator("[data-tag='Squares:plate:1']")).to_have_class(LIT)
    expect(page.locator("[data-tag='Squares:cup:0']")).not_to_have_class(LIT)

    page.mouse.move(0, 0)  # or the next step to appear under the pointer lights its objects
    ask(page, "How many cups are left of the plate?")
    landmark = page.locator("#overlay .ghost[data-object='Squares:plate:1']")
    expect(landmark).to_be_hidden()
    panel.locator(".step", has_text="Found the plate").focus()
    expect(landmark).to_be_visible()

    for question, why in (
        ("Wo ist die Tasse?", "not read as English"),
        ("Is the dog left of the cup?", "Found no dog"),
    ):
        ask(page, question)
        expect(panel.locator(".says")).to_contain_text(why)
    ask(page, "", wait=False)
    expect(panel).to_contain_text("Ask where things are")


def test_zoom_and_pan(page):
    canvas = page.locator("#overlay > svg")
    page.click("[aria-label='Zoom in']")
    zoomed = canvas.get_attribute("viewBox").split()
    drag(page, on_screen(page, 320, 100), on_screen(page, 280, 100))
    assert float(canvas.get_attribute("viewBox").split()[0]) == pytest.approx(float(zoomed[0]) + 40, abs=2)
    page.click("text=Fit")
    expect(canvas).to_have_attribute("viewBox", "0 0 640 480")


def test_a_ghost_gives_its_reason_and_comes_back(visit, app, tmp_path):
    image = stand_ins.still_life()
    image.paste(stand_ins.COLOURS["banana"], (250, 30, 330, 90))
    image.save(tmp_path / "three.png")
    page = visit(app)
    page.set_input_files("#photo input", tmp_path / "three.png")
    page.click("#show-ghosts")
    expect(page.locator("#overlay .ghost[data-object]")).to_have_count(1)
    page.locator(".dropped li", has_text="0.42, below 0.50").get_by_text("Bring back").click()
    expect(page.locator("#overlay [data-tag]")).to_have_count(3)


def test_correct_ask_again_and_undo(page):
    triplets(page).click()
    page.click("#details >> text=Reverse")
    expect(triplets(page)).to_contain_text("plate_2--(left_of)-->cup_1")
    answer(page, "gom").get_by_text("Ask again").click()
    expect(answer(page, "gom").locator(".said")).to_have_text("Yes.")
    expect(answer(page, "gom").locator(".before")).to_have_text("Before: No.")
    page.select_option("#details select", "above")
    # That says nothing of left and right, which is what is asked.
    expect(triplets(page)).to_contain_text(["(above)", "cup_1--(right_of)-->plate_2"])
    triplets(page).first.click()
    page.keyboard.press("Delete")
    expect(triplets(page)).to_have_count(1)
    expect(page.locator("#evidence strong")).to_have_text("yes")
    triplets(page).click()
    page.keyboard.press("Delete")
    expect(triplets(page)).to_have_count(0)
    expect(page.locator("#evidence strong")).to_have_text("No verdict")
    page.click("[data-tool=link]")
    for name in ("cup_1", "plate_2"):
        chip(page, name).click()
    page.select_option("#details select", "behind")
    expect(triplets(page)).to_contain_text("cup_1--(behind)-->plate_2")
    page.click("[data-history=reset]")
    expect(triplets(page)).to_have_text("cup_1--(left_of)-->plate_2")
    page.keyboard.press("Control+z")
    expect(triplets(page)).to_contain_text("(behind)")
    page.keyboard.press("Control+Shift+z")
    expect(triplets(page)).to_contain_text("(left_of)")


def test_move_resize_drag_a_tag_and_delete(page):
    chip(page, "cup").click()
    drag(page, on_screen(page, 70, 290), on_screen(page, 530, 140))
    expect(triplets(page)).to_contain_text("cup_2--(right_of)-->plate_1")
    drag(page, middle(page.locator("circle[data-handle='2 3']")), on_screen(page, 630, 190))
    expect(page.locator("#details [name=bottom]")).to_have_value("190")
    tag, target = page.locator("[data-tag='Squares:cup:0']"), on_screen(page, 100, 60)
    drag(page, middle(tag), target)
    page.fill("input[type=number][data-setting=min_confidence]", "0.98")
    expect(page.locator("#overlay [data-tag]")).to_have_count(1)
    assert middle(tag) == pytest.approx(target, abs=6)
    tag.click()
    page.keyboard.press("Delete")
    expect(page.locator("#overlay [data-tag]")).to_have_count(0)


def test_work_survives_a_reload_and_reopens_from_a_file(page, visit, app, folder, tmp_path):
    markup = "<img src=x onerror=alert(1)>"
    chip(page, "cup").click()
    page.fill("#details [name=label]", markup)
    page.keyboard.press("Enter")
    page.click("#notes summary")
    page.fill("#notes textarea", markup)
    case = save(page, "case", tmp_path / "case.gom")
    page.reload()
    before, other = stand_ins.calls(folder), visit(app)
    expect(other.locator("#welcome")).to_be_visible()
    other.set_input_files("#open-case", case)
    for shown in (page, other):
        expect(chip(shown, "<img_src=x")).to_be_visible()
        expect(shown.locator("#notes textarea")).to_have_value(markup)
        expect(shown.locator("#question textarea")).to_have_value(QUESTION)
        expect(answer(shown, "gom").locator(".said")).to_have_text("No.")
        expect(shown.locator("img[src=x]")).to_have_count(0)
    assert stand_ins.calls(folder) == before


def test_coco_annotations_replace_the_detectors(page, tmp_path):
    coco = save(page, "coco", tmp_path / "own.json")
    coco.write_text(coco.read_text().replace('"cup"', '"mug"'))
    page.set_input_files("#open-coco", coco)
    expect(page.locator("#doing")).to_contain_text("Objects from own.json")
    page.click("#show-ghosts")
    expect(chip(page, "mug")).to_be_visible()


def test_bad_input_is_explained_and_loses_nothing(page, visit, app):
    for name, message in (("<b>notes.jpg", "<b>notes.jpg is not a photo"), ("old.gom", "old.gom is damaged")):
        page.set_input_files("#photo input", {"name": name, "mimeType": "image/jpeg", "buffer": b"text"})
        expect(page.locator("#problem")).to_contain_text(message)
    ask(page, "cup " * 300, wait=False)
    expect(page.locator("#problem")).to_contain_text("limit is 1,000")
    expect(triplets(page)).to_have_count(1)
    expect(answer(page, "gom")).to_have_attribute("data-stale", "false")
    empty = visit(app)
    ask(empty, "Well?", wait=False)
    expect(empty.locator("#problem")).to_contain_text("Choose a photo first")


def test_a_pasted_photo_with_nothing_in_it(visit, app, tmp_path):
    stand_ins.Image.new("RGB", (50, 50)).save(tmp_path / "night.png")
    page = visit(app)
    page.evaluate(
        """text => { const clipboardData = new DataTransfer();
        clipboardData.items.add(new File([Uint8Array.from(atob(text), c => c.charCodeAt(0))], 'night.png'));
        document.dispatchEvent(new ClipboardEvent('paste', {clipboardData})); }""",
        base64.b64encode((tmp_path / "night.png").read_bytes()).decode(),
    )
    expect(page.locator("#remarks")).to_contain_text("Nothing was detected")


def test_a_long_answer_streams_holds_up_nobody_and_can_be_stopped(page, visit, app, folder):
    talker = visit(app)
    ask(talker, "Talk at length", folder / "table.png", wait=False)
    expect(answer(talker, "raw").locator(".streaming")).to_contain_text("word word word")
    page.select_option("[data-setting=id_style]", "letters")
    expect(triplets(page)).to_have_text("A--(left_of)-->B")
    expect(answer(talker, "raw")).to_have_attribute("data-state", "streaming")
    talker.click("#stop")
    expect(talker.locator("[data-state=stopped]")).to_have_count(3)
    ask(talker, "Talk at length again", wait=False)
    expect(answer(talker, "raw")).to_have_attribute("data-state", "streaming")
    talker.close()
    ask(page, "Free again?", wait=False)
    expect(page.locator("[data-condition][data-state=done][data-stale=false]")).to_have_count(3, timeout=15_000)


def test_a_full_queue_says_so(visit, folder, tmp_path):
    command = [sys.executable, "app.py", "--models", folder / "stand-ins.toml"]
    with listening(command, tmp_path / "log", GOM_CONCURRENCY="1", GOM_QUEUE="1") as (address, _):
        first, second, third = (visit(address) for _ in range(3))
        first.set_input_files("#photo input", folder / "table.png")
        expect(first.locator("#overlay")).to_have_attribute("data-state", "done", timeout=60_000)
        ask(first, "Talk at length", wait=False)
        expect(answer(first, "raw")).to_have_attribute("data-state", "streaming")
        second.set_input_files("#photo input", folder / "table.png")
        expect(second.locator("#doing")).to_have_text("Waiting for a turn")
        second.wait_for_timeout(500)
        third.set_input_files("#photo input", folder / "table.png")
        expect(third.locator("#problem")).to_contain_text("queue")


def test_a_phone_needs_no_sideways_scrolling(visit, app, folder):
    page = visit(app, viewport={"width": 390, "height": 800}, has_touch=True)
    ask(page, QUESTION, folder / "table.png")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.locator("#overlay").bounding_box()["width"] > 340


def test_going_through_a_run(visit, app, folder, tmp_path):
    page = visit(app)
    page.click("[data-tab-button=runs]")
    cards = page.locator("[data-question]")
    for outcome, question in (("helped", "cup right of"), ("hurt", "plate left of"), ("wrong everywhere", "<b>")):
        page.select_option("[name=Outcome]", outcome)
        expect(cards).to_have_text([re.compile(question)])
    page.select_option("[name=Outcome]", "wrong")
    expect(cards).to_have_count(2)
    cards.first.click()
    expect(page.locator("#review")).to_contain_text("1 of 2")
    expect(answer(page, "gom")).to_have_attribute("data-stale", "false")
    page.keyboard.type("4nwrong way round\n")
    triplets(page).click()
    page.click("#details >> text=Reverse")
    expect(answer(page, "gom")).to_have_attribute("data-stale", "true")
    page.keyboard.press("j")
    expect(page.locator("#question textarea")).to_have_value("Is it night? <b>")
    page.click("text=Gallery")
    expect(page.locator("#tally")).to_contain_text("relation 1")
    page.click("#rescore")
    expect(page.locator("#tally")).to_contain_text("1 corrected: 0% before, 100% after")
    with page.expect_download() as download:
        page.click("text=Export findings")
    assert "relation,wrong way round,1,0.0,1.0" in download.value.path().read_text("utf-8")
    assert "wrong way round" in next((folder / "runs" / "first" / "review").glob("*.json")).read_text()
