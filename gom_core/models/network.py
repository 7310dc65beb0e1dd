"""The heavy, tensor-only part of a model, run by OpenVINO on a CPU and by PyTorch elsewhere."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
import transformers

from ..formats.paths import cache_dir
from .catalog import ModelSpec
from .cuda_graphs import Forward, Replayed
from .hardware import Hardware, weight_bytes
from .identity import fingerprint
from .openvino_cache import compiled

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def pretrained(kind: Any, spec: ModelSpec, **options: Any) -> Any:
    return kind.from_pretrained(spec.model, revision=spec.revision, **options)


def on_device(spec: ModelSpec, hardware: Hardware, forward: Forward) -> Forward:
    """`forward` in the hardware's precision and at its best speed, giving float32. It must depend on tensors alone."""

    def in_precision(*inputs: torch.Tensor) -> Sequence[torch.Tensor]:
        with hardware.autocast():
            return [output.float() for output in forward(*inputs)]

    return Replayed(spec.title, in_precision) if hardware.cuda_graphs else in_precision


class _Part(torch.nn.Module):
    def __init__(self, model: torch.nn.Module, run: Forward) -> None:
        super().__init__()
        self.model, self.run = model, run

    def forward(self, *inputs: torch.Tensor) -> Sequence[torch.Tensor]:
        return self.run(self.model, *inputs)


class Network:
    """`run(model, *tensors)`, as a function from float32 tensors to float32 tensors on the device.

    `shapes` are the inputs' shapes, with -1 for a side that varies. With OpenVINO, `load` is called only until
    the converted network is in the cache.
    """

    def __init__(
        self,
        spec: ModelSpec,
        hardware: Hardware,
        load: Callable[[], torch.nn.Module],
        run: Forward,
        shapes: Sequence[Sequence[int]],
    ) -> None:
        self.hardware = hardware
        self.compiled = None
        if spec.openvino and hardware.openvino:
            sizes = "x".join(str(side) for side in shapes[0])
            path = cache_dir() / "openvino" / f"{fingerprint(spec)}{run.__name__}_{sizes}.xml"
            self.compiled = compiled(path, spec, lambda: _Part(load(), run).eval(), shapes, hardware)
            self.bytes = path.with_suffix(".bin").stat().st_size * hardware.dtype.itemsize // 2
        else:
            part = _Part(load(), run).eval().to(hardware.device)
            self.forward, self.bytes = on_device(spec, hardware, part), weight_bytes(part)

    @torch.inference_mode()
    def __call__(self, *inputs: torch.Tensor) -> Sequence[torch.Tensor]:
        if self.compiled:
            outputs = self.compiled([np.ascontiguousarray(tensor.float()) for tensor in inputs]).to_tuple()
            return [torch.from_numpy(output) for output in outputs]
        return self.forward(*(tensor.to(self.hardware.device) for tensor in inputs))
