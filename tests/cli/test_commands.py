import json
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile

import pytest

from gom_core.cli.reference import markdown
from tests.conftest import ROOT


def test_a_batch_goes_on_past_a_bad_photo_and_keeps_stems_apart(gom, photo, tmp_path):
    others = [shutil.copy(photo, tmp_path / name) for name in ("TABLE.webp", "table-2.png", "写真.png")]
    (tmp_path / "bad.jpg").write_text("no photo")
    status, printed = gom("annotate", photo, tmp_path / "bad.jpg", *others, "-o", tmp_path / "out")
    assert status == 1 and "bad.jpg is not a photo" in printed
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"table", "TABLE-3", "table-2", "写真"}
    assert {path.name for path in (tmp_path / "out" / "table").iterdir()} == {
        "overlay.png",
        "overlay.svg",
        "graph.json",
    }


def test_one_of_a_thing_is_counted_in_the_singular(gom, photo, tmp_path):
    assert "2 objects, 1 relation." in gom("annotate", photo, "-q", "Is the cup left of the plate?", "-o", tmp_path)[1]


def test_ask_prints_json(gom, photo):
    status, printed = gom("ask", photo, "-q", "Is the cup right of the plate?", "--json")
    answers = [(a["condition"], a["prediction"]) for a in json.loads(printed)["answers"]]
    assert (status, answers) == (0, [("raw", "yes"), ("som", "yes"), ("gom", "no")])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--set", "topk=1"], "no setting 'topk'"),
        (["--set", "top_k=99"], "less than or equal to 10"),
        (["--set", "top_k"], "NAME=VALUE"),
        (["--conditions", "raw,best"], "no condition 'best'"),
        (["--mlm", "other"], "Choose from: Parrot"),
    ],
)
def test_a_wrong_option_is_explained(gom, photo, options, message):
    status, printed = gom("ask", photo, "-q", "Hi?", *options)
    assert status == 2 and message in printed


def test_annotations_without_depth_import_neither_torch_nor_gradio(photo, tmp_path):
    annotations = [
        {"image_id": 1, "category_id": 1, "bbox": [x, 200, 90, 90], "iscrowd": x == 250} for x in (60, 250, 400)
    ]
    coco = {
        "images": [{"id": 1, "file_name": "table.png"}],
        "categories": [{"id": 1, "name": "cup"}],
        "annotations": annotations,
    }
    (tmp_path / "coco.json").write_text(json.dumps(coco))
    script = (
        "import sys; from gom_core.cli.main import main;"
        "main('annotate table.png --objects coco.json --set depth=off -o out'.split());"
        "print({'torch', 'gradio'} & set(sys.modules))"
    )
    result = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert result.stdout.endswith("set()\n")
    graph = json.loads((tmp_path / "out" / "table" / "graph.json").read_text())
    assert graph["relations"] == [{"head": 1, "relation": "left_of", "tail": 2, "modifier": None}]


def test_a_command_that_has_loaded_the_models_libraries_ends_quietly():
    script = "from gom_core.cli.main import main; main(['settings']); import torchvision"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stderr == ""


def test_the_settings_page_is_current():
    assert (ROOT / "docs" / "settings.md").read_text("utf-8") == markdown() + "\n"


def test_the_space_installs_what_the_package_needs():
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert (ROOT / "requirements.txt").read_text().splitlines() == dependencies
    assert (
        f"gradio>={re.search(r'sdk_version: ([0-9]+[.][0-9]+)', (ROOT / 'README.md').read_text('utf-8'))[1]},<7"
        in dependencies
    )


def test_the_wheel_holds_everything_under_one_package(tmp_path):
    source = shutil.copytree(
        ROOT,
        tmp_path / "source",
        ignore=shutil.ignore_patterns(".*", "build", "out", "runs", "*.egg-info", "__pycache__"),
    )
    subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, source], check=True)
    names = {name for name in zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist() if ".dist-info" not in name}
    files = (
        path.relative_to(source).as_posix()
        for top in ("gom_core", "ui", "assets")
        for path in (source / top).rglob("*.*")
    )
    assert names == {name if name.startswith("gom_core") else f"gom_core/{name}" for name in files}
