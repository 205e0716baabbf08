"""CycleGAN's generator (Zhu et al., 2017), and the stages that it is made of."""

import math
from dataclasses import dataclass

from pydantic import NonNegativeInt, PositiveInt
from torch import nn

from genexp.networks.picture_layers import Conv, Enlarge, LeakyTanh, Norm, Padding, Residual, normalised
from genexp.networks.translation.fully_convolutional import FullyConvolutional


@dataclass
class ResidualTranslator:
    """Shrinks a picture, passes it through residual blocks, and enlarges it again."""

    width: PositiveInt = 64  # channels at full size; each halving doubles them
    halvings: NonNegativeInt = 2
    blocks: NonNegativeInt = 9
    norm: Norm = "instance"
    padding: Padding = "reflect"

    def translator(
        self, inputs: int, outputs: int, size: tuple[int, ...], noise_size: int = 0
    ) -> FullyConvolutional:
        return FullyConvolutional(*self.encoder_stages(inputs + noise_size), *self.enlarging(outputs))

    def encoder_stages(self, channels: int) -> list[nn.Module]:
        return [*self.shrinking(channels), *self.residuals()]

    def decoder_stages(self, channels: int) -> list[nn.Module]:
        return [*self.residuals(), *self.enlarging(channels)]

    def code_shape(self, size: tuple[int, ...]) -> tuple[int, ...]:
        return self.inner_width, *(math.ceil(side / 2**self.halvings) for side in size)

    @property
    def inner_width(self) -> int:
        return self.width * 2**self.halvings

    def shrinking(self, channels: int) -> list[nn.Module]:
        halving = [Conv(self.width << n, self.width << n + 1, 3, stride=2) for n in range(self.halvings)]
        return [
            self._stage(layer) for layer in (Conv(channels, self.width, 7, padding=self.padding), *halving)
        ]

    def residuals(self) -> list[nn.Module]:
        def conv() -> Conv:
            return Conv(self.inner_width, self.inner_width, 3, padding=self.padding)

        return [Residual(self._stage(conv()), *normalised(conv(), self.norm)) for _ in range(self.blocks)]

    def enlarging(self, channels: int) -> list[nn.Module]:
        doubling = [Enlarge(self.width << n + 1, self.width << n, 3) for n in reversed(range(self.halvings))]
        last = nn.Sequential(Conv(self.width, channels, 7, padding=self.padding), LeakyTanh())
        return [*map(self._stage, doubling), last]

    def _stage(self, layer: Conv | Enlarge) -> nn.Module:
        return nn.Sequential(*normalised(layer, self.norm), nn.ReLU())
