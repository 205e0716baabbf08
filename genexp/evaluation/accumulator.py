"""Small results, gathered over a stream of large batches."""

import torch
from torch import Tensor


class Accumulator(dict[str, Tensor]):
    """Named tensors that grow by rows.

    Each lies in one buffer that doubles when it is full. A list of small tensors, each made between two
    large batches, would fragment the heap until it is as large as all the batches together.
    """

    def __init__(self) -> None:
        self._buffers: dict[str, Tensor] = {}

    def add(self, **columns: Tensor) -> None:
        for name, rows in columns.items():
            held = self.get(name, rows[:0])
            start, stop = len(held), len(held) + len(rows)
            if name not in self or stop > len(self._buffers[name]):
                self._buffers[name] = rows.new_empty(max(stop, 2 * start), *rows.shape[1:])
                self._buffers[name][:start] = held
            self._buffers[name][start:stop] = rows.detach()
            self[name] = self._buffers[name][:stop]

    def means(self) -> dict[str, float]:
        return {name: column.mean(dtype=torch.float64).item() for name, column in self.items()}
