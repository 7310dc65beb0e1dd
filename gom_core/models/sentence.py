"""Word vectors from a sentence-embedding model. It is small, so it stays on the CPU."""

from collections.abc import Sequence

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from .catalog import ModelSpec
from .hardware import Hardware, weight_bytes
from .network import pretrained


class SentenceVectors:
    where = "cpu, float32"

    def __init__(self, spec: ModelSpec, hardware: Hardware) -> None:
        self.tokenizer = pretrained(AutoTokenizer, spec)
        self.model = pretrained(AutoModel, spec)
        self.bytes = weight_bytes(self.model)

    @torch.inference_mode()
    def embed(self, words: Sequence[str]) -> np.ndarray:
        tokens = self.tokenizer(list(words), padding=True, truncation=True, return_tensors="pt")
        return (self.model(**tokens).last_hidden_state * tokens["attention_mask"][..., None]).sum(1).numpy()
