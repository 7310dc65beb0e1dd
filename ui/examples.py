"""The bundled examples: saved cases, which open with no model loaded."""

import json
import zipfile
from functools import cache

from gom_core.cases.case import Case
from gom_core.errors import GomError
from gom_core.formats import case_file
from gom_core.formats.paths import ASSETS
from gom_core.scene.photo import Photo

from .http import thumbnail


@cache
def questions() -> dict[str, str]:
    """By the example's name."""
    found = {}
    for path in sorted((ASSETS / "examples").glob("*.gom")):
        with zipfile.ZipFile(path) as archive:
            found[path.stem] = json.loads(archive.read("case.json"))["question"]
    return found


def load(name: str) -> Case:
    if name not in questions():
        raise GomError("There is no such example.")
    return case_file.loads((ASSETS / "examples" / f"{name}.gom").read_bytes(), name)


@cache
def picture(name: str) -> bytes:
    photo: Photo = load(name).photo
    return thumbnail(photo)


def made_with(case: Case) -> str:
    return ", ".join(dict.fromkeys([*case.scene.models, *(answer.model for answer in case.answers)]))
