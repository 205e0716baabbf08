"""A U-Net over patches. No layer works at the picture's full size, which is what makes it quick."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated

import torch
from annotated_types import Interval, MinLen
from pydantic import NonNegativeInt, PositiveInt
from torch import Tensor, nn
from torch.nn import functional as F

from genexp.errors import UserError
from genexp.networks.backbones.base import Shape
from genexp.networks.denoisers.base import Denoiser, zeroed

HEAD_SIZE = 32
Levels = Annotated[tuple[PositiveInt, ...], MinLen(1)]


@dataclass
class DenoisingUNet(Denoiser):
    grid: PositiveInt = 16
    widths: Levels = (64, 128, 128)
    blocks: Levels = (1, 2, 2)
    attention: NonNegativeInt = 0
    dropout: Annotated[float, Interval(ge=0, lt=1)] = 0.0
    embedding_size: PositiveInt = 128

    def patch(self, shape: Shape) -> int:
        return math.ceil(max(shape[1:]) / self.grid)

    def build(self, shape: Shape) -> nn.Module:
        if len(shape) != 3:
            raise UserError("This U-Net needs pictures, and this data is not. Use network=denoising_mlp.")
        if len(self.blocks) != len(self.widths) or self.attention > len(self.widths):
            raise UserError(
                f"model.network.widths gives {len(self.widths)} levels. Give as many numbers in "
                "model.network.blocks, and keep model.network.attention at that or below."
            )
        return _UNet(self, shape)

    def level(self, number: int) -> nn.ModuleList:
        width, attends = self.widths[number], number >= len(self.widths) - self.attention
        layers = nn.ModuleList()
        for _ in range(self.blocks[number]):
            layers.append(_Block(width, self.embedding_size, self.dropout))
            layers.extend([_Attention(width)] if attends else [])
        return layers


class _UNet(nn.Module):
    def __init__(self, sizes: DenoisingUNet, shape: Shape) -> None:
        super().__init__()
        channels, height, width = shape
        self.patch = sizes.patch(shape)
        multiple = self.patch * 2 ** (len(sizes.widths) - 1)
        self.padding = (0, -width % multiple, 0, -height % multiple)
        rows, columns = ((side + -side % multiple) // self.patch for side in (height, width))
        numbers, first, levels = channels * self.patch**2, sizes.widths[0], range(len(sizes.widths))
        self.input = nn.Conv2d(numbers, first, 1)
        self.positions = nn.Parameter(torch.zeros(1, rows, columns, first))
        self.encoder = nn.ModuleList(map(sizes.level, levels))
        self.down = nn.ModuleList(nn.Conv2d(a, b, 2, 2) for a, b in pairwise(sizes.widths))
        self.up = nn.ModuleList(nn.Conv2d(b, 4 * a, 1) for a, b in pairwise(sizes.widths))
        self.decoder = nn.ModuleList(map(sizes.level, levels[:-1]))
        self.output = zeroed(nn.Conv2d(first, numbers, 1))
        self.skip = zeroed(nn.Linear(sizes.embedding_size, numbers))  # spares the layers carrying the noise
        self.to(memory_format=torch.channels_last)

    def forward(self, x: Tensor, embedding: Tensor) -> Tensor:
        patches = F.pixel_unshuffle(F.pad(x, self.padding) if any(self.padding) else x, self.patch)
        patches = patches.contiguous(memory_format=torch.channels_last)
        hidden, skipped = self.input(patches), []
        hidden = hidden + self.positions.permute(0, 3, 1, 2).to(hidden.dtype)
        for level, layers in enumerate(self.encoder):
            if level:
                skipped.append(hidden)
                hidden = self.down[level - 1](hidden)
            hidden = _through(layers, hidden, embedding)
        for level in reversed(range(len(skipped))):
            hidden = skipped[level] + F.pixel_shuffle(self.up[level](hidden), 2)
            hidden = _through(self.decoder[level], hidden, embedding)
        result = patches * self.skip(embedding)[..., None, None] + self.output(hidden)
        return F.pixel_shuffle(result, self.patch)[..., : x.shape[2], : x.shape[3]]


def _through(layers: nn.Module, hidden: Tensor, embedding: Tensor) -> Tensor:
    for layer in layers.children():
        hidden = layer(hidden, embedding)
    return hidden


def _normalised(maps: Tensor) -> Tensor:
    """Each place's channels, (N, H, W, C). In the maps' own type, which autocast would widen on a GPU."""
    return F.layer_norm(maps.permute(0, 2, 3, 1), maps.shape[1:2]).to(maps.dtype)


class _Block(nn.Module):
    def __init__(self, width: int, embedding_size: int, dropout: float) -> None:
        super().__init__()
        self.modulation = zeroed(nn.Linear(embedding_size, 2 * width))
        self.spatial = nn.Conv2d(width, width, 3, padding=1, bias=False)
        self.dropout = nn.Dropout(dropout)
        self.mix = zeroed(nn.Conv2d(width, width, 1, bias=False))

    def forward(self, x: Tensor, embedding: Tensor) -> Tensor:
        scale, shift = self.modulation(embedding)[:, None, None].chunk(2, 3)
        hidden = torch.addcmul(shift, _normalised(x), 1 + scale).permute(0, 3, 1, 2)
        return x + self.mix(self.dropout(F.silu(self.spatial(hidden))))


class _Attention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.heads = math.ceil(width / HEAD_SIZE)
        self.project = nn.Linear(width, 3 * self.heads * HEAD_SIZE, bias=False)
        self.mix = zeroed(nn.Linear(self.heads * HEAD_SIZE, width, bias=False))

    def forward(self, x: Tensor, embedding: Tensor) -> Tensor:
        places = self.project(_normalised(x).flatten(1, 2))
        query, key, value = places.unflatten(2, (3, self.heads, HEAD_SIZE)).permute(2, 0, 3, 1, 4)
        # Not the fused kernels, which lack the forward derivative that MeanFlow needs.
        read = (query @ key.mT / HEAD_SIZE**0.5).softmax(3) @ value
        return x + self.mix(read.transpose(1, 2).flatten(2)).unflatten(1, x.shape[2:]).permute(0, 3, 1, 2)
