"""Fully connected layers, for points."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated

import torch
from annotated_types import Interval, MinLen
from pydantic import PositiveInt
from torch import Tensor, nn
from torch.nn.functional import silu

from genexp.networks.backbones.base import Shape
from genexp.networks.denoisers.base import Denoiser, fourier_features, zeroed


@dataclass
class DenoisingMlp(Denoiser):
    widths: Annotated[tuple[PositiveInt, ...], MinLen(1)] = (128, 128, 128)
    octaves: Annotated[int, Interval(ge=0, le=16)] = 4
    embedding_size: PositiveInt = 32

    def build(self, shape: Shape) -> nn.Module:
        return _Mlp(math.prod(shape), self.widths, self.octaves, self.embedding_size)


class _Mlp(nn.Module):
    def __init__(self, size: int, widths: tuple[int, ...], octaves: int, embedding_size: int) -> None:
        super().__init__()
        self.octaves, sizes = octaves, (size * (1 + 2 * octaves), *widths)
        self.hidden = nn.ModuleList(nn.Linear(a + embedding_size, b) for a, b in pairwise(sizes))
        self.output = zeroed(nn.Linear(widths[-1], size))
        self.skip = zeroed(nn.Linear(embedding_size, size))  # noise in many dimensions cannot pass the layers

    def forward(self, x: Tensor, embedding: Tensor) -> Tensor:
        flat = x.flatten(1)
        hidden = torch.cat([flat, fourier_features(flat, self.octaves)], 1)
        for layer in self.hidden:
            hidden = silu(layer(torch.cat([hidden, embedding], 1)))
        return (self.output(hidden) + self.skip(embedding) * flat).view_as(x)
