"""How often a question about "the X" gets a verdict, where X is in the photo and where it is not.

python benchmarks/absent.py report

On one half of the COCO val2017 photos. The absent classes are the three that most often share a photo with its
contents. The present ones are up to three of its classes, the largest first, that cover 1% of it or more.
"""

import json
import sys
from collections import Counter, defaultdict
from itertools import permutations

from common import COCO, coco_photos, half_of

from gom_core import Inspector, Photo, Settings

ASKED = 3
LEAST_SHARE = 0.01


def classes_by_photo():
    """For each photo, the largest share of it that an object of each class covers."""
    document = json.loads((COCO / "instances.json").read_text())
    names = {category["id"]: category["name"] for category in document["categories"]}
    images = {image["id"]: image for image in document["images"]}
    shares = defaultdict(Counter)
    for annotation in document["annotations"]:
        image = images[annotation["image_id"]]
        share = annotation["area"] / (image["width"] * image["height"])
        shares[image["file_name"]] |= {names[annotation["category_id"]]: share}
    return shares, list(names.values())


if __name__ == "__main__":
    shares, classes = classes_by_photo()
    together = Counter(pair for present in shares.values() for pair in permutations(present, 2))
    inspector, asked, answered = Inspector("cpu", disk_cache=True), Counter(), Counter()
    for path in (path for path in coco_photos("val2017") if half_of(path) == sys.argv[1]):
        photo, present = Photo.open(path), shares[path.name]
        others = [name for name in classes if name not in present]
        groups = {
            "absent": sorted(others, key=lambda name: -sum(together[seen, name] for seen in present))[:ASKED],
            "present": [name for name, share in present.most_common(ASKED) if share >= LEAST_SHARE],
            "present, under 1%": [name for name, share in present.most_common() if share < LEAST_SHARE][:1],
        }
        for group, names in groups.items():
            for name in names:
                for checks in (True, False):
                    settings = Settings(check_finds=checks, geometry="box", masks=False)
                    overlay = inspector.annotate(photo, f"Is the {name} on the left or on the right?", settings)
                    asked[group, checks] += 1
                    answered[group, checks] += overlay.evidence.answer is not None
    for (group, checks), count in sorted(asked.items()):
        got = answered[group, checks]
        print(f"{group:18} check_finds={checks!s:6} {got} of {count} get a verdict ({got / count:.1%})")
