"""The Gradio app: one page, its queue, and the routes beside it."""

import os
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from gom_core.formats.paths import cache_dir

# Gradio reads these as it is imported.
os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("GRADIO_TEMP_DIR", str(cache_dir() / "uploads"))

import gradio as gr
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from gom_core import limits
from gom_core.inspector import Inspector
from gom_core.settings import Settings

from .api import add_endpoints, plain_errors
from .backend import Backend, ZeroGpuBackend
from .routes import case_routes
from .run_routes import run_routes
from .runs import Runs
from .work import Order, Work
from .workspace import Workspaces

STATIC = Path(__file__).parent / "static"
UPLOAD_SECONDS = 600
# The page starts queued work by an event, and is told by a number on a hidden element to look again.
BELL = """
window.addEventListener('gom-order', (event) => trigger('submit', event.detail));
watch('value', () => window.dispatchEvent(new CustomEvent('gom-bell', {detail: props.value})));
import(new URL('gom/static/main.js', location.href.split(/[?#]/)[0].replace(/\\/?$/, '/')));
"""


def build(work: Work, settings: Settings) -> gr.Blocks:
    rings = count()

    def carry_out(event: gr.EventData) -> Iterator[str]:
        order = Order.model_validate(event._data)
        with plain_errors():
            for _ in work.carry_out(order):
                yield f"{order.ticket} {next(rings)}"
        yield f"{order.ticket} {next(rings)}"

    cleaning = (UPLOAD_SECONDS // 2, UPLOAD_SECONDS)
    with gr.Blocks(
        title="Graph-of-Mark Inspector", analytics_enabled=False, fill_width=True, delete_cache=cleaning
    ) as app:
        gr.HTML(html_template=(STATIC / "page.html").read_text("utf-8"), js_on_load=None, apply_default_css=False)
        bell = gr.HTML("", html_template="<i hidden></i>", js_on_load=BELL, elem_id="bell")
        at_once = int(os.environ.get("GOM_CONCURRENCY", 32))
        bell.submit(
            carry_out, None, bell, show_progress="hidden", trigger_mode="multiple", concurrency_limit=at_once,
            api_visibility="undocumented",
        ).failure(None, js="() => { window.dispatchEvent(new CustomEvent('gom-refused')); }")  # fmt: skip
        add_endpoints(work.backend, settings)
    return app.queue(max_size=int(os.environ.get("GOM_QUEUE", 64)), api_open=False)


def choose_backend(inspector: Inspector) -> Backend:
    if os.environ.get("SPACES_ZERO_GPU", "").lower() not in ("1", "t", "true"):
        return Backend(inspector)
    os.environ.setdefault("GOM_CUDA_GRAPHS", "0")  # workers are short-lived, and their weights are moved for them
    import spaces  # before torch, which nothing has imported yet

    return ZeroGpuBackend(inspector, spaces.GPU)


def serve(inspector: Inspector, settings: Settings, runs: Sequence[Path], host: str | None, port: int | None) -> None:
    backend, workspaces, offered = choose_backend(inspector), Workspaces(settings), Runs(runs)
    work = Work(backend, workspaces, offered)
    backend.before_launch()
    routes = [
        Mount("/gom/static", StaticFiles(directory=STATIC)),
        *case_routes(work).routes,
        *run_routes(offered, workspaces).routes,
    ]
    app = build(work, settings)
    app.launch(
        server_name=host,
        server_port=port,
        prevent_thread_lock=True,
        app_kwargs={"routes": routes},
        theme=gr.themes.Base(font=["system-ui", "sans-serif"], font_mono=["ui-monospace", "monospace"]),
        head='<link rel="stylesheet" href="gom/static/style.css">',
        footer_links=["api"],
        max_file_size=limits.PHOTO_BYTES,
        max_threads=128,
        ssr_mode=False,
        run_history=False,
        enable_monitoring=False,
    )
    backend.after_launch()
    app.block_thread()
