"""Reading users' files, with messages that name the file and the cause."""

import json
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ..errors import GomError


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise GomError(f"{path}: {error.strerror}. Check the path.") from error


def parse_json(data: bytes | str, name: str) -> Any:
    try:
        return json.loads(data)
    except (ValueError, RecursionError) as error:
        raise GomError(f"{name} is not valid JSON: {error}.") from error


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    place = ".".join(map(str, problem["loc"]))
    return (f"{place}: " if place else "") + problem["msg"].removeprefix("Value error, ")
