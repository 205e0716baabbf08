"""A residual autoencoder for photos, whose latent starts out as a coarse map of the picture."""

import math
from collections.abc import Callable
from functools import partial

import torch
from pydantic import NonNegativeInt, PositiveInt
from torch import nn

from genexp.networks.backbones.base import Network, Shape
from genexp.networks.backbones.dcgan import halving_kernel
from genexp.networks.layers import Activation, Norm, halvings, nonlinearity
from genexp.networks.picture_layers import Residual

FEWEST_CHANNELS = 16


class Bottleneck(Network):
    """Strided convolutions lead to maps of `width` channels and at most `last_side` a side, and a 1x1
    convolution to as few channels as hold the latent. The channels halve at each larger size.

    The linear layer between those maps and the latent starts as the identity. So each place is first coded
    on its own, which is learned in a few hundred steps and holds for unseen pictures.
    """

    def __init__(
        self,
        width: PositiveInt = 128,
        blocks: NonNegativeInt = 1,
        last_side: PositiveInt = 8,
        decoder_activation: Activation = "leaky_relu",
        encoder_activation: Activation = "leaky_relu",
        decoder_norm: Norm = "none",
        encoder_norm: Norm = "none",
    ) -> None:
        self.width, self.blocks, self.last_side = width, blocks, last_side
        self.decoder_activation, self.encoder_activation = decoder_activation, encoder_activation
        self.decoder_norm, self.encoder_norm = decoder_norm, encoder_norm

    def encoder(self, shape: Shape, outputs: int) -> nn.Module:
        activation = partial(nonlinearity, self.encoder_activation, self.encoder_norm, maps=True)
        sizes, widths = self._levels(shape)
        places, layers = math.prod(sizes[-1]), nn.Sequential()
        channels = math.ceil(outputs / places)
        for level, size in enumerate(sizes[:-1]):
            layers.append(_scaled(nn.Conv2d(widths[level], widths[level + 1], halving_kernel(size), 2, 1)))
            layers.extend(activation(widths[level + 1]))
        layers.extend(_block(self.width, activation) for _ in range(self.blocks))
        ending = [
            _scaled(nn.Conv2d(self.width, channels, 1)),
            nn.Flatten(),
            _identity(channels * places, outputs),
        ]
        return layers.extend(ending)

    def decoder(self, code_size: int, shape: Shape) -> nn.Module:
        activation = partial(nonlinearity, self.decoder_activation, self.decoder_norm, maps=True)
        sizes, widths = self._levels(shape)
        places = math.prod(sizes[-1])
        channels = math.ceil(code_size / places)
        layers = nn.Sequential(
            _identity(code_size, channels * places),
            nn.Unflatten(1, (channels, *sizes[-1])),
            _scaled(nn.Conv2d(channels, self.width, 3, padding=1)),
        )
        for depth, level in enumerate(reversed(range(len(sizes) - 1))):
            if depth < 2:  # at larger sizes a block costs more than it gives
                layers.extend(_block(widths[level + 1], activation) for _ in range(self.blocks))
            layers.extend(activation(widths[level + 1]))
            layers.append(_upsampling(widths[level + 1], widths[level], sizes[level], 1.4 if level else 0.3))
        return layers

    def _levels(self, shape: Shape) -> tuple[list[tuple[int, int]], list[int]]:
        sizes = halvings(shape, "bottleneck", self.last_side)
        fewest = min(FEWEST_CHANNELS, self.width)
        return sizes, [shape[0], *(max(fewest, self.width >> up) for up in reversed(range(len(sizes) - 1)))]


def _block(width: int, between: Callable[[int], list[nn.Module]]) -> nn.Module:
    return Residual(
        nn.Conv2d(width, width, 3, padding=1), *between(width), nn.Conv2d(width, width, 3, padding=1)
    )


def _scaled(layer: nn.Conv2d) -> nn.Module:
    nn.init.kaiming_normal_(layer.weight, nonlinearity="linear")
    return layer


def _identity(inputs: int, outputs: int) -> nn.Module:
    layer = nn.Linear(inputs, outputs)
    nn.init.eye_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer


@torch.no_grad()
def _upsampling(inputs: int, outputs: int, size: tuple[int, int], gain: float) -> nn.Module:
    """Neighbouring pixels start with the same weights, so with no checkerboard (Aitken et al., 2017)."""
    height, width = halving_kernel(size)
    layer = nn.ConvTranspose2d(inputs, outputs, (height, width), 2, 1)
    taps = torch.randn(inputs, outputs, 2, 2) * gain / math.sqrt(4 * inputs)
    layer.weight.copy_(taps.repeat_interleave(2, 2).repeat_interleave(2, 3)[..., :height, :width])
    return layer
