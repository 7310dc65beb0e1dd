"""Monocular depth through transformers: DPT, Depth Anything and the like."""

from math import log
from typing import Any

import numpy as np
import torch
from PIL import Image
from transformers import AutoConfig, AutoImageProcessor, AutoModelForDepthEstimation

from .catalog import ModelSpec
from .hardware import Hardware
from .network import Network, pretrained

METRIC_TYPES = {"zoedepth", "glpn", "depth_pro"}
# A card spends 0.1 s planning each new shape, so a photo is stretched to the nearest of these.
ASPECTS = (9 / 16, 2 / 3, 3 / 4, 1, 4 / 3, 3 / 2, 16 / 9)


def _estimate(model: Any, pixels: torch.Tensor) -> tuple[torch.Tensor, ...]:
    return (model(pixel_values=pixels).predicted_depth,)


class TransformersDepth:
    def __init__(self, spec: ModelSpec, hardware: Hardware) -> None:
        config = pretrained(AutoConfig, spec)
        metric = config.model_type in METRIC_TYPES or getattr(config, "depth_estimation_type", None) == "metric"
        self.metric = spec.options.get("metric", metric)
        self.processor = pretrained(AutoImageProcessor, spec)
        self.hardware, self.side = hardware, spec.side
        # On the CPU: ZeroGPU allows no work on the card while models load.
        shape = self._pixels(Image.new("RGB", (64, 64)), return_tensors="pt").shape
        self.network = Network(
            spec, hardware, lambda: pretrained(AutoModelForDepthEstimation, spec), _estimate, [shape]
        )
        self.bytes = self.network.bytes

    def estimate(self, image: Image.Image) -> np.ndarray:
        depth = self.network(self._pixels(image, **self.hardware.pixels))[0][0].cpu().numpy()
        # Relative models give inverse depth, where higher is nearer already. Metric ones give distance.
        return 1 / np.maximum(depth, 1e-3) if self.metric else depth

    def _pixels(self, image: Image.Image, **output: str) -> torch.Tensor:
        options: dict[str, Any] = {"size": {"height": self.side, "width": self.side}} if self.side else {}
        if getattr(self.processor, "keep_aspect_ratio", False):
            aspect = min(ASPECTS, key=lambda aspect: abs(log(aspect * image.height / image.width)))
            short = self.side or self.processor.size["height"]
            size = {"height": round(short * max(1, 1 / aspect)), "width": round(short * max(1, aspect))}
            options = {"size": size, "keep_aspect_ratio": False}
        return self.processor(images=image, **options, **output)["pixel_values"]
