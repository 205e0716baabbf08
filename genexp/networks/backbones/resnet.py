"""A residual pair in the manner of R3GAN (Huang et al., 2024), for pictures up to 256x256 and beyond."""

import math

from pydantic import PositiveInt
from torch import Tensor, nn

from genexp.networks.backbones.base import Network, Shape
from genexp.networks.layers import Activation, FromMaps, Norm, ToMaps, halvings, nonlinearity


class Resnet(Network):
    """At each resolution, `blocks` residual blocks; between two, a resampling and a 1x1 convolution.

    The full-size maps have `width` channels, which double at each halving, up to `max_width`. The path
    around the blocks is linear and keeps its variance, so the networks train without normalisation.
    """

    def __init__(
        self,
        width: PositiveInt = 32,
        max_width: PositiveInt = 256,
        blocks: PositiveInt = 1,
        decoder_activation: Activation = "leaky_relu",
        encoder_activation: Activation = "leaky_relu",
        decoder_norm: Norm = "none",
        encoder_norm: Norm = "none",
    ) -> None:
        self.width, self.max_width, self.blocks = width, max_width, blocks
        self.decoder_activation, self.encoder_activation = decoder_activation, encoder_activation
        self.decoder_norm, self.encoder_norm = decoder_norm, encoder_norm

    def decoder(self, code_size: int, shape: Shape) -> nn.Module:
        sizes, widths = self._levels(shape)
        stem = _keeping_variance(nn.Linear(code_size, widths[-1] * math.prod(sizes[-1])))
        layers = [stem, ToMaps(widths[-1], sizes[-1])]
        for level in reversed(range(len(sizes))):
            layers += self._blocks(widths[level], self.decoder_activation, self.decoder_norm)
            if level:
                layers += [*_projection(widths[level], widths[level - 1]), nn.Upsample(sizes[level - 1])]
        ending = nonlinearity(self.decoder_activation, self.decoder_norm, widths[0], maps=True)
        return nn.Sequential(*layers, *ending, nn.Conv2d(widths[0], shape[0], 3, padding=1))

    def encoder(self, shape: Shape, outputs: int) -> nn.Module:
        sizes, widths = self._levels(shape)
        layers = [_keeping_variance(nn.Conv2d(shape[0], widths[0], 3, padding=1))]
        for level, width in enumerate(widths):
            if level:
                layers += [nn.AvgPool2d(2, ceil_mode=True), *_projection(widths[level - 1], width)]
            layers += self._blocks(width, self.encoder_activation, self.encoder_norm)
        ending = nonlinearity(self.encoder_activation, self.encoder_norm, widths[-1], maps=True)
        return nn.Sequential(
            *layers, *ending, FromMaps(), nn.Linear(widths[-1] * math.prod(sizes[-1]), outputs)
        )

    def _levels(self, shape: Shape) -> tuple[list[tuple[int, int]], list[int]]:
        sizes = halvings(shape, "resnet")
        return sizes, [min(self.width * 2**level, self.max_width) for level in range(len(sizes))]

    def _blocks(self, width: int, activation: Activation, norm: Norm) -> list[nn.Module]:
        return [_Block(width, activation, norm) for _ in range(self.blocks)]


class _Block(nn.Module):
    def __init__(self, width: int, activation: Activation, norm: Norm) -> None:
        super().__init__()
        self.branch = nn.Sequential(
            nn.Conv2d(width, width, 3, padding=1, bias=norm != "batch"),
            *nonlinearity(activation, norm, width, maps=True),
            nn.Conv2d(width, width, 3, padding=1, bias=False),
        )

    def forward(self, x: Tensor) -> Tensor:
        return x + self.branch(x)


def _projection(inputs: int, outputs: int) -> list[nn.Module]:
    return [] if inputs == outputs else [_keeping_variance(nn.Conv2d(inputs, outputs, 1, bias=False))]


def _keeping_variance(layer: nn.Linear | nn.Conv2d) -> nn.Module:
    nn.init.kaiming_normal_(layer.weight, nonlinearity="linear")
    return layer
