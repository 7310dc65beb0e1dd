"""Right, wrong and missing verdicts on given boxes, for each set in tests/language/wordings. No model runs.

python benchmarks/wordings.py
"""

import json
from collections import Counter
from pathlib import Path

from gom_core import Settings
from gom_core.graph.build import build_graph
from gom_core.scene.detections import ANNOTATION, Detection, Scene

if __name__ == "__main__":
    for path in sorted((Path(__file__).parents[1] / "tests" / "language" / "wordings").glob("*.json")):
        document, counts = json.loads(path.read_text("utf-8")), Counter()
        objects = enumerate(document["objects"])
        found = tuple(Detection(str(n), ANNOTATION, label, tuple(box), 1, 1) for n, (label, box) in objects)
        for question, truth in document["questions"]:
            answer = build_graph(Scene((640, 480), found, True, True), question, Settings()).verdict.answer
            counts["answerable"] += truth is not None
            counts["right"] += answer is not None and answer == truth
            counts["wrong"] += answer not in (None, truth)
        print(path.stem, len(document["questions"]), "questions:", dict(counts))
