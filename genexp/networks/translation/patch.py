"""The patch discriminator (Isola et al., 2017)."""

from dataclasses import dataclass

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from genexp.networks.picture_layers import Conv, Norm, normalised


@dataclass
class PatchDiscriminator:
    """Scores each patch of a picture. One to four halvings give patches of 16, 34, 70 and 142 pixels."""

    width: PositiveInt = 64
    halvings: PositiveInt = 3  # at most: it stops where small pictures would leave no patch
    norm: Norm = "instance"

    def discriminator(self, channels: int, size: tuple[int, ...]) -> nn.Module:
        """(N, C, H, W) pictures and any conditions, with `channels` in all -> (N, 1, h, w)."""
        depth = max(1, min(self.halvings, (min(size) // 3).bit_length() - 1))
        widths = [self.width * min(2**level, 8) for level in range(depth + 1)]
        # Each 4x4 kernel at stride 1 takes a pixel off the map.
        kernel = 4 if min(size) >= 6 else 3
        layers: list[nn.Module] = [Conv(channels, self.width, kernel, stride=2), nn.LeakyReLU(0.2)]
        for level in range(1, depth + 1):
            conv = Conv(widths[level - 1], widths[level], kernel, stride=2 if level < depth else 1)
            layers += [*normalised(conv, self.norm), nn.LeakyReLU(0.2)]
        return _Stacked(*layers, Conv(widths[-1], 1, kernel))


class _Stacked(nn.Sequential):
    def forward(self, x: Tensor, *condition: Tensor) -> Tensor:
        return super().forward(torch.cat([x, *condition], 1) if condition else x)
