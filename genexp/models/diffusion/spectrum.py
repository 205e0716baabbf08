"""A flow's code is its starting noise. A picture's is listed by frequency, the lowest first."""

import math

import numpy as np
import torch
from torch import Tensor


class Spectrum:
    """The orthonormal cosine transform, which takes N(0, I) to N(0, I). Points pass untouched."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.shape, self.active = shape, len(shape) == 3
        if self.active:
            _, row, column = np.indices(shape)
            self.order = torch.from_numpy((row + column).flatten().argsort(kind="stable"))
            self.places = self.order.argsort()
            self.down, self.across = map(_cosines, shape[1:])

    def code(self, noise: Tensor) -> Tensor:
        if not self.active:
            return noise
        return (self.down.to(noise) @ noise @ self.across.to(noise).T).flatten(1)[:, self.order]

    def noise(self, code: Tensor) -> Tensor:
        if not self.active:
            return code
        return self.down.to(code).T @ code[:, self.places].unflatten(1, self.shape) @ self.across.to(code)


def _cosines(size: int) -> Tensor:
    """A row for each frequency."""
    index = torch.arange(size, dtype=torch.float64)
    return torch.nn.functional.normalize((math.pi / size * index[:, None] * (index + 0.5)).cos()).float()
