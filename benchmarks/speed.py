"""The cpu set against plain fp32 transformers calls, photo by photo in one run: time and quality.

python benchmarks/speed.py [PHOTOS]

On a machine with a CUDA card, both sides use it.
"""

import sys
from itertools import combinations
from statistics import fmean, median
from types import SimpleNamespace

import cv2
import numpy as np
import torch
import transformers as hf
from common import COCO, coco_photos, matches, timed

from gom_core import CocoFile, Inspector, Overlay, Photo, Settings
from gom_core.answering.asking import generate
from gom_core.graph.build import build_graph
from gom_core.perception import Job
from gom_core.scene import Scene

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
CONFIDENCE = 0.9


class Plain:
    """Each model called as its model card shows."""

    def __init__(self, mlm):
        def load(kind, name):
            return hf.AutoProcessor.from_pretrained(name), kind.from_pretrained(name, dtype=torch.float32).to(DEVICE)

        self.detr = load(hf.AutoModelForObjectDetection, "facebook/detr-resnet-50")
        self.owl = load(hf.AutoModelForZeroShotObjectDetection, "google/owlvit-base-patch32")
        self.sam = load(hf.SamModel, "facebook/sam-vit-base")
        self.dpt = load(hf.AutoModelForDepthEstimation, "Intel/dpt-large")
        self.mlm, self.tiling = load(hf.AutoModelForImageTextToText, mlm.model), mlm.options

    @staticmethod
    def call(pair, **inputs):
        prepared = pair[0](**inputs, return_tensors="pt").to(DEVICE)
        return prepared, pair[1](**prepared)

    @torch.inference_mode()
    def perceive(self, image, phrases):
        outputs = self.call(self.detr, images=image)[1]
        found = self.detr[0].post_process_object_detection(outputs, CONFIDENCE, [image.size[::-1]])[0]
        names, boxes = self.detr[1].config.id2label, found["boxes"].tolist()
        objects = [SimpleNamespace(label=names[int(n)], box=b) for n, b in zip(found["labels"], boxes, strict=True)]
        self.call(self.owl, images=image, text=[phrases])
        prepared, outputs = self.call(self.sam, images=image, input_boxes=[boxes or [[0, 0, 9, 9]]])
        sizes = prepared["original_sizes"], prepared["reshaped_input_sizes"]
        masks = self.sam[0].post_process_masks(outputs.pred_masks, *sizes)[0]
        best = outputs.iou_scores[0].argmax(-1)
        for index, item in enumerate(objects):
            item.pixels, item.score = masks[index, best[index]].cpu().numpy(), float(found["scores"][index])
        return objects, self.call(self.dpt, images=image)[1].predicted_depth[0].cpu().numpy()

    @torch.inference_mode()
    def answer(self, prompt):
        processor, model = self.mlm
        chat = [{"role": "user", "content": [{"type": "image"}, {"type": "text", "text": prompt.text}]}]
        text = processor.apply_chat_template(chat, add_generation_prompt=True)
        inputs = processor(text=text, images=[prompt.picture], return_tensors="pt", **self.tiling).to(DEVICE)
        return model.generate(**inputs, max_new_tokens=32, do_sample=False)


def to_overlay(inspector, job):
    """Seconds to the first overlay and to the finished one, and the scene."""

    def draw(scene):
        return Overlay.of(job.photo, build_graph(scene, job.question, job.settings), job.settings).image

    first, scene = timed(
        lambda: inspector.perceive(
            Job(job.photo, job.scene, job.question, job.settings.changed(depth="off"), masks="none")
        )[0]
    )
    first += timed(lambda: draw(scene))[0]
    rest, scene = timed(
        lambda: inspector.perceive(Job(job.photo, scene, job.question, job.settings, masks=job.masks))[0]
    )
    return first, first + rest + timed(lambda: draw(scene))[0], scene


def quality(objects, truth, masks, size):
    """Objects found, how many of them are true, and the mask IoU of those."""
    objects = sorted(objects, key=lambda item: -item.score)
    overlaps = []
    for item, claimed in zip(objects, matches(objects, truth, lambda a, b: a.label == b.label), strict=True):
        if claimed and masks[claimed.key]:
            true = masks[claimed.key].to_array() > 0
            own = (
                cv2.resize(np.ascontiguousarray(item.pixels, np.uint8), size, interpolation=cv2.INTER_NEAREST_EXACT) > 0
            )
            overlaps.append((own & true).sum() / (own | true).sum())
    return len(objects), overlaps


def same_depth_order(a, b, masks, size):
    medians = [
        [np.median(cv2.resize(depth.astype(np.float32), size)[mask.to_array() > 0]) for mask in masks if mask]
        for depth in (a, b)
    ]
    return [(p[0] > q[0]) == (p[1] > q[1]) for p, q in combinations(zip(*medians, strict=True), 2)]


def main(count):
    inspector, annotations = Inspector("cpu"), CocoFile.open(COCO / "instances.json")
    plain, settings = Plain(inspector.models.mlm(None).spec), Settings(depth="on")
    times, found, overlaps, orders, true_count = [], [0, 0], [[], []], [], 0
    for number, path in enumerate(coco_photos("val2017")[: count + 1]):
        photo = Photo.open(path)
        truth = annotations.scene(photo)
        a, b, c = [*dict.fromkeys([*(d.label for d in truth.detections), "window", "tree", "wall"])][:3]
        question = f"Is the {a} to the left of the {b}?"
        row = {}
        row["plain"], (objects, depth) = timed(lambda: plain.perceive(photo.preview, [a, b]))  # noqa: B023
        # Masks for every detected object, as the plain calls make, though the question needs only two.
        row["first"], row["finished"], scene = to_overlay(
            inspector, Job(photo, Scene(photo.size), question, settings, masks="detected")
        )
        row["new question"] = to_overlay(inspector, Job(photo, scene, f"Is the small {c} behind the {a}?", settings))[1]
        answers = inspector.prepare(Job(photo, scene, question, settings), ["raw", "som", "gom"])
        row["answers"] = timed(lambda: list(generate(inspector.models, answers)))[0]  # noqa: B023
        row["plain answers"] = timed(lambda: [plain.answer(answer.prompt) for answer in answers])[0]  # noqa: B023
        if not number:  # it loads the models and warms them up
            continue
        times.append(row)
        scene = inspector.perceive(Job(photo, scene, "", settings, masks="detected"))[0]
        own = [
            SimpleNamespace(label=n.label, box=n.box, score=n.score, pixels=n.shape(photo.size).to_array())
            for n in build_graph(scene, "", settings).detected
        ]
        for side, items in enumerate((objects, own)):
            total, matched = quality(items, truth.detections, truth.masks, photo.size)
            found[side] += total
            overlaps[side] += matched
        true_count += len(truth.detections)
        orders += same_depth_order(depth, scene.depth, truth.masks.values(), photo.size)
    seconds = {name: median(row[name] for row in times) for name in times[0]}
    print(
        f"Median seconds on {len(times)} photos, {DEVICE}:", {name: round(value, 2) for name, value in seconds.items()}
    )
    for name, baseline in (("first", "plain"), ("finished", "plain"), ("answers", "plain answers")):
        print(f"{name}: {seconds[baseline] / seconds[name]:.1f}x")
    for side, name in enumerate(("plain", "ours")):
        print(
            f"{name}: detection F1 {2 * len(overlaps[side]) / (found[side] + true_count):.3f}, mask IoU {fmean(overlaps[side]):.3f}"
        )
    print(f"Depth order the same for {100 * fmean(orders):.1f}% of {len(orders)} pairs")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 12)
