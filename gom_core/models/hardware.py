"""Which device and precision the models use."""

import os
from dataclasses import dataclass
from importlib.util import find_spec

import torch

from ..errors import GomError

GPU_SET_BYTES = 23 * 10**9


@dataclass(frozen=True)
class Hardware:
    device: str
    dtype: torch.dtype  # never fp16: Gemma 3 and Qwen-VL give garbled answers in it
    openvino: bool = False

    def __str__(self) -> str:
        return f"{self.device}, {str(self.dtype).removeprefix('torch.')}"

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device, torch.bfloat16, enabled=self.dtype == torch.bfloat16)


def detect(device: str = "auto") -> Hardware:
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if device == "auto":
        device = next(name for name, present in available.items() if present)
    if not available[device]:
        raise GomError(f"The model set asks for device = '{device}', which PyTorch does not find here.")
    if device == "cuda":
        bf16 = torch.cuda.get_device_capability()[0] >= 8
    else:
        bf16 = device == "cpu" and torch.cpu._is_avx512_bf16_supported()
    dtype = torch.bfloat16 if bf16 and os.environ.get("GOM_PRECISION") != "fp32" else torch.float32
    return Hardware(device, dtype, openvino=device == "cpu" and find_spec("openvino") is not None)


def best_set() -> str:
    roomy = torch.cuda.is_available() and torch.cuda.get_device_properties(0).total_memory >= GPU_SET_BYTES
    return "gpu" if roomy else "cpu"


def weight_bytes(module: torch.nn.Module) -> int:
    return sum(weight.numel() * weight.element_size() for weight in module.parameters())
