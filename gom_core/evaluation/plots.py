"""The report's figures, as PNG."""

import io
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..marks.palette import PALETTE
from .summary import DENSITY_BINS, MODALITIES


def figures(conditions: dict[str, Any]) -> dict[str, bytes]:
    """By title. A figure for which the run has no conditions is left out."""
    scored = {name: entry for name, entry in conditions.items() if entry["accuracy"] is not None}
    modalities = {label: scored[name] for name, label in MODALITIES.items() if name in scored}
    with_edges = {name: entry["by_edges"] for name, entry in scored.items() if "causes" in entry}
    drawn = {}
    for title, draw, data in (
        ("Accuracy by condition", _intervals, scored),
        ("Accuracy by modality", _intervals, modalities if len(modalities) > 1 else {}),
        ("Accuracy against graph density", _density, with_edges),
    ):
        if data:
            figure = Figure((6.4, 3.6), layout="constrained")
            axes = figure.subplots()
            axes.set_title(title, loc="left")
            axes.spines[["top", "right"]].set_visible(False)
            draw(axes, data)
            buffer = io.BytesIO()
            figure.savefig(buffer, format="png", dpi=140)
            drawn[title] = buffer.getvalue()
    return drawn


def _intervals(axes: Axes, entries: dict[str, Any]) -> None:
    axes.hlines(
        list(entries), *zip(*(entry["interval"] for entry in entries.values()), strict=True), color=PALETTE[1], lw=3
    )
    axes.plot([entry["accuracy"] for entry in entries.values()], list(entries), "o", color=PALETTE[5])
    axes.set(xlabel="accuracy (%), with 95% interval", ylim=(len(entries) - 0.5, -0.5))
    axes.grid(axis="x", alpha=0.3)


def _density(axes: Axes, conditions: dict[str, Any]) -> None:
    labels = [label for _, label in DENSITY_BINS]
    for colour, (name, bins) in zip(PALETTE, conditions.items(), strict=False):
        places = [index for index, label in enumerate(labels) if label in bins]
        values = [bins[labels[index]] for index in places]
        axes.plot(places, [value["accuracy"] for value in values], color=colour, label=name)
        axes.scatter(places, [v["accuracy"] for v in values], [8 * v["count"] ** 0.5 for v in values], color=colour)
    axes.set_xticks(range(len(labels)), labels)
    axes.set(xlabel="edges in the graph (larger dots hold more questions)", ylabel="accuracy (%)", ylim=(-3, 103))
    axes.legend(fontsize="small", frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
