"""A generator without checkerboards: its last layers enlarge, then convolve (Odena et al., 2016)."""

import math

from torch import Tensor, nn
from torch.nn import functional as F

from genexp.networks.backbones.base import Shape
from genexp.networks.backbones.dcgan import Dcgan, halving_kernel
from genexp.networks.layers import ToMaps, halvings, nonlinearity

WIDTH_FACTORS = (6, 4, 2, 1, 0.75, 0.5)  # from the smallest maps up; the last serves all larger ones
FIRST_RESIZED = 3  # the smaller maps come from transposed convolutions, whose patterns later layers can undo


class ResizeConv(Dcgan):
    """DCGAN with another decoder. No hidden layer works at the full size, which is costly."""

    def decoder(self, code_size: int, shape: Shape) -> nn.Module:
        *sizes, full_size = reversed(halvings(shape, "resize_conv", self.last_side))
        factors = [*WIDTH_FACTORS, *WIDTH_FACTORS[-1:] * len(sizes)][: len(sizes)]
        widths, bias = [math.ceil(self.width * factor) for factor in factors], self.decoder_norm != "batch"
        layers = [nn.Linear(code_size, widths[0] * math.prod(sizes[0]), bias), ToMaps(widths[0], sizes[0])]
        for level, width in enumerate(widths):
            if level >= FIRST_RESIZED:
                layers.append(UpsampleConv(widths[level - 1], width, sizes[level], bias))
            elif level:
                kernel = halving_kernel(sizes[level])
                layers.append(nn.ConvTranspose2d(widths[level - 1], width, kernel, 2, 1, bias=bias))
            layers += nonlinearity(self.decoder_activation, self.decoder_norm, width, maps=True)
        return self._initialised([*layers, ToPicture(widths[-1], shape[0], full_size)])


class UpsampleConv(nn.Conv2d):
    """Repeats each pixel 2x2 times and convolves 3x3, as one transposed convolution at 4/9 of the work."""

    def __init__(self, inputs: int, outputs: int, size: tuple[int, int], bias: bool) -> None:
        super().__init__(inputs, outputs, 3, bias=bias)
        self.size = size

    def forward(self, x: Tensor) -> Tensor:
        kernel = _box_summed(self.weight).transpose(0, 1)
        return F.conv_transpose2d(x, kernel, self.bias, 2, 1)[..., : self.size[0], : self.size[1]]


class ToPicture(nn.Conv2d):
    """The same with 5x5, as a sub-pixel convolution: a transposed one with so few outputs is slow."""

    def __init__(self, inputs: int, outputs: int, size: tuple[int, int]) -> None:
        super().__init__(inputs, outputs, 5)
        self.size = size

    def forward(self, x: Tensor) -> Tensor:
        assert self.bias is not None
        # The mean over the box and not its sum, or the pictures would start saturated.
        phases = _box_summed(self.weight / 4).unflatten(3, (3, 2)).unflatten(2, (3, 2)).flip(3, 5)
        kernel = phases.permute(0, 3, 5, 1, 2, 4).flatten(0, 2)
        pixels = F.conv2d(x, kernel, self.bias[:, None].expand(-1, 4).flatten(), padding=1)
        return F.pixel_shuffle(pixels, 2)[..., : self.size[0], : self.size[1]].float()


def _box_summed(kernel: Tensor) -> Tensor:
    """Its convolution with a 2x2 box of ones."""
    kernel = F.pad(kernel, (1, 1, 1, 1))
    kernel = kernel[..., 1:] + kernel[..., :-1]
    return kernel[..., 1:, :] + kernel[..., :-1, :]
