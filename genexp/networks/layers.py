"""The small parts that the network families share."""

from collections.abc import Callable
from functools import partial
from typing import Literal

from torch import Tensor, nn

from genexp.errors import UserError
from genexp.networks.backbones.base import Shape

Activation = Literal["relu", "leaky_relu", "silu", "tanh"]
Norm = Literal["none", "batch", "layer"]

_ACTIVATIONS: dict[Activation, Callable[[], nn.Module]] = {
    "relu": partial(nn.ReLU, inplace=True),
    "leaky_relu": partial(nn.LeakyReLU, 0.2, inplace=True),
    "silu": nn.SiLU,
    "tanh": nn.Tanh,
}


def nonlinearity(activation: Activation, norm: Norm, channels: int, *, maps: bool) -> list[nn.Module]:
    """What follows a hidden layer, whose output is (N, channels, H, W) if `maps`, else (N, channels)."""
    layers: list[nn.Module] = []
    if norm == "batch":
        layers.append(nn.BatchNorm2d(channels) if maps else nn.BatchNorm1d(channels))
    elif norm == "layer":
        layers.append(nn.GroupNorm(1, channels) if maps else nn.LayerNorm(channels))
    return [*layers, _ACTIVATIONS[activation]()]


def halvings(shape: Shape, family: str, last_side: int = 7) -> list[tuple[int, int]]:
    """A picture's (H, W), then halved, rounding up, at least once and until no side is over `last_side`."""
    if len(shape) != 3:
        raise UserError(f"network={family} needs pictures, and this data is not. Use network=mlp.")
    sizes = [(shape[1], shape[2])]
    while len(sizes) == 1 or max(sizes[-1]) > last_side:
        sizes.append(((sizes[-1][0] + 1) // 2, (sizes[-1][1] + 1) // 2))
    return sizes


class ToMaps(nn.Module):
    """(N, H W C) -> (N, C, H, W), which is then channels-last with no copy."""

    def __init__(self, channels: int, size: tuple[int, int]) -> None:
        super().__init__()
        self.shape = (*size, channels)

    def forward(self, x: Tensor) -> Tensor:
        return x.unflatten(1, self.shape).permute(0, 3, 1, 2)


class FromMaps(nn.Module):
    """The inverse of `ToMaps`."""

    def forward(self, x: Tensor) -> Tensor:
        return x.permute(0, 2, 3, 1).flatten(1)
