"""Graph-of-Mark: scene graphs drawn on photos, for multimodal language models. See docs/api.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .answering.answer import Answer
    from .coco import CocoFile
    from .errors import GomError
    from .image import Photo
    from .overlay import Overlay
    from .pipeline import Inspector, Result
    from .settings import Settings

__version__ = "0.1.0"
__all__ = ["Answer", "CocoFile", "GomError", "Inspector", "Overlay", "Photo", "Result", "Settings"]

_HOMES = ("answering.answer", "coco", "errors", "pipeline", "overlay", "image", "pipeline", "settings")


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `gom --help` need not wait for numpy and OpenCV.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[__all__.index(name)]}", __name__), name)
