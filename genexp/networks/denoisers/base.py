"""The shape of a family of denoising networks, as `network=` chooses one."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn
from torch.nn.functional import silu

from genexp.networks.backbones.base import Shape

OCTAVES = 6  # of a time's sines and cosines


class Denoiser(ABC):
    embedding_size: int

    def patch(self, shape: Shape) -> int:
        """The side of the squares of pixels that it reads as one."""
        return 1

    @abstractmethod
    def build(self, shape: Shape) -> nn.Module:
        """(N, *shape), and an embedding of time and labels, (N, embedding_size) -> (N, *shape)."""


class TimeEmbedding(nn.Module):
    """(N, times) in [0, 1], and perhaps embedded labels, (N, size) -> (N, size)."""

    def __init__(self, times: int, size: int) -> None:
        super().__init__()
        self.first, self.second = nn.Linear(2 * OCTAVES * times, size), nn.Linear(size, size)

    def forward(self, times: Tensor, labels: Tensor | None) -> Tensor:
        hidden = self.first(fourier_features(times, OCTAVES))
        return silu(self.second(silu(hidden if labels is None else hidden + labels)))


def fourier_features(x: Tensor, octaves: int) -> Tensor:
    """(N, D) -> (N, 2 D octaves): the sines and cosines of x, 2 x, 4 x and so on."""
    angles = (x[..., None] * 2 ** torch.arange(octaves, device=x.device)).flatten(1)
    return torch.cat([angles.sin(), angles.cos()], 1)


def zeroed(layer: nn.Linear | nn.Conv2d) -> nn.Module:
    """So that a residual branch starts as the identity."""
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer
