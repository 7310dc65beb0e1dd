"""Weights that the operator downloads by hand."""

from pathlib import Path

from ..errors import GomError
from .catalog import ModelSpec


def local_file(spec: ModelSpec, source: str) -> Path:
    path = Path(spec.model).expanduser()
    if not path.is_file():
        raise GomError(f"The file {path.name} is missing. Download it from {source} and give its path as `model`.")
    return path
