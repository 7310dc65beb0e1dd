"""A visitor without a browser: it sends what the page sends."""

import json
import secrets

import httpx


class Visitor:
    def __init__(self, address):
        self.client = httpx.Client(base_url=address, timeout=600)
        self.token = self.client.post("/gom/hello", json={}).json()["view"]["token"]

    def post(self, path, message):
        return self.client.post(f"/gom/{self.token}/{path}", json=message).raise_for_status().json()

    def get(self, path, **parameters):
        return self.client.get(f"/gom/{self.token}/{path}", params=parameters)

    def upload(self, content, name):
        return (
            self.client.post(f"/gom/{self.token}/upload/photo", params={"name": name}, content=content)
            .raise_for_status()
            .json()
        )

    def order(self, kind):
        """Goes through Gradio's queue, and returns when the work is done."""
        session = {"session_hash": secrets.token_hex(6)}
        event = {"data": [], "fn_index": 0, "event_data": {"token": self.token, "kind": kind}}
        self.client.post("/gradio_api/queue/join", json=event | session).raise_for_status()
        with self.client.stream("GET", "/gradio_api/queue/data", params=session) as stream:
            messages = (json.loads(line[5:]) for line in stream.iter_lines() if line.startswith("data:"))
            assert next(message for message in messages if message["msg"] == "process_completed")["success"]

    def ask(self, question):
        self.post("change", {"question": question})
        self.order("ask")
        return self.post("change", {})
