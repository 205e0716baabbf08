"""A picture-to-picture network that takes any size."""

import math
from collections.abc import Iterator

import torch
from torch import Tensor, nn

from genexp.networks.picture_layers import Conv


class FullyConvolutional(nn.Sequential):
    """Layers that shrink a picture and enlarge it again. The result has exactly the input's size."""

    def __init__(self, *layers: nn.Module, stride: int | None = None) -> None:
        super().__init__(*layers)
        convolutions = [layer for layer in self.modules() if isinstance(layer, Conv)]
        self.stride = stride or math.prod(layer.stride[0] for layer in convolutions)
        # A reflection needs two pixels at the smallest scale, and four under a 7x7 kernel.
        reflects = any(layer.padding_mode == "reflect" for layer in convolutions)
        self.smallest = max(2 * self.stride, 4) if reflects else self.stride

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(self.extended(x))[..., : x.shape[2], : x.shape[3]]

    def extended(self, x: Tensor) -> Tensor:
        return extended(x, self.stride, self.smallest)

    @property
    def halving_widths(self) -> list[int]:
        return [layer.out_channels for layer in self.modules() if isinstance(layer, Conv) and _halves(layer)]

    def encoder_maps(self, x: Tensor) -> list[Tensor]:
        """What each halving makes of `x`. The rest of the network does not run."""
        maps: list[Tensor] = []
        x, count = self.extended(x), len(self.halving_widths)
        for layer in _way_down(self):
            if len(maps) == count:
                break
            x = layer(x)
            maps += [x] * _halves(layer)
        return maps


def extended(x: Tensor, stride: int, smallest: int = 1) -> Tensor:
    """`x`, mirrored beyond its bottom and right edges up to a size that `stride` divides."""
    for axis in (2, 3):
        side = x.shape[axis]
        wanted = max(smallest, side + -side % stride)
        if wanted > side:
            place = torch.arange(wanted, device=x.device) % (2 * side)
            x = x.index_select(axis, torch.minimum(place, 2 * side - 1 - place))
    return x


def _halves(layer: nn.Module) -> bool:
    return isinstance(layer, Conv) and layer.stride[0] > 1


def _way_down(layers: nn.Sequential) -> Iterator[nn.Module]:
    for layer in layers:
        if isinstance(layer, nn.Sequential) and any(map(_halves, layer.modules())):
            yield from _way_down(layer)
        else:
            yield layer
