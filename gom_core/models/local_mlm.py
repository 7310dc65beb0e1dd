"""Any transformers image-text-to-text model."""

import hashlib
from collections import OrderedDict
from collections.abc import Callable, Sequence
from threading import Event
from typing import Any

import torch
from transformers import AutoModelForImageTextToText, AutoProcessor
from transformers.modeling_outputs import BaseModelOutput

from .catalog import ModelSpec
from .cuda_graphs import UNDISTURBED
from .hardware import Hardware, weight_bytes
from .network import Network, pretrained
from .protocols import Decoding, Request

REMEMBERED_TILES = 16


class TransformersMlm:
    def __init__(self, spec: ModelSpec, hardware: Hardware) -> None:
        self.options = spec.options
        self.processor = pretrained(AutoProcessor, spec)
        self.processor.tokenizer.padding_side = "left"
        self.model = pretrained(AutoModelForImageTextToText, spec, dtype=hardware.dtype).to(hardware.device)
        self.bytes = weight_bytes(self.model)
        if spec.openvino and hardware.openvino and self.model.config.model_type in ("idefics3", "smolvlm"):
            self.model.model.vision_model = _TileEncoder(spec, hardware, self.model.config.vision_config.image_size)

    @torch.inference_mode()
    def generate(
        self, requests: Sequence[Request], decoding: Decoding, emit: Callable[[int, str], None], stop: Event
    ) -> list[str]:
        inputs = self._inputs(requests)
        start = inputs["input_ids"].shape[1]

        def texts(tokens: torch.Tensor) -> list[str]:
            return [text.strip() for text in self.processor.batch_decode(tokens[:, start:], skip_special_tokens=True)]

        def after_each_token(tokens: torch.Tensor, scores: Any, **_: Any) -> torch.Tensor:
            for index, text in enumerate(texts(tokens)):
                emit(index, text)
            return torch.full((len(tokens),), stop.is_set(), device=tokens.device)

        sampling = {"temperature": decoding.temperature, "top_p": decoding.top_p, "top_k": 0}
        with UNDISTURBED:
            torch.manual_seed(decoding.seed)
            tokens = self.model.generate(
                **inputs,
                max_new_tokens=decoding.max_tokens,
                do_sample=decoding.temperature > 0,
                stopping_criteria=[after_each_token],
                **(sampling if decoding.temperature > 0 else {}),
            )
        return texts(tokens)

    @torch.inference_mode()
    def yes_probability(self, request: Request) -> float:
        with UNDISTURBED:
            step = self.model.generate(
                **self._inputs([request]),
                max_new_tokens=1,
                do_sample=False,
                output_logits=True,
                return_dict_in_generate=True,
            )
        yes, no = (step.logits[0][0, self._first_tokens(word)].float().logsumexp(0) for word in ("yes", "no"))
        return float(torch.sigmoid(yes - no))

    def _first_tokens(self, word: str) -> list[int]:
        spellings = (space + form for space in ("", " ") for form in (word, word.title()))
        encodings = (self.processor.tokenizer.encode(text, add_special_tokens=False) for text in spellings)
        return sorted({tokens[0] for tokens in encodings if len(tokens) == 1})

    def _inputs(self, requests: Sequence[Request]) -> Any:
        chats = [
            [
                {
                    "role": "user",
                    "content": [{"type": "image", "image": one.image}, {"type": "text", "text": self._plain(one)}],
                }
            ]
            for one in requests
        ]
        return self.processor.apply_chat_template(
            chats,
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
            processor_kwargs={"padding": True, **self.options},
        ).to(self.model.device, self.model.dtype)

    def _plain(self, request: Request) -> str:
        """A question that holds `<image>` must not be read as the model's own marker for a picture."""
        prompt = request.prompt
        for token in self.processor.tokenizer.added_tokens_decoder.values():
            if token.special and token.content in prompt:
                prompt = prompt.replace(token.content, f"{token.content[0]} {token.content[1:]}")
        return prompt


def _encode_tile(tower: Any, pixels: torch.Tensor) -> tuple[torch.Tensor, ...]:
    return (tower(pixel_values=pixels).last_hidden_state,)


class _TileEncoder(torch.nn.Module):
    """SmolVLM's vision tower on OpenVINO. It takes most of an answer's time, and conditions often share a picture."""

    def __init__(self, spec: ModelSpec, hardware: Hardware, side: int) -> None:
        super().__init__()

        def load() -> torch.nn.Module:
            return pretrained(AutoModelForImageTextToText, spec, dtype=torch.float32).model.vision_model

        self.network = Network(spec, hardware, load, _encode_tile, [(1, 3, side, side)])
        self.recent: OrderedDict[bytes, torch.Tensor] = OrderedDict()

    def forward(self, pixel_values: torch.Tensor, **_: Any) -> BaseModelOutput:
        # The processor stretches every tile to the full square, so the padding mask is not needed.
        states = [self._encode(tile) for tile in pixel_values.float().split(1)]
        return BaseModelOutput(last_hidden_state=torch.cat(states).to(pixel_values.dtype))

    def _encode(self, tile: torch.Tensor) -> torch.Tensor:
        key = hashlib.sha256(tile.numpy().tobytes()).digest()
        self.recent[key] = self.recent.pop(key) if key in self.recent else self.network(tile)[0]
        if len(self.recent) > REMEMBERED_TILES:
            self.recent.popitem(last=False)
        return self.recent[key]
