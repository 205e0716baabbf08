"""A U-Net for photos, which learns where to paint apart from what to paint."""

import math
from dataclasses import dataclass
from typing import Annotated

import torch
from annotated_types import Ge
from pydantic import NonNegativeInt, PositiveInt
from torch import Tensor, nn

from genexp.networks.picture_layers import (
    Bilinear,
    Bypass,
    Conv,
    LeakyTanh,
    Residual,
    SubPixel,
    with_channels,
)
from genexp.networks.translation.fully_convolutional import FullyConvolutional

GROUPS = 4
OVERSHOOT = 1.1  # lets tanh reach black and white
PICTURE_GAIN = 2  # of the pixels in a code, which brings them to about unit variance


@dataclass
class GatedUNet:
    """The two finest levels draw. The coarser ones only scale and shift them. Maps are enlarged smoothly:
    transposed convolutions would stamp a pattern on every empty sky.

    With `from_input`, the result is (1 - m) x + m y for a learned mask m, and starts near x.
    """

    width: PositiveInt = 32  # channels at half size; each further halving doubles them, up to fourfold
    halvings: Annotated[int, Ge(2)] = 4
    blocks: NonNegativeInt = 1  # at each level from a quarter of the size down
    from_input: bool = True

    def translator(
        self, inputs: int, outputs: int, size: tuple[int, ...], noise_size: int = 0
    ) -> FullyConvolutional:
        last = SubPixel(self.width, outputs + self.from_input)
        layers = [
            _drawn(Conv(inputs + noise_size, self.width, 4, stride=2)),
            _activation(),
            self._body(),
            last,
        ]
        if not self.from_input:
            _drawn(last.conv, 0.1)
            return FullyConvolutional(*layers, LeakyTanh())
        _drawn(last.conv, 0)
        return FullyConvolutional(_PaintedOver(inputs, *layers))

    def encoder_stages(self, channels: int) -> list[nn.Module]:
        """With `from_input`, the code starts as the picture's pixels, which the decoder starts by copying."""
        first = _drawn(Conv(channels, self.width, 4, stride=2))
        if self.from_input:
            copied = torch.eye(4 * channels)[: self.width].view(-1, channels, 2, 2)
            first.weight.data[: len(copied)] = nn.functional.pad(PICTURE_GAIN * copied, (1, 1, 1, 1))
        return [first, self._body(quiet=True), self._pointwise_block()]

    def decoder_stages(self, channels: int) -> list[nn.Module]:
        last = SubPixel(self.width, channels)
        _drawn(last.conv, 0 if self.from_input else 0.1)
        if self.from_input:
            last.conv.weight.data[..., 1, 1] = torch.eye(4 * channels, self.width) / PICTURE_GAIN
        return [self._pointwise_block(), self._body(quiet=True), nn.Sequential(last, _Clamp())]

    def code_shape(self, size: tuple[int, ...]) -> tuple[int, ...]:
        return self.width, *(math.ceil(side / 2) for side in size)

    def _body(self, quiet: bool = False) -> nn.Module:
        """All below half size. A `quiet` one adds nothing at first."""
        narrowed, drawn = (
            _stage(Conv(self._width(1), self.width, 3)),
            _stage(Conv(self.width, self.width, 3), 0.7),
        )
        silencer = [_drawn(Conv(self.width, self.width, 1), 0)] * quiet
        return Residual(*self._level(1), narrowed, Bilinear(), drawn, *silencer)

    def _level(self, level: int) -> list[nn.Module]:
        width = self._width(level)
        layers = [_stage(Conv(self._width(level - 1), width, 3, stride=2))]
        if level + 1 < self.halvings:
            controls = _drawn(Conv(self._width(level + 1), 2 * width, 1), 0.7)
            layers.append(_Modulated(*self._level(level + 1), controls, Bilinear()))
        return [*layers, *(Residual(_stage(Conv(width, width, 3), 0.5)) for _ in range(self.blocks))]

    def _pointwise_block(self) -> nn.Module:
        first, second = (_drawn(Conv(self.width, self.width, 1), gain) for gain in (1, 0))
        return Residual(first, _activation(), second)

    def _width(self, level: int) -> int:
        return self.width * min(2**level, 4)


class _Modulated(Bypass):
    def join(self, x: Tensor, y: Tensor) -> Tensor:
        shift, gate = y.chunk(2, 1)
        return torch.addcmul(shift, x, gate.sigmoid(), value=2)


class _PaintedOver(Bypass):
    def __init__(self, channels: int, *layers: nn.Module) -> None:
        super().__init__(*layers)
        self.channels = channels  # of the picture, which noise may follow

    def join(self, x: Tensor, y: Tensor) -> Tensor:
        paint, mask = OVERSHOOT * y[:, :-1].tanh(), (y[:, -1:] - 1).sigmoid()
        canvas = with_channels(x[:, : self.channels].float(), paint.shape[1])
        painted = torch.addcmul(canvas, paint - canvas, mask)
        return painted if self.training else painted.clamp(-1, 1)


class _Clamp(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return x if self.training else x.clamp(-1, 1)


def _stage(layer: Conv, gain: float = 1) -> nn.Module:
    norm = nn.GroupNorm(math.gcd(GROUPS, layer.out_channels), layer.out_channels)
    return nn.Sequential(_drawn(layer, gain), norm, _activation())


def _activation() -> nn.Module:
    return nn.LeakyReLU(0.2)


def _drawn(layer: nn.Conv2d, gain: float = 1) -> nn.Conv2d:
    """He's initialisation, times `gain`."""
    fan_in = layer.in_channels * math.prod(layer.kernel_size)
    nn.init.normal_(layer.weight, std=gain * math.sqrt(2 / fan_in))
    assert layer.bias is not None
    nn.init.zeros_(layer.bias)
    return layer
