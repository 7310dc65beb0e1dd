"""The Grounding DINO family: Grounding DINO, MM Grounding DINO and LLMDet.

They read a phrase together with the photo, so nothing of the photo can be encoded ahead: each phrase is a whole pass.
"""

import numpy as np
import torch
from PIL import Image
from transformers import AutoModelForZeroShotObjectDetection, AutoProcessor

from .catalog import ModelSpec
from .hardware import Hardware, weight_bytes
from .network import pretrained
from .protocols import Arrays, Found

KEPT = 50


class GroundingDetector:
    def __init__(self, spec: ModelSpec, hardware: Hardware) -> None:
        self.hardware = hardware
        self.processor = pretrained(AutoProcessor, spec)
        self.model = pretrained(AutoModelForZeroShotObjectDetection, spec).to(hardware.device)
        self.bytes = weight_bytes(self.model)
        self.where = f"{hardware.device}, float32"

    def encode(self, image: Image.Image) -> Arrays:
        return {"photo": np.asarray(image)}

    @torch.inference_mode()
    def find(self, encoding: Arrays, phrase: str) -> Found:
        # These models are trained on lower-case phrases, each ended by a full stop.
        text = phrase.lower().replace(".", " ") + "."
        inputs = self.processor(
            images=Image.fromarray(encoding["photo"]),
            text=text,
            truncation=True,
            max_length=self.model.config.max_text_len,
            return_tensors="pt",
        ).to(self.hardware.device)
        found = self.processor.post_process_grounded_object_detection(
            self.model(**inputs), inputs["input_ids"], threshold=0.0
        )[0]
        boxes, scores = found["boxes"].cpu().numpy(), found["scores"].cpu().numpy()
        best = np.argsort(-scores, kind="stable")[:KEPT]
        return Found(boxes=boxes[best], scores=scores[best], labels=np.full(len(best), phrase))
