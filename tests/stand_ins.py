"""Small models with known answers, plugged in as a user's own classes would be. They see coloured squares."""

import hashlib
import time

import numpy as np
from PIL import Image

COLOURS = {"cup": (220, 30, 30), "plate": (30, 30, 220), "banana": (230, 220, 20)}
TAKES_VERDICTS = ', sends = { relation = { verdict = "unsure" }, choice = { verdict = "unsure" } }'


def still_life(cup=(60, 200), plate=(400, 220), size=(640, 480)):
    image = Image.new("RGB", size, (128, 128, 128))
    for label, (x, y) in {"cup": cup, "plate": plate}.items():
        image.paste(COLOURS[label], (x, y, x + 100, y + 100))
    return image


class Model:
    def __init__(self, spec, hardware):
        self.options = spec.options

    def note(self, call):
        if "log" in self.options:
            with open(self.options["log"], "a") as file:
                file.write(call + "\n")


class Squares(Model):
    def detect(self, image):
        self.note("detect")
        pixels, boxes, labels = np.asarray(image, int), [], []
        for label, colour in COLOURS.items():
            ys, xs = np.nonzero(abs(pixels - colour).sum(2) < 40)
            if len(xs):
                boxes.append(np.array([xs.min(), ys.min(), xs.max() + 1, ys.max() + 1]) / (image.size * 2))
                labels.append(label)
        scores = [0.42 if label == "banana" else 0.95 for label in labels]
        return {"boxes": np.reshape(boxes, (-1, 4)), "scores": np.array(scores), "labels": np.array(labels, str)}


class Boxes(Model):
    def encode(self, image):
        self.note("encode")
        return {"nothing": np.zeros(1)}

    def segment(self, encoding, prompts, frame):
        masks = [np.zeros(frame[::-1], bool) for _ in prompts]
        for mask, prompt in zip(masks, prompts, strict=True):
            box = prompt if len(prompt) == 4 else (*np.subtract(prompt, 0.05), *np.add(prompt, 0.05))
            x0, y0, x1, y1 = np.multiply(box, frame * 2).clip(0).round().astype(int)
            mask[y0:y1, x0:x1] = True
        return masks


class Slope(Model):
    def estimate(self, image):
        return np.linspace(0, 1, 64)[:, None].repeat(64, 1)


class Hashes(Model):
    def embed(self, words):
        return np.array([np.frombuffer(hashlib.sha512(word.encode()).digest(), np.int8) for word in words], np.float32)


class Parrot(Model):
    """Repeats what follows "say". Otherwise it says no if the prompt holds "not", and yes if it does not."""

    def generate(self, requests, decoding, emit, stop):
        (request,) = requests
        self.note("generate")
        if "explode" in request.prompt:
            raise RuntimeError("CUDA out of memory. Tried to allocate 2.00 GiB")
        time.sleep(self.options.get("seconds", 0))
        if "at length" in request.prompt:
            for count in range(1, 300):
                emit(0, "word " * count)
                if stop.wait(0.1):
                    self.note("stopped")
                    return ["word " * count]
        if "say " in request.prompt:
            return [request.prompt.split("say ")[1].split("\n")[0]]
        return ["No." if " not " in request.prompt else "Yes."]


class Colours(Model):
    """Says that a thing is there if its colour is."""

    def yes_probability(self, request):
        self.note("check")
        pixels = np.asarray(request.image, int)
        named = (colour for label, colour in COLOURS.items() if label in request.prompt)
        return 0.95 if any((abs(pixels - colour).sum(2) < 40).any() for colour in named) else 0.05


def write_set(folder, seconds=0, mlms=None, checker=False):
    """A model set file. Every call of a model is noted in calls.log beside it."""

    def entry(name, more=""):
        options = f"{{ log = '{folder / 'calls.log'}', seconds = {seconds} }}"
        return f'{{ adapter = "tests.stand_ins:{name}", model = "{name}", side = 320, options = {options}{more} }}'

    path = folder / "stand-ins.toml"
    path.write_text(
        f"device = 'cpu'\ndetectors = [{entry('Squares')}]\nsegmenter = {entry('Boxes')}\ndepth = {entry('Slope')}\n"
        f"words = {entry('Hashes')}\nmlms = [{mlms or entry('Parrot', TAKES_VERDICTS)}]\n"
        + f"checker = {entry('Colours')}\n"
        * checker
    )
    return path


def calls(folder):
    log = folder / "calls.log"
    return log.read_text().split() if log.exists() else []
