"""Runs an iteration as one CUDA graph."""

import warnings
from collections.abc import Callable

import torch
from torch import Tensor

from genexp.console import log
from genexp.streams import on_side_stream
from genexp.training.capture_check import Trace, obstacle_between

WARM_UP_STEPS = 4

Iteration = Callable[[Trace | None], Tensor]


class GraphRunner:
    """Warms up with real iterations, watches them, then captures the next and replays it ever after."""

    def __init__(self) -> None:
        self.stream = torch.cuda.Stream()
        self.calls = 0
        self.traces = {1: Trace(), 2: Trace()}  # not the first iteration, which may fill caches
        self.obstacle: str | None = None
        self.graph: torch.cuda.CUDAGraph | None = None

    def prepare(self, iterate: Iteration) -> None:
        """Capture when it is time. Nothing is computed, so call this before seeding a step."""
        if self.calls != WARM_UP_STEPS:
            return
        self.obstacle = obstacle_between(self.traces.pop(1), self.traces.pop(2)) or self.obstacle
        if self.obstacle:
            log.warning(f"Training without a CUDA graph, which is slower: {self.obstacle}.")
            return
        self.graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(self.graph, stream=self.stream):
            self.output = iterate(None)
        log.debug("The iteration was captured as a CUDA graph.")

    def run(self, iterate: Iteration) -> Tensor:
        self.calls += 1
        if self.graph:
            self.graph.replay()
            return self.output
        if self.calls > WARM_UP_STEPS:
            return iterate(None)
        with on_side_stream(self.stream):
            is_last = self.calls == WARM_UP_STEPS
            return self._listening_for_syncs(iterate) if is_last else iterate(self.traces.get(self.calls - 1))

    def _listening_for_syncs(self, iterate: Iteration) -> Tensor:
        """Catches what a trace cannot see: a wait inside a kernel's launcher, or in the backward pass."""
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            torch.cuda.set_sync_debug_mode("warn")
            try:
                output = iterate(None)
            finally:
                torch.cuda.set_sync_debug_mode("default")
        for warning in caught:
            if "called a synchronizing" in str(warning.message):
                self.obstacle = f"{warning.filename}:{warning.lineno} waits for the GPU"
        return output
