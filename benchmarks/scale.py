"""Large inputs through the command line: a VQAv2-sized file, a long run's memory, 100 objects, 48 megapixels.

python benchmarks/scale.py
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from common import timed
from PIL import Image

from gom_core.evaluation.datasets import read_questions

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT))
from tests import stand_ins  # noqa: E402


def gom(folder, *arguments):
    """Seconds and peak megabytes of the command."""
    # Started from a small process, so that its peak does not start from this process's size.
    measure = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True); print(resource.getrusage(-1).ru_maxrss >> 10)"
    command = [sys.executable, "-c", measure, sys.executable, "-m", "gom_core", *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": str(ROOT), "GOM_CACHE_GB": "0"}
    seconds, peak = timed(lambda: subprocess.check_output(command, cwd=folder, env=environment, text=True))
    return f"{seconds:.1f} s, {peak.strip()} MiB"


def crowd(folder, size):
    rng, (width, height) = random.Random(0), size
    Image.effect_noise((400, 300), 40).convert("RGB").resize(size).save(folder / "crowd.jpg")
    annotations = []
    for _ in range(100):
        x, y, w, h = rng.random() * 0.9 * width, rng.random() * 0.8 * height, width / 12, height / 6
        outline = [x + w / 2, y, x + w, y + h / 2, x + w / 2, y + h, x, y + h / 2]
        annotations.append({"image_id": 1, "category_id": 1, "bbox": [x, y, w, h], "segmentation": [outline]})
    coco = {
        "images": [{"id": 1, "file_name": "crowd.jpg"}],
        "categories": [{"id": 1, "name": "person"}],
        "annotations": annotations,
    }
    (folder / "coco.json").write_text(json.dumps(coco))
    cost = gom(
        folder,
        "annotate",
        "crowd.jpg",
        "--objects",
        "coco.json",
        "--method",
        "paper",
        "--set",
        "depth=off",
        "-o",
        "out",
    )
    print(
        f"100 objects at {width}x{height}: {cost};",
        json.loads((folder / "out/crowd/graph.json").read_text())["seconds"],
    )


def long_run(folder):
    for number in range(1000):
        stand_ins.still_life(cup=(number % 250, number // 250 * 20)).save(folder / f"{number}.png", compress_level=1)
    for count in (100, 1000):
        (folder / "q.csv").write_text(
            "image,question,answer\n" + "".join(f"{n}.png,Is the cup left of the plate?,yes\n" for n in range(count))
        )
        print(
            f"eval on {count} photos, stand-in models:",
            gom(
                folder,
                "eval",
                "q.csv",
                "--images",
                ".",
                "--conditions",
                "gom",
                "--models",
                stand_ins.write_set(folder),
                "-o",
                f"run-{count}",
            ),
        )


def vqa_sized(folder, count=214_354):
    answers = [{"answer": "yes", "answer_confidence": "yes", "answer_id": number} for number in range(10)]
    questions = [{"image_id": n // 5, "question": f"What is in picture {n}?", "question_id": n} for n in range(count)]
    (folder / "q.json").write_text(
        json.dumps({"data_type": "mscoco", "data_subtype": "val2014", "questions": questions})
    )
    (folder / "a.json").write_text(
        json.dumps(
            {"annotations": [{"question_id": n, "answer_type": "other", "answers": answers} for n in range(count)]}
        )
    )
    print(
        f"{count} VQA questions with their answers load in {timed(lambda: read_questions(folder / 'q.json', folder / 'a.json'))[0]:.1f} s"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        crowd(Path(name), (640, 480))
        crowd(Path(name), (8000, 6000))
        long_run(Path(name))
        vqa_sized(Path(name))
