"""The named endpoints for gradio_client: /annotate and /ask."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from threading import Event
from typing import Any

import gradio as gr
from PIL import Image

from gom_core.answering.conditions import choose
from gom_core.errors import GomError
from gom_core.graph.build import build_graph, read_question
from gom_core.inspector import Result, masks_for
from gom_core.marks.overlay import Overlay
from gom_core.perception.stages import Job
from gom_core.scene.detections import Scene
from gom_core.scene.photo import Photo
from gom_core.settings import Settings

from .backend import Backend


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except GomError as error:
        raise gr.Error(str(error), print_exception=False) from error


def add_endpoints(backend: Backend, defaults: Settings) -> None:
    def look(path: str | None, question: str | None, changes: Any, masks: str) -> tuple[Job, Overlay]:
        if not path:
            raise GomError("Give a photo.")
        if not isinstance(changes or {}, dict):
            raise GomError('Give settings as an object, such as {"top_k": 2}.')
        settings = defaults.changed(**(changes or {}))
        text, photo = read_question(question or "", settings).text, Photo.open(path)
        job = Job(photo, Scene(photo.size), text, settings, masks=masks)
        for step in backend.perceive(job):
            job = replace(job, scene=step.scene or job.scene)
        return job, Overlay.of(photo, build_graph(job.scene, text, settings), settings)

    def annotate(photo: str, question: str, settings: Any) -> tuple[Image.Image, dict[str, Any]]:
        """The overlay as PNG, and the content of graph.json."""
        with plain_errors():
            overlay = look(photo, question, settings, "graph")[1]
            return overlay.image, overlay.to_json()

    def ask(photo: str, question: str, settings: Any, conditions: str, mlm: str) -> dict[str, Any]:
        """What `gom ask --json` prints."""
        with plain_errors():
            if not (question or "").strip():
                raise GomError("Give a question.")
            chosen = choose(conditions.split(","))
            job, overlay = look(photo, question, settings, masks_for(chosen))
            answers = backend.inspector.prepare(job, chosen, [name.strip() for name in mlm.split(",") if name.strip()])
            for _ in backend.answer(answers, Event()):
                pass
            return Result(overlay, answers).to_json()

    with gr.Row(visible=False):
        inputs = [gr.File(label="photo"), gr.Textbox("", label="question"), gr.JSON({}, label="settings")]
        choices = [gr.Textbox("raw,som,gom", label="conditions"), gr.Textbox("", label="mlm")]
        overlay, result, button = gr.Image(label="overlay", format="png"), gr.JSON(label="result"), gr.Button()
    button.click(annotate, inputs, [overlay, result], api_name="annotate", concurrency_id="api", concurrency_limit=2)
    button.click(ask, inputs + choices, result, api_name="ask", concurrency_id="api", concurrency_limit=2)
