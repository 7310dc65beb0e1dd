"""SAM-HQ from its authors' `.pth` files, through segment-anything-hq."""

from collections.abc import Sequence

import numpy as np
import torch
from PIL import Image
from segment_anything_hq import SamPredictor, sam_model_registry

from ..scene.geometry import Box, Point, Size
from .catalog import ModelSpec
from .hardware import Hardware, weight_bytes
from .protocols import Arrays
from .weights import local_file


class OriginalSamHq:
    def __init__(self, spec: ModelSpec, hardware: Hardware) -> None:
        path = local_file(spec, "https://huggingface.co/lkeab/hq-sam")
        self.hardware = hardware
        self.model = sam_model_registry[spec.options.get("type", "vit_h")]()
        # The package's own loader is not strict, so a file of another type would load as random weights.
        self.model.load_state_dict(torch.load(path, map_location="cpu", weights_only=True))
        self.model.eval().to(hardware.device)
        self.bytes = weight_bytes(self.model)

    @torch.inference_mode()
    def encode(self, image: Image.Image) -> Arrays:
        predictor = SamPredictor(self.model)
        with self.hardware.autocast():
            predictor.set_image(np.asarray(image), "RGB")
        return {
            "features": predictor.features.half().cpu().numpy(),
            "intermediate": predictor.interm_features[0].half().cpu().numpy(),
            "extent": np.array(predictor.input_size[::-1]),
        }

    @torch.inference_mode()
    def segment(self, encoding: Arrays, prompts: Sequence[Box] | Sequence[Point], frame: Size) -> list[np.ndarray]:
        def tensor(array: np.ndarray) -> torch.Tensor:
            return torch.tensor(array, dtype=torch.float32, device=self.hardware.device)

        predictor = SamPredictor(self.model)
        predictor.features, predictor.interm_features = tensor(encoding["features"]), [tensor(encoding["intermediate"])]
        predictor.input_size, predictor.original_size = tuple(encoding["extent"][::-1].tolist()), frame[::-1]
        predictor.is_image_set = True
        masks = []
        for prompt in prompts:
            corners = tensor(np.reshape(prompt, (1, -1, 2)) * encoding["extent"])
            given = (corners, tensor(np.ones((1, 1))), None) if len(prompt) == 2 else (None, None, corners.flatten(1))
            masks.append(predictor.predict_torch(*given, multimask_output=False)[0][0, 0].cpu().numpy())
        return masks
