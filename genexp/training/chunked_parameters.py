"""Parameters as an optimiser sees them: flat pieces that share their memory.

On a GPU, a fused optimiser gives each block of threads up to 65,536 numbers of one tensor. A small model
then keeps a dozen blocks busy, and its step takes longer than its backward pass. Smaller pieces fill more.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import torch
from torch import Tensor

NUMBERS_PER_BLOCK = 65_536
TENSORS_PER_LAUNCH = 36

State = dict[str, Tensor]


class ChunkedParameters:
    def __init__(self, parameters: Sequence[Tensor], enabled: bool = True) -> None:
        """Only an optimiser that treats each number alone may have it `enabled`."""
        self.size = piece_size(parameters) if enabled and parameters[0].is_cuda else None
        self.of = {parameter: self._split(parameter) for parameter in parameters}

    def _split(self, tensor: Tensor) -> Sequence[Tensor]:
        """In the order of memory, which a parameter, its gradient and its moments share."""
        return tensor.detach().as_strided([tensor.numel()], [1]).split(self.size) if self.size else [tensor]

    @contextmanager
    def holding_gradients(self) -> Iterator[None]:
        chunked = self.of.items() if self.size else ()
        for parameter, pieces in chunked:
            if parameter.grad is not None:
                for piece, gradient in zip(pieces, self._split(parameter.grad), strict=True):
                    piece.grad = gradient
        yield
        for _, pieces in chunked:
            for piece in pieces:
                piece.grad = None

    def joined_state(self, parameter: Tensor, states: Mapping[Tensor, State]) -> State:
        """The optimiser's state for a whole parameter, so that a checkpoint is the same on every device."""
        parts = [states.get(piece, {}) for piece in self.of[parameter]]
        joined = dict(parts[0])
        for key in joined:
            if self.size and key != "step":
                flat = torch.cat([part[key] for part in parts])
                joined[key] = flat.as_strided(parameter.shape, parameter.stride())
        return joined

    def split_state(self, parameter: Tensor, state: State) -> dict[Tensor, State]:
        """The inverse of `joined_state`."""
        pieces = self.of[parameter]
        columns = {
            key: [value.to(parameter.device, copy=True) for _ in pieces]
            if key == "step"
            else self._split(torch.empty_like(parameter).copy_(value))
            for key, value in state.items()
        }
        return {piece: {key: column[n] for key, column in columns.items()} for n, piece in enumerate(pieces)}


def piece_size(parameters: Sequence[Tensor]) -> int | None:
    """The smallest that one kernel launch can hold, or None if the parameters fill a launch as they are."""
    for size in range(1024, NUMBERS_PER_BLOCK, 1024):
        if sum(math.ceil(parameter.numel() / size) for parameter in parameters) <= TENSORS_PER_LAUNCH:
            return size
    return None
