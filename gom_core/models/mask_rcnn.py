"""Mask R-CNN and the rest of detectron2's model zoo, used for boxes."""

import numpy as np
from detectron2 import model_zoo
from detectron2.engine import DefaultPredictor
from PIL import Image

from .catalog import ModelSpec
from .hardware import Hardware, weight_bytes
from .protocols import Found


class MaskRcnnDetector:
    def __init__(self, spec: ModelSpec, hardware: Hardware) -> None:
        config = model_zoo.get_config(spec.model, trained=True)
        config.MODEL.WEIGHTS = spec.options.get("weights", config.MODEL.WEIGHTS)
        config.MODEL.DEVICE = hardware.device
        config.MODEL.MASK_ON = False  # masks come from the segmenter
        self.predictor = DefaultPredictor(config)
        self.classes = self.predictor.metadata.thing_classes
        self.bytes = weight_bytes(self.predictor.model)

    def detect(self, image: Image.Image) -> Found:
        found = self.predictor(np.asarray(image)[:, :, ::-1])["instances"].to("cpu")  # it always takes BGR
        names = np.array(self.classes)
        boxes = found.pred_boxes.tensor.numpy() / np.array(image.size * 2)
        return Found(boxes=boxes, scores=found.scores.numpy(), labels=names[found.pred_classes.numpy()])
