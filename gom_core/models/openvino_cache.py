"""Networks compiled for OpenVINO, kept under the cache folder. Reading one takes a tenth of the time to compile it.

Converting takes gigabytes that are never given back, so it runs in a process of its own: this module, as a script.
"""

import errno
import hashlib
import io
import mmap
import os
import subprocess
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import numpy as np
import torch
from filelock import FileLock

from ..formats.paths import UnwritableCache, cache_dir, write_whole
from ..heap import trim_heap
from .catalog import ModelSpec, adapter_class
from .hardware import Hardware
from .openvino_export import Shapes, exported

CONVERTING = "GOM_CONVERTING"  # the name of the file that this process is to make
TRIM_AFTER_BYTES = 96 * 2**20  # of input
REVISION = 2  # raise it when networks are converted differently, to the same outputs
CANNOT_SAVE = 73  # the converting process's exit status
# A network runs once for each photo, many times for one (tiles), or on a few tokens at a time (text).
Takes = Literal["photos", "tiles", "text"]


class Compiled:
    def __init__(
        self,
        name: str,
        spec: ModelSpec,
        build: Callable[[], torch.nn.Module],
        shapes: Shapes,
        hardware: Hardware,
        takes: Takes,
    ) -> None:
        self._options = {
            "INFERENCE_PRECISION_HINT": "bf16" if hardware.dtype == torch.bfloat16 else "f32",
            "INFERENCE_NUM_THREADS": torch.get_num_threads(),  # which follows OMP_NUM_THREADS, as a cluster sets it
            "ENABLE_CPU_PINNING": False,
            "DYNAMIC_QUANTIZATION_GROUP_SIZE": 64,  # as the weights' groups, which is quickest
        }
        path = cache_dir() / "openvino" / f"{name}_{self._options['INFERENCE_PRECISION_HINT']}_{_machine()}.blob"
        self.bytes, self._takes, self._untrimmed = 0, takes, 0
        if os.environ.get(CONVERTING) == path.name:
            sys.exit(self._save(path, _converted(spec, build(), shapes, takes)))
        if os.environ.get(CONVERTING):
            return  # the adapter goes on to the network that is wanted
        if not os.path.exists(path):  # a network that is there needs no lock, so a read-only cache serves it
            _convert(path, spec, hardware)
        with path.open("rb") as file:
            self._stored = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        shared = _openvino().Tensor(np.frombuffer(self._stored, np.uint8), shared_memory=True)
        self._network = _openvino().Core().import_model(shared, "CPU", self._options)
        self.bytes = len(self._stored)
        self._drop_pages()

    def __call__(self, inputs: list[np.ndarray]) -> tuple[np.ndarray, ...]:
        outputs = self._network(inputs).to_tuple()
        self._untrimmed += sum(array.nbytes for array in inputs)
        if self._takes == "photos":
            self._network.release_memory()  # 350 MB for the cpu set's encoders, which take turns
        if self._takes == "photos" or self._untrimmed > TRIM_AFTER_BYTES:
            self._untrimmed = 0
            trim_heap()  # a reply's buffers grow with each token, and fit no gap
        self._drop_pages()
        return outputs

    def _drop_pages(self) -> None:
        """The weights are repacked. Reading the small ones in place would bring the file's pages back beside them."""
        if sys.platform == "linux":
            self._stored.madvise(mmap.MADV_DONTNEED)

    def _save(self, path: Path, converted: Any) -> int:
        blob = io.BytesIO()
        try:
            with TemporaryDirectory(dir=path.parent) as folder:
                _write_halved(converted, f"{folder}/network.xml")
                _openvino().Core().compile_model(f"{folder}/network.xml", "CPU", self._options).export_model(blob)
            write_whole(path, blob.getvalue())
        except OSError:
            return CANNOT_SAVE
        return 0


def _openvino() -> Any:
    # OpenVINO reports usage when this package can be imported, and uses a stub when it cannot.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino

    return openvino


@cache
def _machine() -> str:
    """A compiled network suits one release of OpenVINO and one kind of processor."""
    core = _openvino().Core()
    kind = [core.get_property("CPU", name) for name in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")]
    described = _openvino().get_version(), kind, torch.backends.cpu.get_cpu_capability(), REVISION
    return hashlib.sha256(repr(described).encode()).hexdigest()[:8]


def _converted(spec: ModelSpec, module: torch.nn.Module, shapes: Shapes, takes: Takes) -> Any:
    converted = exported(_openvino(), module, shapes)
    if spec.openvino == "int8":
        from .openvino_int8 import compress_weights, multiply_in_integers

        if takes == "text":
            compress_weights(converted)
        else:
            # With AVX2 alone, OpenVINO's 8-bit matrix product is no quicker than floats, but its convolution is.
            multiply_in_integers(converted, as_convolutions=torch.backends.cpu.get_cpu_capability() == "AVX2")
    return converted


def _write_halved(converted: Any, path: str) -> None:
    """With its floats in 16 bits."""
    try:
        _openvino().save_model(converted, path)
    except RuntimeError as error:  # its word for any failure to write
        raise OSError(str(error)) from error


def _convert(path: Path, spec: ModelSpec, hardware: Hardware) -> None:
    lock = FileLock(path.with_suffix(".lock"))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except OSError as error:
        raise UnwritableCache(error.errno, error.strerror, str(path.parent)) from error
    try:
        if path.exists():  # another process was first
            return
        environment = os.environ | {CONVERTING: path.name, "PYTHONPATH": os.pathsep.join(sys.path)}
        command = [sys.executable, "-m", __name__, spec.model_dump_json(), str(hardware.dtype).removeprefix("torch.")]
        result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        if result.returncode == CANNOT_SAVE:
            raise UnwritableCache(errno.ENOSPC, "a converted network could not be saved", str(path.parent))
        if result.returncode or not path.exists():
            raise RuntimeError(f"converting for OpenVINO failed; try openvino = false.\n{result.stderr[-2000:]}")
    finally:
        lock.release()


if __name__ == "__main__":
    chosen = ModelSpec.model_validate_json(sys.argv[1])
    adapter_class(chosen)(chosen, Hardware("cpu", getattr(torch, sys.argv[2]), openvino=True))
