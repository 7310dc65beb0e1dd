"""SAM, SAM 2 and SAM-HQ through transformers: one costly encoding, then cheap prompts."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import cv2
import numpy as np
import torch
import transformers
from PIL import Image

from ..errors import GomError
from ..scene.geometry import Box, Point, Size
from .catalog import ModelSpec
from .hardware import Hardware, weight_bytes
from .network import Network, on_device, pretrained
from .protocols import Arrays

CLASSES = {"sam": "SamModel", "sam_hq": "SamHQModel", "sam2": "Sam2Model", "sam2_video": "Sam2Model"}
GPU_BATCH = 8


def _encode(model: Any, pixels: torch.Tensor) -> tuple[torch.Tensor, ...]:
    embeddings = model.get_image_embeddings(pixels)
    if isinstance(model, transformers.SamHQModel):
        # SAM-HQ's decoder reads the first intermediate embedding, and gives plain SAM masks without it.
        return embeddings[0], embeddings[1][0]
    return tuple(embeddings) if isinstance(embeddings, list) else (embeddings,)


def _embedding_arguments(model: Any, parts: Sequence[torch.Tensor]) -> dict[str, Any]:
    if isinstance(model, transformers.SamHQModel):
        return {"image_embeddings": parts[0], "intermediate_embeddings": [parts[1]]}
    return {"image_embeddings": list(parts) if len(parts) > 1 else parts[0]}


def _decode(model: Any, corners: torch.Tensor, *parts: torch.Tensor) -> tuple[torch.Tensor, ...]:
    """The best mask's logits for each prompt, which is one point or a box's two corners."""
    clicks = corners.shape[1] == 1
    prompt = {"input_points": corners[None]} if clicks else {"input_boxes": corners.flatten(1)[None]}
    outputs = model(**_embedding_arguments(model, parts), **prompt, multimask_output=clicks)
    return (outputs.pred_masks[0, torch.arange(len(corners), device=corners.device), outputs.iou_scores[0].argmax(-1)],)


class TransformersSam:
    def __init__(self, spec: ModelSpec, hardware: Hardware) -> None:
        config = pretrained(transformers.AutoConfig, spec)
        if config.model_type not in CLASSES:
            raise GomError(f"{spec.title} is a {config.model_type} model. The sam adapter takes SAM, SAM 2 or SAM-HQ.")
        self.hardware = hardware
        self.processor = pretrained(transformers.AutoImageProcessor, spec)
        self.model = pretrained(getattr(transformers, CLASSES[config.model_type]), spec).to(hardware.device)
        self.side = config.prompt_encoder_config.image_size
        self.network = Network(spec, hardware, lambda: self.model, _encode, [(1, 3, self.side, self.side)])
        self.decode = on_device(spec, hardware, partial(_decode, self.model))
        self.bytes = weight_bytes(self.model)

    def encode(self, image: Image.Image) -> Arrays:
        inputs = self.processor(images=image, **self.hardware.pixels)
        parts = self.network(inputs["pixel_values"])
        # SAM pads to a square and SAM 2 stretches. `extent` is the width and height that the photo takes up.
        height, width = inputs["reshaped_input_sizes"][0] if "reshaped_input_sizes" in inputs else (self.side,) * 2
        encoding = {f"part{index}": part.half().cpu().numpy() for index, part in enumerate(parts)}
        return encoding | {"extent": np.array([int(width), int(height)])}

    @torch.inference_mode()
    def segment(self, encoding: Arrays, prompts: Sequence[Box] | Sequence[Point], frame: Size) -> list[np.ndarray]:
        device, extent = self.hardware.device, encoding["extent"]
        parts = [torch.as_tensor(encoding[f"part{index}"], device=device).float() for index in range(len(encoding) - 1)]
        corners = torch.tensor(np.reshape(prompts, (len(prompts), -1, 2)) * extent, dtype=torch.float32, device=device)
        # Batches are all one size, so that a mask does not depend on how many others are asked for with it.
        size, masks = 1 if device == "cpu" else GPU_BATCH, []
        for batch in corners.split(size):
            (best,) = self.decode(torch.cat([batch, batch[-1:].expand(size - len(batch), -1, -1)]), *parts)
            masks += [_to_frame(logits, extent / self.side, frame) for logits in best[: len(batch)].cpu().numpy()]
        return masks


def _to_frame(logits: np.ndarray, share: np.ndarray, frame: Size) -> np.ndarray:
    """Low-resolution logits, of which the photo takes up `share`, as a mask of the frame's size."""
    width, height = (round(length / part) for length, part in zip(frame, share, strict=True))
    return cv2.resize(logits, (width, height), interpolation=cv2.INTER_LINEAR)[: frame[1], : frame[0]] > 0
