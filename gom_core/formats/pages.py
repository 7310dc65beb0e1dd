"""Building blocks for self-contained HTML pages. Whatever passes through them stays text."""

import base64
from collections.abc import Sequence

from ..marks.svg import escape

STYLE = """
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif; }
body { max-width: 72rem; margin: 2rem auto; padding: 0 1rem; }
table { border-collapse: collapse; margin: 1rem 0; font-variant-numeric: tabular-nums; }
th, td { padding: .3rem .7rem; border-bottom: 1px solid #8885; text-align: left; vertical-align: top; }
img, svg { max-width: 100%; height: auto; } img { width: 34rem; margin-right: 1rem; }
pre { white-space: pre-wrap; } summary { cursor: pointer; margin: .4rem 0; }
"""


def page(title: str, parts: Sequence[str]) -> bytes:
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}"><title>{escape(title)}</title>'
        f"<style>{STYLE}</style>{tag('h1', title)}{''.join(parts)}</html>"
    ).encode()


def tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"


def table(rows: Sequence[Sequence[object]]) -> str:
    """The first row is the header."""
    lines = ("".join(tag("td" if index else "th", str(cell)) for cell in row) for index, row in enumerate(rows))
    return f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>" if rows else ""


def folded(title: str, markup: str) -> str:
    return f"<details>{tag('summary', title)}{markup}</details>" if markup else ""


def picture(png: bytes, description: str) -> str:
    return f'<img alt="{escape(description)}" src="data:image/png;base64,{base64.b64encode(png).decode()}">'
