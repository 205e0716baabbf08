"""What every model that draws one piece at a time needs."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

import torch
from torch import Tensor

from genexp.errors import UserError
from genexp.streams import on_side_stream


@cache
def _capture_stream(device: torch.device) -> torch.cuda.Stream:
    # cuBLAS keeps a workspace for each stream, which may go with a graph that was captured there.
    # Streams of this priority come from another pool than that of the training graph.
    return torch.cuda.Stream(device, priority=-1)


@contextmanager
def tensor_cores() -> Iterator[None]:
    """Multiply matrices in TF32, as convolutions do by default.

    For a step's small products in plain fp32, cuBLAS picks a routine of four kernels that takes 12 us.
    """
    matmul = torch.backends.cuda.matmul
    before, matmul.fp32_precision = matmul.fp32_precision, "tf32"
    try:
        yield
    finally:
        matmul.fp32_precision = before


class GraphedCallable:
    """Calls `step`. On CUDA the first call also records it as a graph, and later calls replay that.

    So `step` keeps its position and all other state in tensors, and changes them in place.
    """

    def __init__(self, step: Callable[[], object], device: torch.device) -> None:
        self.step, self.device = step, device
        self.graph: torch.cuda.CUDAGraph | None = None

    def __call__(self) -> None:
        if self.graph is not None:
            self.graph.replay()
        elif self.device.type == "cuda":
            self.graph = self._run_and_record()
        else:
            self.step()

    def _run_and_record(self) -> torch.cuda.CUDAGraph:
        graph, side = torch.cuda.CUDAGraph(), _capture_stream(self.device)
        with on_side_stream(side), tensor_cores():
            self.step()  # the real first step, which also warms the libraries up
            with torch.cuda.graph(graph, stream=side, capture_error_mode="thread_local"):
                self.step()
        return graph


def log_exponential_(noise: Tensor) -> Tensor:
    """Fill `noise` with logarithms of exponential draws: Gumbel noise, negated."""
    # The same either way: on the CPU, `exponential_` takes five times as long.
    return (noise.exponential_() if noise.is_cuda else noise.uniform_(1e-30, 1).log_().neg_()).log_()


def draw_class(
    logits: Tensor, temperature: float, out: Tensor | None = None, noise: Tensor | None = None
) -> Tensor:
    """A draw from softmax(logits / temperature), by the Gumbel-max trick; at 0, the likeliest class."""
    noise = log_exponential_(torch.empty_like(logits)) if noise is None else noise
    return torch.argmax(logits.sub(noise, alpha=temperature), -1, out=out)


def check_temperature(temperature: float) -> None:
    if not 0 <= temperature < math.inf:
        raise UserError(f"Cannot draw at temperature {temperature}: give a number from 0 up, such as 0.8.")
