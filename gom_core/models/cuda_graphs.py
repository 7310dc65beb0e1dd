"""Recording a network's CUDA kernels once and replaying them: Python launches them slower than a card runs them."""

import logging
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from threading import Lock, get_ident
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

log = logging.getLogger(__name__)
Forward = Callable[..., Sequence[torch.Tensor]]
Shapes = tuple[torch.Size, ...]

MOST_SHAPES = 8
# Held while recording, and by any other thread that draws random numbers on the card: the two cannot overlap.
UNDISTURBED = Lock()
# All recordings share their working memory, so one must be read out before the next is replayed.
_REPLAYING = Lock()


class Replayed:
    """Calls `forward`, or its recording once an input's shape has come up twice. A single photo never waits for one."""

    def __init__(self, title: str, forward: Forward) -> None:
        self.title, self.forward = title, forward
        self.recordings: dict[Shapes, _Recording] = {}
        self._seen = Counter[Shapes]()
        self._recordable = True

    def __call__(self, *inputs: torch.Tensor) -> Sequence[torch.Tensor]:
        shapes = tuple(tensor.shape for tensor in inputs)
        self._seen[shapes] += 1
        due = self._recordable and self._seen[shapes] > 1 and len(self.recordings) < MOST_SHAPES
        if due and shapes not in self.recordings and UNDISTURBED.acquire(blocking=False):
            try:
                self._record(shapes, inputs)
            finally:
                UNDISTURBED.release()
        return self.recordings.get(shapes, self.forward)(*inputs)

    def _record(self, shapes: Shapes, inputs: Sequence[torch.Tensor]) -> None:
        # A recording that fails halfway breaks PyTorch's random numbers for good, so a rehearsal comes first.
        self._recordable = _stays_on_card(self.forward, inputs)
        if self._recordable:
            self.recordings[shapes] = _Recording(self.forward, inputs)
        else:
            log.warning("%s waits for the CPU in mid-run, so it runs without a CUDA graph, and slower.", self.title)


@cache
def _shared() -> tuple[Any, torch.cuda.Stream]:
    """The recordings' working memory, which lasts as long as this object does, and their stream."""
    return torch.cuda.MemPool(), torch.cuda.Stream()


def _stays_on_card(forward: Forward, inputs: Sequence[torch.Tensor]) -> bool:
    """Runs it in the recordings' stream, which also lets the libraries set themselves up there."""
    stream, waiting = _shared()[1], set()
    stream.wait_stream(torch.cuda.current_stream())
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        warnings.filterwarnings("always", "called a synchronizing CUDA operation")
        warnings.showwarning = lambda *_, **__: waiting.add(get_ident())
        torch.cuda.set_sync_debug_mode("warn")
        try:
            with torch.cuda.stream(stream), _OnCard():
                forward(*inputs)
        finally:
            torch.cuda.set_sync_debug_mode("default")
    stream.synchronize()
    return get_ident() not in waiting


class _Recording:
    def __init__(self, forward: Forward, inputs: Sequence[torch.Tensor]) -> None:
        pool, stream = _shared()
        self.graph, self.inputs = torch.cuda.CUDAGraph(), [tensor.clone() for tensor in inputs]
        with torch.cuda.graph(self.graph, pool.id, stream, "thread_local"), _OnCard() as mode:
            self.outputs = forward(*self.inputs)
        self.borrowed = mode.borrowed

    def __call__(self, *inputs: torch.Tensor) -> Sequence[torch.Tensor]:
        with _REPLAYING:
            for slot, tensor in zip(self.inputs, inputs, strict=True):
                slot.copy_(tensor)
            self.graph.replay()
            return [output.clone() for output in self.outputs]


class _OnCard(TorchFunctionMode):
    """Keeps a forward pass from talking to the CPU, which cannot be recorded, and notes the tensors that it borrows.

    A recording holds bare addresses. transformers caches position tables and frees them when another shape comes,
    so each recording must keep its own alive.
    """

    def __init__(self) -> None:
        super().__init__()
        self.borrowed: list[torch.Tensor] = []
        self._known: set[int] = set()

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name, kwargs = getattr(func, "__name__", ""), kwargs or {}
        self.borrowed += self._new([args, list(kwargs.values())])
        if name == "__setitem__" and isinstance(args[2], int | float) and args[0][args[1]].dim() == 0:
            return args[0][args[1]].fill_(args[2])
        if name == "arange":
            kwargs = {"device": "cuda"} | kwargs
        if name == "_is_all_true":  # an assertion about shapes, which held when this shape first ran
            return torch.ones((), dtype=torch.bool, device="cpu")
        result = func(*args, **kwargs)
        self._new([result])
        return result

    def _new(self, values: Sequence[Any]) -> list[torch.Tensor]:
        """The tensors among `values` whose memory has not come up before."""
        found = []
        for value in values:
            if isinstance(value, list | tuple):
                found += self._new(value)
            elif isinstance(value, torch.Tensor) and value.untyped_storage().data_ptr() not in self._known:
                self._known.add(value.untyped_storage().data_ptr())
                found.append(value)
        return found
