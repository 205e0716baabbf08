"""A picture-to-picture network that takes any size."""

import math

import torch
from torch import Tensor, nn

from genexp.networks.picture_layers import Conv


class FullyConvolutional(nn.Sequential):
    """Layers that shrink a picture and enlarge it again. The result has exactly the input's size."""

    def __init__(self, *layers: nn.Module) -> None:
        super().__init__(*layers)
        convolutions = [layer for layer in self.modules() if isinstance(layer, Conv)]
        self.stride = math.prod(layer.stride[0] for layer in convolutions)
        # A reflection needs two pixels at the smallest scale, and four under a 7x7 kernel.
        reflects = any(layer.padding_mode == "reflect" for layer in convolutions)
        self.smallest = max(2 * self.stride, 4) if reflects else self.stride

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(self.extended(x))[..., : x.shape[2], : x.shape[3]]

    def extended(self, x: Tensor) -> Tensor:
        """`x`, mirrored beyond its bottom and right edges up to a size that the strides divide."""
        for axis in (2, 3):
            side = x.shape[axis]
            wanted = max(self.smallest, side + -side % self.stride)
            if wanted > side:
                place = torch.arange(wanted, device=x.device) % (2 * side)
                x = x.index_select(axis, torch.minimum(place, 2 * side - 1 - place))
        return x
