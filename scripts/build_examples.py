"""Make the saved cases in assets/examples from the photos in scikit-image's `skimage/data` folder.

python scripts/build_examples.py FOLDER
"""

import sys
from pathlib import Path

from gom_core import Inspector, Photo, Settings
from gom_core.answering.asking import generate
from gom_core.answering.conditions import PAPER_CONDITIONS
from gom_core.cases.case import Case
from gom_core.formats import case_file
from gom_core.scene.detections import Scene

FOLDER = Path(__file__).parents[1] / "assets" / "examples"
EXAMPLES = {
    "astronaut.png": ("Is the helmet to the left or to the right of the flag?", {"also_find": "woman, space shuttle"}),
    "camera.png": ("Is the tripod to the left of the man?", {}),
    "coffee.png": ("Is the spoon to the left of the cup?", {"also_find": "saucer"}),
    "rocket.jpg": ("the tower on the right", {"task": "rec", "also_find": "rocket"}),
}

if __name__ == "__main__":
    inspector = Inspector("cpu")
    for name, (question, changes) in EXAMPLES.items():
        photo = Photo.open(Path(sys.argv[1], name))
        case = Case(photo, Scene(photo.size), question, Settings(**changes))
        case.scene = inspector.perceive(case.job("candidates"))[0]
        case.answers = inspector.prepare(case.job(), [*PAPER_CONDITIONS, "gom"])
        for _ in generate(inspector.models, case.answers):
            pass
        print(name, case.overlay().triplets, {answer.condition: answer.error or answer.text for answer in case.answers})
        (Path(__file__).parents[1] / "assets" / "examples" / f"{Path(name).stem}.gom").write_bytes(
            case_file.dumps(case)
        )
