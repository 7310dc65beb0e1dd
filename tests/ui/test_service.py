"""The app as a service: its API, many visitors, and ZeroGPU's rules."""

import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from PIL import Image
from playwright.sync_api import expect

from gom_core.scene.photo import encode
from tests import stand_ins
from tests.conftest import ROOT
from tests.servers import listening
from tests.ui.actions import ask, drag, on_screen, triplets
from tests.visitor import Visitor


def test_the_named_endpoints(app, folder):
    client, photo = Client(app, verbose=False, analytics_enabled=False), handle_file(folder / "table.png")
    picture, graph = client.predict(photo, settings={"id_style": "letters"}, api_name="/annotate")
    assert (Image.open(picture).format, [item["name"] for item in graph["objects"]]) == ("PNG", ["A", "B"])
    answers = client.predict(photo, "Is the cup right of the plate?", conditions="raw,gom", api_name="/ask")["answers"]
    assert [answer["prediction"] for answer in answers] == ["yes", "no"]
    with pytest.raises(AppError, match="no setting 'model'"):
        client.predict(photo, settings={"model": "other"}, api_name="/annotate")


def test_thirty_visitors_see_only_their_own(app):
    def visit(number):
        visitor = Visitor(app)
        visitor.upload(encode(stand_ins.still_life(cup=(10 + number, 200)), "PNG"), f"{number}.png")
        visitor.order("look")
        visitor.post("edit", {"edit": {"op": "relabel", "key": "Squares:plate:1", "label": f"dish {number}"}})
        return visitor, visitor.ask(f"Cup: say visitor {number}")

    with ThreadPoolExecutor(30) as pool:
        visits = list(pool.map(visit, range(30)))
    for number, (_, view) in enumerate(visits):
        cup, dish = view["drawing"]["objects"]
        assert (view["case"]["photo"]["name"], cup["box"][0], dish["label"]) == (
            f"{number}.png",
            10 + number,
            f"dish {number}",
        )
        assert [answer["text"] for answer in view["case"]["answers"]] == [f"visitor {number}"] * 3
    (first, own), (_, foreign) = visits[:2]
    statuses = [first.get(f"picture/{view['case']['photo']['digest']}").status_code for view in (own, foreign)]
    assert statuses == [200, 404]


def test_only_the_apps_own_files_are_served(app, folder):
    assert httpx.get(f"{app}/gom/static/main.js").status_code == 200
    for path in (
        f"gradio_api/file={ROOT / 'app.py'}",
        f"gradio_api/file={folder / 'table.png'}",
        "gom/static/%2e%2e/server.py",
    ):
        assert httpx.get(f"{app}/{path}").status_code in (403, 404)
    assert Visitor(app).get("runs/findings", run=str(folder / "runs" / "first")).json() == {
        "error": "There is no such run."
    }
    assert httpx.get(f"{app}/config").json()["analytics_enabled"] is False


@pytest.mark.skipif(sys.platform != "linux", reason="forks, as ZeroGPU does")
def test_under_zero_gpus_rules(visit, coffee, tmp_path):
    """With the real models, less OpenVINO, which no GPU uses."""
    models = tmp_path / "torch-only.toml"
    models.write_text(
        (ROOT / "gom_core/models/sets/cpu.toml").read_text().replace("openvino = true", "openvino = false")
    )
    log = tmp_path / "gpu-calls"
    environment = {"SPACES_ZERO_GPU": "true", "PYTHONPATH": str(ROOT / "tests" / "zero_gpu"), "GPU_CALLS": str(log)}
    with listening([sys.executable, "app.py", "--models", models], tmp_path / "log", **environment) as (address, _):
        page = visit(address)
        ask(page, "Is the spoon to the left of the cup?", coffee)
        calls = log.read_text().split()
        assert calls[-2:] == ["perceive_on_gpu", "answer_on_gpu"] and len(calls) <= 3  # the upload may start one too
        page.fill("input[type=number][data-setting=min_confidence]", "0.2")
        page.select_option("[data-setting=method]", "paper")
        page.click("[data-tool=add]")
        drag(page, on_screen(page, 215, 95), on_screen(page, 400, 205))
        expect(page.locator("#details")).to_contain_text("Mask: outlined")
        expect(triplets(page).first).to_be_visible()
        expect(page.locator("#overlay")).to_have_attribute("data-state", "done")
        assert log.read_text().split() == calls
