"""How often each detector is right at each score, on the COCO train2017 photos: the basis of `even_score`.

python benchmarks/calibration.py [MODEL_SET]
"""

import json
import sys
from bisect import bisect
from collections import Counter
from types import SimpleNamespace

from common import COCO, coco_photos, matches

from gom_core import CocoFile, Inspector, Photo
from gom_core.scene.geometry import scaled

BOUNDS = [0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95]
PRESENT = 0.85  # assumed: how often a thing that a question names is in the photo


def boxes(found, size):
    items = zip(found["labels"], found["boxes"].tolist(), found["scores"], strict=True)
    return sorted(
        (SimpleNamespace(label=n, box=scaled(b, *size), score=s) for n, b, s in items), key=lambda item: -item.score
    )


def main(choice):
    models, annotations = Inspector(choice).models, CocoFile.open(COCO / "instances.json")
    classes = [category["name"] for category in json.loads((COCO / "instances.json").read_text())["categories"]]
    counts = {resident.spec.title: Counter() for resident in models.detectors + models.open_detectors}
    for path in coco_photos("train2017"):
        photo = Photo.open(path)
        truth = annotations.scene(photo).detections
        for resident in models.detectors:
            found = boxes(resident.get().detect(photo.preview), photo.size)
            for item, claimed in zip(found, matches(found, truth, lambda a, b: a.label == b.label), strict=True):
                counts[resident.spec.title][bisect(BOUNDS, item.score), "right" if claimed else "wrong"] += 1
        for resident in models.open_detectors:
            encoding = resident.get().encode(photo.preview)
            for name in classes:
                best = boxes(resident.get().find(encoding, name), photo.size)[:1]
                outcome = "right" if matches(best, truth, lambda a, b: a.label == b.label, 0.4)[0] else "wrong"
                counts[resident.spec.title][
                    bisect(BOUNDS, best[0].score), outcome if any(d.label == name for d in truth) else "absent"
                ] += 1
    for name, count in counts.items():
        absent = sum(number for (_, outcome), number in count.items() if outcome == "absent")
        weight = absent and (1 - PRESENT) / PRESENT * (count.total() - absent) / absent
        shares = {
            bound: round(count[band, "right"] / total, 2)
            for band, bound in enumerate(BOUNDS, 1)
            if (total := count[band, "right"] + count[band, "wrong"] + weight * count[band, "absent"])
        }
        print(name, "share right, from each score to the next:", shares)


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else "cpu")
