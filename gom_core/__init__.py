"""Graph-of-Mark: scene graphs drawn on photos, for multimodal language models. See docs/api.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .answering.answer import Answer
    from .errors import GomError
    from .formats.coco import CocoFile
    from .inspector import Inspector, Result
    from .marks.overlay import Overlay
    from .scene.photo import Photo
    from .settings import Settings

__version__ = "0.1.0"
__all__ = ["Answer", "CocoFile", "GomError", "Inspector", "Overlay", "Photo", "Result", "Settings"]

_HOMES = {
    "Answer": "answering.answer",
    "CocoFile": "formats.coco",
    "GomError": "errors",
    "Inspector": "inspector",
    "Overlay": "marks.overlay",
    "Photo": "scene.photo",
    "Result": "inspector",
    "Settings": "settings",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `gom --help` need not wait for numpy and OpenCV.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)
