"""pix2pix's generator (Isola et al., 2017)."""

from dataclasses import dataclass

from pydantic import NonNegativeInt, PositiveInt
from torch import nn

from genexp.networks.picture_layers import Conv, Enlarge, LeakyTanh, Norm, Skip, normalised
from genexp.networks.translation.fully_convolutional import FullyConvolutional


@dataclass
class UNet:
    """Halves a picture again and again, and hands each scale across to the way back up."""

    width: PositiveInt = 64  # channels at half size; each further halving doubles them, up to eightfold
    halvings: PositiveInt = 8  # at most: it stops where the training pictures are one pixel across
    norm: Norm = "instance"
    dropout_levels: NonNegativeInt = 3  # inner levels that drop half of their features in training

    def translator(
        self, inputs: int, outputs: int, size: tuple[int, ...], noise_size: int = 0
    ) -> FullyConvolutional:
        depth = max(1, min(self.halvings, (min(size) - 1).bit_length()))
        widths = [self.width * min(2**level, 8) for level in range(depth)]
        inner: list[nn.Module] = []
        for level in reversed(range(1, depth)):
            outer, width = widths[level - 1], widths[level]
            # The innermost map may be a single pixel, which instance norm would erase.
            down = normalised(Conv(outer, width, 4, stride=2), self.norm if inner else "none")
            up = normalised(Enlarge(2 * width if inner else width, outer, 4), self.norm)
            noise = [nn.Dropout()] if 0 < depth - 1 - level <= self.dropout_levels else []
            inner = [Skip(nn.LeakyReLU(0.2), *down, *inner, nn.ReLU(), *up, *noise)]
        last = Enlarge(2 * self.width if inner else self.width, outputs, 4)
        first = Conv(inputs + noise_size, self.width, 4, stride=2)
        return FullyConvolutional(first, *inner, nn.ReLU(), last, LeakyTanh())
