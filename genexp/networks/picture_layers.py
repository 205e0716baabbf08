"""The layers of picture-to-picture networks. All keep the channels-last layout, and all can be tiled."""

from typing import Any, Literal

import torch
from torch import Tensor, nn
from torch.nn import functional as F

Norm = Literal["instance", "none"]
Padding = Literal["reflect", "zeros"]

EPSILON = 1e-5
LEAK = 0.02
PIXELS = (2, 3)


class InstanceNorm(nn.Module):
    """Gives each channel of each picture mean 0 and variance 1. Torch's own leaves channels-last."""

    def forward(self, x: Tensor) -> Tensor:
        if torch.compiler.is_compiling():
            return _Standardise.forward(x.float())[0].to(x.dtype)
        return (_Standardise.apply(x) if x.requires_grad else _Standardise.forward(x))[0]


class _Standardise(torch.autograd.Function):
    """y = (x - mean) r, with r = 1 / deviation. Its backward pass takes a third of autograd's kernels."""

    @staticmethod
    def forward(x: Tensor) -> tuple[Tensor, Tensor]:
        centred = x - x.mean(PIXELS, keepdim=True)
        r = (centred.square().mean(PIXELS, keepdim=True) + EPSILON).rsqrt()
        return centred * r, r

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Tensor], output: tuple[Tensor, Tensor]) -> None:
        ctx.save_for_backward(*output)
        ctx.set_materialize_grads(False)

    @staticmethod
    def backward(ctx: Any, dy: Tensor | None, dr: Tensor | None) -> Tensor:
        y, r = ctx.saved_tensors
        dy = torch.zeros_like(y) if dy is None else dy
        along_y = (dy * y).mean(PIXELS, keepdim=True)
        if dr is not None:  # only in a gradient penalty's second pass
            along_y = along_y + dr * r / (y.shape[2] * y.shape[3])
        return torch.addcmul(dy - dy.mean(PIXELS, keepdim=True), y, along_y, value=-1) * r


class Conv(nn.Conv2d):
    """A convolution that keeps the size, or halves it at stride 2."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        kernel: int,
        stride: int = 1,
        padding: Padding = "zeros",
        bias: bool = True,
    ) -> None:
        super().__init__(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=bias, padding_mode=padding)

    def forward(self, x: Tensor) -> Tensor:
        # The 3-D padding below has no deterministic backward pass on a GPU.
        if self.padding_mode == "zeros" or torch.are_deterministic_algorithms_enabled():
            return super().forward(x)
        # Padded as an (H, W, C) volume: the 2-D kernel would copy the layout there and back.
        volume = F.pad(x.permute(0, 2, 3, 1)[:, None], (0, 0, *[int(self.padding[0])] * 4), "reflect")
        return F.conv2d(volume[:, 0].permute(0, 3, 1, 2), self.weight, self.bias, self.stride)


class Enlarge(nn.ConvTranspose2d):
    """Doubles the size, with a kernel of 3 or 4."""

    def __init__(self, inputs: int, outputs: int, kernel: int, bias: bool = True) -> None:
        super().__init__(inputs, outputs, kernel, stride=2, padding=1, output_padding=kernel % 2, bias=bias)


class LeakyTanh(nn.Module):
    """tanh, with a slight slope left in training. Under plain tanh, the gradient of a generator of mostly
    black pictures can vanish for good, and leave it all black."""

    def forward(self, x: Tensor) -> Tensor:
        x = x.float()
        y = x.tanh().add(x, alpha=LEAK)
        return y if self.training else y.clamp(-1, 1)


class Doubling(nn.Module):
    """Doubles the size. Each new pixel depends on the old one beneath it, and on that one's neighbours."""


class Bilinear(Doubling):
    def forward(self, x: Tensor) -> Tensor:
        return F.interpolate(x, (2 * x.shape[2], 2 * x.shape[3]), mode="bilinear")


class SubPixel(Doubling):
    """A 3x3 convolution for each of the four new pixels: a transposed one with few outputs is slow."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, 4 * outputs, 3, padding=1)

    def forward(self, x: Tensor) -> Tensor:
        return F.pixel_shuffle(self.conv(x), 2).float()


class Bypass(nn.Sequential):
    """Layers whose result meets their input again, pixel by pixel."""

    def forward(self, x: Tensor) -> Tensor:
        return self.join(x, super().forward(x))

    def join(self, x: Tensor, y: Tensor) -> Tensor:
        raise NotImplementedError


class Residual(Bypass):
    def join(self, x: Tensor, y: Tensor) -> Tensor:
        return x + y


class Skip(Bypass):
    def join(self, x: Tensor, y: Tensor) -> Tensor:
        return torch.cat([x, y], 1)


def normalised(layer: Conv | Enlarge, norm: Norm) -> list[nn.Module]:
    if norm == "none":
        return [layer]
    layer.bias = None  # the norm would take it away again
    nn.init.normal_(layer.weight, std=0.02)
    return [layer, InstanceNorm()]


def resized(x: Tensor, size: tuple[int, ...]) -> Tensor:
    return x if x.shape[2:] == size else F.interpolate(x, size, mode="bilinear", antialias=True)


def with_channels(x: Tensor, channels: int) -> Tensor:
    """Between grey (1), colour (3) and colour with opacity (4)."""
    if x.shape[1] == channels:
        return x
    colour = x[:, :3].expand(-1, 3, -1, -1)
    if channels == 1:
        return colour.mean(1, keepdim=True)
    return F.pad(colour, (0, 0, 0, 0, 0, channels - 3), value=1.0)
