"""A researcher's own questions, as CSV, JSON Lines or a JSON list."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from math import isfinite
from typing import Any

from ..errors import GomError
from ..formats.files import parse_json
from ..scene.geometry import Box, from_xywh
from .item import Item

Rows = Iterable[tuple[str, Any]]  # where it stands, and the row
COLUMNS = ("id", "image", "question", "expression", "answer", "bbox_xywh", "type")
NEEDED = "It needs the columns image and question (or expression), and may have id, answer, bbox_xywh and type."


def decode(data: bytes, name: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise GomError(f"{name} is not UTF-8 text. Save it as 'CSV UTF-8' or as UTF-8 JSON Lines.") from error


def json_lines(text: str, name: str) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(re.split("\r\n|\n|\r", text), 1):
        if line.strip():
            yield f"{name}, line {number}", parse_json(line, f"{name}, line {number},")


def csv_rows(text: str, name: str) -> Iterator[tuple[str, Any]]:
    lines = io.StringIO(text, newline="").readlines()
    start, delimiter, header = _header(lines, name)
    reader = csv.reader(lines[start + 1 :], delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            where = f"{name}, line {start + 1 + reader.line_num}"
            if any(cell.strip() for cell in cells[len(header) :]):
                raise GomError(f"{where} has more cells than the header. Put quotes around text with '{delimiter}'.")
            if any(cell.strip() for cell in cells) and [_column(cell) for cell in cells] != header:
                yield where, dict(zip(header, cells, strict=False))
    except csv.Error as error:
        raise GomError(f"{name}, line {start + 1 + reader.line_num}: {error}. Check its quotation marks.") from error


def _header(lines: list[str], name: str) -> tuple[int, str, list[str]]:
    """The header is the first line that names the columns, and shows the delimiter. A title may stand above it."""
    for index, line in enumerate(lines[:20]):
        for delimiter in ",;\t|":
            header = [_column(cell) for cell in next(csv.reader([line[:10_000]], delimiter=delimiter), [])]
            if "image" in header and {"question", "expression"} & set(header):
                if twice := [column for column in COLUMNS if header.count(column) > 1]:
                    raise GomError(f"{name} has two columns named {twice[0]}. Remove one.")
                return index, delimiter, header
    raise GomError(f"{name} has no header row. {NEEDED}")


def _column(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().strip('"').lower())


def items(rows: Rows) -> list[Item]:
    return [_item(where, row, number) for number, (where, row) in enumerate(rows, 1)]


def _item(where: str, raw: Any, number: int) -> Item:
    if not isinstance(raw, dict):
        raise GomError(f"{where} is not a JSON object. {NEEDED}")
    row = {_column(key): value for key, value in raw.items()}
    identity, image, question, expression, kind = (
        _text(row.get(column), f"{where}: {column}") for column in ("id", "image", "question", "expression", "type")
    )
    if not image or not (question or expression):
        raise GomError(f"{where} has no {'question' if image else 'image'}. {NEEDED}")
    identity, box = identity or str(number), _box(row.get("bbox_xywh"), where)
    given = row.get("answer")
    listed = given if isinstance(given, list) else [given]
    answers = tuple(filter(None, (_text(answer, f"{where}: answer") for answer in listed)))
    if not question or (box and not answers):
        return Item(identity, image, expression or question, "rec", "box" if box else None, box=box, type=kind)
    return Item(
        identity,
        image,
        question,
        "vqa",
        "vqa" if len(answers) == 10 else "any" if answers else None,
        answers,
        type=kind,
    )


def _text(value: Any, what: str) -> str:
    if isinstance(value, list | dict):
        raise GomError(f"{what} must be text or a number.")
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else " ".join(str(value).split())


def _box(value: Any, where: str) -> Box | None:
    if value is None or not str(value).strip():
        return None
    try:
        x, y, width, height = map(float, re.split(r"\s*[,;]\s*|\s+", str(value).strip().strip("[]()").strip()))
        if not (isfinite(x + y + width + height) and width > 0 and height > 0):
            raise ValueError
    except ValueError as error:
        raise GomError(
            f"{where}: bbox_xywh is {value!r:.60}. Write four numbers, such as [10.5, 20, 80, 60]."
        ) from error
    return from_xywh(x, y, width, height)
