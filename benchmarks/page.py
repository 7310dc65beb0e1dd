"""The app as a visitor meets it: start, first overlay, sliders, a large run, and memory under load. Linux only.

python benchmarks/page.py
"""

import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import httpx
import numpy as np
from common import coco_photos, timed
from PIL import Image
from playwright.sync_api import sync_playwright

sys.path.append(str(Path(__file__).parents[1]))
from tests import stand_ins
from tests.servers import listening
from tests.ui.conftest import QUIET
from tests.visitor import Visitor

FOLDER = Path(tempfile.mkdtemp())
SLIDE = """async (value) => {
  const slider = document.querySelector('input[type=range][data-setting=top_k]'), started = performance.now();
  const changed = new Promise((done) => new MutationObserver((_, self) => { self.disconnect(); done(); })
    .observe(document.querySelector('#overlay .marks'), {childList: true}));
  slider.value = value;
  slider.dispatchEvent(new Event('input'));
  await changed;
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - started;
}"""


def megabytes(process, field="VmHWM"):
    return int(Path(f"/proc/{process.pid}/status").read_text().split(f"{field}:")[1].split()[0]) >> 10


def jpeg(path, size=None):
    buffer, image = io.BytesIO(), Image.open(path).convert("RGB")
    image.resize(size or image.size).save(buffer, "JPEG", quality=92)
    return {"name": path.name, "mimeType": "image/jpeg", "buffer": buffer.getvalue()}


def until(page, condition):
    page.wait_for_function(f"() => {condition}", polling=10, timeout=600_000)


def ask(page, question):
    page.fill("#question textarea", question)
    page.press("#question textarea", "Enter")


def meet(page, file):
    """Seconds from choosing the file to the first overlay, to the finished one, and from a question on."""
    page.evaluate("import('./gom/static/store.js').then((store) => { window.gom = store.state; })")
    before = page.evaluate("gom.view.case?.photo.digest ?? ''")
    first = timed(
        lambda: (
            page.set_input_files("#photo input", file),
            until(page, f"gom.view.case && gom.view.case.photo.digest != '{before}' && gom.drawing.detected"),
        )
    )[0]
    finished = first + timed(lambda: until(page, "gom.drawing.ready"))[0]
    question = f"Is the {page.evaluate('gom.drawing.objects[0]?.label ?? `tree`')} to the left of the window?"
    overlay = timed(lambda: (ask(page, question), until(page, "gom.view.case.question && gom.drawing.ready")))[0]
    answers = (
        overlay + timed(lambda: until(page, "gom.view.case.answers.filter((a) => a.state == 'done').length == 3"))[0]
    )
    page.click("#stop", force=True)
    return {
        "first overlay": first,
        "finished": finished,
        "question to overlay": overlay,
        "question to answers": answers,
    }


def slide(page, name):
    times = [page.evaluate(SLIDE, 1 + step % 5) for step in range(40)]
    print(f"Slider to pixels, {name}: median {median(times):.0f} ms, 95th percentile {np.percentile(times, 95):.0f} ms")


def real_models(browser):
    server = listening([sys.executable, "app.py", "--models", "cpu"], FOLDER / "log")
    seconds, (address, process) = timed(server.__enter__)
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    shown = timed(lambda: (page.goto(address), page.wait_for_selector("#gom[data-ready]")))[0]
    print(f"The server answers after {seconds:.1f} s, and the page works {shown:.1f} s later")
    page.wait_for_selector("text=Models: cpu", timeout=900_000)
    photos = coco_photos("val2017")[20:]
    rows = [meet(page, jpeg(path)) for path in photos[:9]][1:]
    print("Median of 8 photos:", {name: round(median(row[name] for row in rows), 2) for name in rows[0]})
    print(
        "48 megapixels:", {name: round(value, 2) for name, value in meet(page, jpeg(photos[10], (8000, 6000))).items()}
    )
    own = Visitor(address)
    own.token = page.evaluate("gom.view.token")
    print(
        "48-megapixel exports:",
        {
            kind: round(timed(lambda kind=kind: own.get(f"export/{kind}").raise_for_status())[0], 1)
            for kind in ("png", "svg", "json", "case")
        },
    )
    meet(page, jpeg(next(path for path in coco_photos() if path.stem.endswith("444010")), (4000, 3000)))
    ask(page, "")
    until(page, "!gom.view.case.question && gom.drawing.ready")
    page.wait_for_timeout(8000)
    slide(page, "12 megapixels, 8 objects")
    other = Visitor(address)
    other.upload(jpeg(photos[12])["buffer"], "other.jpg")
    other.post("change", {"settings": {"max_tokens": 1024, "instruction_vqa": "", "temperature": 1.9}})
    with ThreadPoolExecutor() as pool:
        pool.submit(other.ask, "Write a very long story about this picture.")
        while not any(a["state"] == "streaming" for a in other.post("change", {})["case"]["answers"]):
            page.wait_for_timeout(200)
        slide(page, "the same while an answer is generated")
        print("The answer was still under way:", other.post("change", {})["asking"])
        other.post("stop", {})
    print(f"Peak memory: {megabytes(process)} MiB")
    server.__exit__(None, None, None)


def under_load():
    """On stand-in models, so that 800 visits take a minute or two."""
    stand_ins.still_life().save(FOLDER / "table.png")
    (FOLDER / "q.csv").write_text("image,question,answer\ntable.png,Is the cup left of the plate?,yes\n")
    models, run = stand_ins.write_set(FOLDER), FOLDER / "run"
    subprocess.run(
        [sys.executable, "-m", "gom_core", "eval", FOLDER / "q.csv", "--images", FOLDER, "--models", models, "-o", run],
        check=True,
        capture_output=True,
    )
    rows = [json.loads(line) for line in (run / "results.jsonl").read_text().splitlines()]
    (run / "results.jsonl").write_text(
        "".join(json.dumps(row | {"id": str(n)}) + "\n" for n in range(10_000) for row in rows)
    )
    with listening(
        [sys.executable, "app.py", "--models", models, "--runs", run],
        FOLDER / "log",
        GRADIO_TEMP_DIR=str(FOLDER / "temp"),
    ) as (address, process):
        visitor = Visitor(address)
        opening, filtering = (
            timed(lambda text=text: visitor.post("runs/list", {"query": {"text": text}}))[0] for text in ("", "99")
        )
        print(f"A run of 10,000 questions: {opening:.2f} s to open, {filtering:.2f} s to filter")

        def visit(number):
            buffer, visitor = io.BytesIO(), Visitor(address)
            stand_ins.still_life(cup=(number % 250, number // 250 * 20)).save(buffer, "PNG", compress_level=1)
            visitor.upload(buffer.getvalue(), "table.png")
            assert len(visitor.ask("Is the cup left of the plate?")["case"]["answers"]) == 3

        for batch in range(4):
            with ThreadPoolExecutor(30) as pool:
                list(pool.map(visit, range(200 * batch, 200 * batch + 200)))
            files = sum(len(names) for _, _, names in os.walk(FOLDER / "temp"))
            print(
                f"After {200 * batch + 200} visits, 30 at once: {megabytes(process, 'VmRSS')} MiB, {files} temporary files",
                flush=True,
            )
        httpx.get(address).raise_for_status()


if __name__ == "__main__":
    print(
        f"gom --help: {min(timed(lambda: subprocess.run([sys.executable, '-m', 'gom_core', '--help'], capture_output=True, check=True))[0] for _ in range(3)):.2f} s"
    )
    with sync_playwright() as playwright:
        real_models(playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET))
    under_load()
    shutil.rmtree(FOLDER)
