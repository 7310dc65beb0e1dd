"""gom settings. Its output is docs/settings.md."""

import json
from argparse import Namespace
from itertools import groupby
from typing import Any

from ..settings import PAPER, controls

INTRODUCTION = """# Settings

`gom settings` prints this page. Change a setting in the app, with `--set NAME=VALUE`, or with `Settings(NAME=VALUE)`.
Distances are pixels on a photo with a long side of 640, and scale with the photo. The Paper column gives the value
under `--method paper` where it differs. A template may hold `{question}`, `{instruction}`, `{graph}` and `{ids}`."""


def markdown() -> str:
    lines = [INTRODUCTION]
    for group, members in groupby(controls(), lambda control: control["group"]):
        lines += ["", f"## {group}", "", "| Name | Values | Default | Paper | Meaning |", "|---|---|---|---|---|"]
        for control in members:
            name = control["name"]
            paper = _shown(PAPER[name]) if name in PAPER else ""
            lines.append(
                f"| `{name}` | {_values(control)} | {_shown(control['default'])} | {paper} | {control['description']} |"
            )
    return "\n".join(lines)


def _values(control: dict[str, Any]) -> str:
    if "minimum" in control:
        return f"{control['minimum']} to {control['maximum']}"
    return ", ".join(control.get("enum", ["on", "off"] if control["type"] == "boolean" else ["text"]))


def _shown(value: Any) -> str:
    text = ("on" if value else "off") if isinstance(value, bool) else json.dumps(value).strip('"')
    return f"`{text}`" if text else ""


def run(options: Namespace) -> int:
    print(markdown())
    return 0
