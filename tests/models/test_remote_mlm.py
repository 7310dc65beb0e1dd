"""An OpenAI-compatible server on loopback: a real one, and a mock that misbehaves."""

import json
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from gom_core import Inspector
from tests import stand_ins
from tests.servers import listening

KEY = "sk-very-secret"


class Mock(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        server = self.server
        server.keys.append(self.headers["Authorization"])
        act = server.script.pop(0) if server.script else "Yes."
        if act == "stall":
            return time.sleep(1.5)
        if act == "meet":
            server.meeting.wait(5)
        self.send_response(act if isinstance(act, int) else 200)
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        if isinstance(act, int):
            return self.wfile.write(json.dumps({"error": {"message": f"Wrong: {KEY}"}}).encode())
        choice = {"index": 0, "delta": {"content": act}, "finish_reason": None if act in ("cut", "hang") else "stop"}
        self.wfile.write(f"data: {json.dumps({'choices': [choice]})}\n\n".encode())
        time.sleep(1.5 * (act == "hang"))

    def log_message(self, *arguments):
        pass


@pytest.fixture
def mock(tmp_path, monkeypatch):
    monkeypatch.setenv("OWN_KEY", KEY)
    with ThreadingHTTPServer(("127.0.0.1", 0), Mock) as server:
        server.script, server.keys, server.meeting = [], [], threading.Barrier(4)
        entry = f'adapter = "openai", base_url = "http://127.0.0.1:{server.server_port}/v1", api_key_env = "OWN_KEY", timeout = 1, retries = 1'
        (tmp_path / "remote").mkdir()
        server.models = stand_ins.write_set(
            tmp_path / "remote", mlms=f'{{ model = "one", {entry} }}, {{ model = "two", {entry} }}'
        )
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("script", "prediction", "error"),
    [
        ([429], "yes", ""),
        (["stall"], "yes", ""),
        ([500, 500], None, "HTTP 500"),
        ([401], None, "Check its key"),
        (["stall", "stall"], None, "silent for 1 s"),
        (["hang"], None, "silent for 1 s"),
        (["cut"], None, "before the answer was finished"),
        ([""], "", ""),
    ],
)
def test_a_server_that_misbehaves(mock, photo, caplog, script, prediction, error):
    mock.script = list(script)
    (answer,) = Inspector(mock.models).ask(photo, "Well?", conditions=["raw"]).answers
    assert answer.prediction == prediction
    assert error in (answer.error or "")
    assert mock.keys[0] == f"Bearer {KEY}"
    assert KEY not in json.dumps(answer.to_json()) + caplog.text


def test_eval_asks_several_models_at_once_and_stores_no_key(mock, gom, photo, tmp_path):
    mock.script = ["meet"] * 4  # these are answered only when all four are in flight
    (tmp_path / "q.csv").write_text("image,question,answer\ntable.png,A?,meet\ntable.png,B?,meet\n")
    options = ["--images", tmp_path, "--conditions", "raw", "--mlm", "one,two", "-o", tmp_path / "run"]
    assert gom("eval", tmp_path / "q.csv", *options, models=mock.models)[0] == 0
    groups = json.loads((tmp_path / "run" / "summary.json").read_text())["groups"]
    assert {name: group["raw"]["accuracy"] for name, group in groups.items()} == {"one": 100, "two": 100}
    assert not any(KEY.encode() in path.read_bytes() for path in (tmp_path / "run").glob("*.*"))


def test_transformers_serve(tmp_path, coffee):
    command = [Path(sys.executable).with_name("transformers"), "serve", "--host", "127.0.0.1"]
    with listening(command, tmp_path / "server.log", "/health") as (address, _):
        entry = f'{{ adapter = "openai", model = "HuggingFaceTB/SmolVLM-256M-Instruct", base_url = "{address}/v1", timeout = 400 }}'
        # A thin strip is cut into few tiles.
        strip = stand_ins.Image.open(coffee).crop((0, 40, 600, 180))
        (answer,) = (
            Inspector(stand_ins.write_set(tmp_path, mlms=entry))
            .ask(strip, "What drink is this?", conditions=["raw"])
            .answers
        )
    assert answer.error is None
    assert answer.prediction in ("coffee", "espresso", "tea", "cappuccino", "latte")
