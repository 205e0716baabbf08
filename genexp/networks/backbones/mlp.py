"""Fully connected networks, for points and small pictures."""

import math
from collections.abc import Sequence
from itertools import pairwise

import torch
from pydantic import PositiveFloat, PositiveInt
from torch import Tensor, nn

from genexp.networks.backbones.base import Network, Shape
from genexp.networks.layers import Activation, Norm, nonlinearity

WAVES = 32


class Mlp(Network):
    """The widths are those of the hidden layers, from input to output.

    With an `encoder_frequency`, the encoder also reads sines and cosines of its input, up to that frequency
    (Tancik et al., 2020). On points, it then resolves detail far finer than the data's extent.
    """

    def __init__(
        self,
        decoder_widths: Sequence[PositiveInt] = (256, 512),
        encoder_widths: Sequence[PositiveInt] = (512, 256),
        decoder_activation: Activation = "leaky_relu",
        encoder_activation: Activation = "leaky_relu",
        decoder_norm: Norm = "none",
        encoder_norm: Norm = "none",
        encoder_frequency: PositiveFloat | None = None,
    ) -> None:
        self.encoder_frequency = encoder_frequency
        self.decoder_widths, self.encoder_widths = decoder_widths, encoder_widths
        self.decoder_activation, self.encoder_activation = decoder_activation, encoder_activation
        self.decoder_norm, self.encoder_norm = decoder_norm, encoder_norm

    def decoder(self, code_size: int, shape: Shape) -> nn.Module:
        widths = [code_size, *self.decoder_widths, math.prod(shape)]
        layers = _layers(widths, self.decoder_activation, self.decoder_norm)
        return nn.Sequential(*layers, nn.Unflatten(1, tuple(shape)))

    def encoder(self, shape: Shape, outputs: int) -> nn.Module:
        size = math.prod(shape)
        waves = [_FourierFeatures(size, self.encoder_frequency)] if self.encoder_frequency else []
        widths = [size + 2 * WAVES * len(waves), *self.encoder_widths, outputs]
        return nn.Sequential(
            nn.Flatten(), *waves, *_layers(widths, self.encoder_activation, self.encoder_norm)
        )


class _FourierFeatures(nn.Module):
    """x -> [x, sin Wx, cos Wx]. W's rows point anywhere, and their lengths run from 1 to `frequency`."""

    weight: Tensor

    def __init__(self, size: int, frequency: float) -> None:
        super().__init__()
        directions = nn.functional.normalize(torch.randn(size, WAVES), dim=0)
        self.register_buffer("weight", directions * frequency ** torch.linspace(0, 1, WAVES))

    def forward(self, x: Tensor) -> Tensor:
        phase = x @ self.weight
        return torch.cat([x, phase.sin(), phase.cos()], 1)


def _layers(widths: list[int], activation: Activation, norm: Norm) -> list[nn.Module]:
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(widths[:-1]):
        layers.append(nn.Linear(inputs, outputs, bias=norm != "batch"))
        layers += nonlinearity(activation, norm, outputs, maps=False)
    return [*layers, nn.Linear(widths[-2], widths[-1])]
