"""Networks converted for OpenVINO, kept under the cache folder.

Converting takes gigabytes that are never given back, so it runs in a process of its own: this module, as a script.
"""

import mmap
import os
import subprocess
import sys
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from filelock import FileLock

from .catalog import ModelSpec, adapter_class
from .hardware import Hardware

CONVERTING = "GOM_CONVERTING"


def compiled(
    path: Path,
    spec: ModelSpec,
    build: Callable[[], torch.nn.Module],
    shapes: Sequence[Sequence[int]],
    hardware: Hardware,
) -> Any:
    # OpenVINO reports usage when this package can be imported, and uses a stub when it cannot.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino

    if os.environ.get(CONVERTING):
        example = tuple(torch.rand([side if side > 0 else 320 for side in shape]) for shape in shapes)
        with torch.no_grad(), warnings.catch_warnings(action="ignore"):
            traced = torch.jit.trace(build(), example, check_trace=False, strict=False)
            converted = openvino.convert_model(traced, example_input=example, input=[list(s) for s in shapes])
        partial = path.with_suffix(".partial.xml")
        openvino.save_model(converted, partial)
        partial.with_suffix(".bin").replace(path.with_suffix(".bin"))
        partial.replace(path)
        sys.exit(0)
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            environment = os.environ | {CONVERTING: "1", "PYTHONPATH": os.pathsep.join(sys.path)}
            command = [sys.executable, "-m", __name__, spec.model_dump_json()]
            result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
            if not path.exists():
                raise RuntimeError(f"converting for OpenVINO failed; try openvino = false.\n{result.stderr[-2000:]}")
    precision = "bf16" if hardware.dtype == torch.bfloat16 else "f32"
    options = {"INFERENCE_PRECISION_HINT": precision, "ENABLE_CPU_PINNING": False}
    with path.with_suffix(".bin").open("rb") as file:
        weights = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
    core = openvino.Core()
    shared = openvino.Tensor(np.frombuffer(weights, np.uint8), shared_memory=True)
    network = core.compile_model(core.read_model(path.read_text("utf-8"), shared), "CPU", options)
    # Compiling repacks the weights, and would leave the file's pages resident too: a gigabyte for the cpu set.
    if sys.platform == "linux":
        weights.madvise(mmap.MADV_DONTNEED)
    network.mapped_weights = weights  # it may still read some, so the mapping must last as long as it does
    return network


if __name__ == "__main__":
    chosen = ModelSpec.model_validate_json(sys.argv[1])
    adapter_class(chosen)(chosen, Hardware("cpu", torch.float32, openvino=True))
