"""The conditions that can be compared. They differ only in the picture and in what the graph adds to the text."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from ..errors import GomError


@dataclass(frozen=True)
class Condition:
    title: str
    objects: Literal["none", "all", "filtered"]
    picture: Literal["photo", "masks", "marks"]
    edges: bool = False  # as text
    style: dict[str, Any] = field(default_factory=dict)
    verdict: bool = False
    chooses: bool = False  # for each question, by the settings and the model's entry

    @property
    def has_ids(self) -> bool:
        return self.picture == "marks" or self.edges


def _paper_variant(title: str, id_style: str, labels: bool) -> Condition:
    style = {"id_style": id_style, "relation_labels": labels, "masks": True, "arrows": True}
    return Condition(title, "filtered", "marks", False, style)


CONDITIONS = {
    "raw": Condition("Plain photo", "none", "photo"),
    "segmented": Condition("Masks only", "all", "masks", False, {"masks": True}),
    "som": Condition("Set-of-Mark", "all", "marks", False, {"masks": True, "id_style": "numeric"}),
    "gom-text": _paper_variant("GoM, text IDs", "class_id", False),
    "gom-num": _paper_variant("GoM, numeric IDs", "numeric", False),
    "gom-text-labels": _paper_variant("GoM, text IDs and labels", "class_id", True),
    "gom-num-labels": _paper_variant("GoM, numeric IDs and labels", "numeric", True),
    "triplets": Condition("Graph as text only", "filtered", "photo", True),
    "gom-visual": Condition("GoM, picture only", "filtered", "marks"),
    "gom+triplets": Condition("GoM, picture and edges", "filtered", "marks", True),
    "gom+verdict": Condition("GoM, picture and verdict", "filtered", "marks", verdict=True),
    "gom": Condition("Graph-of-Mark", "filtered", "marks", chooses=True),
}
DEFAULT_CONDITIONS = ("raw", "som", "gom")
PAPER_CONDITIONS = tuple(CONDITIONS)[:7]


def choose(names: Iterable[str]) -> list[str]:
    """Checked names, each once. `all` and `paper` stand for several."""
    groups = {"all": tuple(CONDITIONS), "paper": PAPER_CONDITIONS}
    typed = filter(None, (name.strip().lower() for name in names))
    chosen = list(dict.fromkeys(one for name in typed for one in groups.get(name, (name,))))
    unknown = [name for name in chosen if name not in CONDITIONS]
    if unknown or not chosen:
        problem = f"There is no condition '{unknown[0]}'" if unknown else "No condition is chosen"
        raise GomError(f"{problem}. Choose from: {', '.join(CONDITIONS)}, all, paper.")
    return chosen
