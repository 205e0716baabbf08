"""DCGAN (Radford et al., 2016): strided convolutions, each of which halves or doubles the picture."""

import math

from pydantic import PositiveFloat, PositiveInt
from torch import nn

from genexp.networks.backbones.base import Network, Shape
from genexp.networks.layers import Activation, FromMaps, Norm, ToMaps, halvings, nonlinearity


class Dcgan(Network):
    """The largest maps have `width` channels, which double at each halving, up to 8 `width`.
    Halving stops when no side is over `last_side`.

    The defaults at 64x64 are the standard networks. `init_std` draws every weight from N(0, init_std^2),
    as the paper does with 0.02; None keeps torch's own initialisation.
    """

    def __init__(
        self,
        width: PositiveInt = 64,
        decoder_activation: Activation = "relu",
        encoder_activation: Activation = "leaky_relu",
        decoder_norm: Norm = "batch",
        encoder_norm: Norm = "batch",
        last_side: PositiveInt = 7,
        init_std: PositiveFloat | None = None,
    ) -> None:
        self.width, self.last_side, self.init_std = width, last_side, init_std
        self.decoder_activation, self.encoder_activation = decoder_activation, encoder_activation
        self.decoder_norm, self.encoder_norm = decoder_norm, encoder_norm

    def decoder(self, code_size: int, shape: Shape) -> nn.Module:
        sizes, channels = self._levels(shape)
        norm = self.decoder_norm
        layers: list[nn.Module] = [
            nn.Linear(code_size, channels[-1] * math.prod(sizes[-1]), bias=norm != "batch"),
            ToMaps(channels[-1], sizes[-1]),
        ]
        for level in reversed(range(len(sizes) - 1)):
            inputs, outputs, bias = channels[level + 1], channels[level], level == 0 or norm != "batch"
            layers += nonlinearity(self.decoder_activation, norm, inputs, maps=True)
            layers.append(nn.ConvTranspose2d(inputs, outputs, halving_kernel(sizes[level]), 2, 1, bias=bias))
        return self._initialised(layers)

    def encoder(self, shape: Shape, outputs: int) -> nn.Module:
        sizes, channels = self._levels(shape)
        layers: list[nn.Module] = []
        for level in range(len(sizes) - 1):
            norm: Norm = self.encoder_norm if level else "none"
            width = channels[level + 1]
            layers.append(
                nn.Conv2d(channels[level], width, halving_kernel(sizes[level]), 2, 1, bias=norm != "batch")
            )
            layers += nonlinearity(self.encoder_activation, norm, width, maps=True)
        return self._initialised(
            [*layers, FromMaps(), nn.Linear(channels[-1] * math.prod(sizes[-1]), outputs)]
        )

    def _levels(self, shape: Shape) -> tuple[list[tuple[int, int]], list[int]]:
        sizes = halvings(shape, "dcgan", self.last_side)
        return sizes, [shape[0], *(self.width * min(2**level, 8) for level in range(len(sizes) - 1))]

    def _initialised(self, layers: list[nn.Module]) -> nn.Module:
        for layer in layers:
            if self.init_std and isinstance(layer, nn.Linear | nn.Conv2d | nn.ConvTranspose2d):
                nn.init.normal_(layer.weight, std=self.init_std)
        return nn.Sequential(*layers)


def halving_kernel(size: tuple[int, int]) -> tuple[int, int]:
    """With stride 2 and padding 1, a kernel of 4 links sides n and 2n, and one of 3 links n and 2n - 1."""
    return 4 - size[0] % 2, 4 - size[1] % 2
