"""Print one half of the question suite as JSON Lines for gom eval, with each question's family as its type.

python benchmarks/suite.py report [FAMILY...] > runs/report.jsonl

The suite is split by photo. The method is designed on `design`; `report` is opened only to report.
"""

import json
import sys

from common import DATA, half_of, json_lines

if __name__ == "__main__":
    half, *families = sys.argv[1:]
    for path in sorted((DATA / "suite").glob("*.jsonl")):
        for row in json_lines(path) if path.stem in families or not families else ():
            if half_of(row["image"]) == half:
                print(json.dumps(row | {"type": path.stem}))
