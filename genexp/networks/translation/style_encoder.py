"""Finds what a picture has that its partner does not tell, such as its colour."""

import torch
from torch import Tensor, nn

from genexp.networks.picture_layers import Conv, resized

SIDE, WIDTH = 32, 32


class StyleEncoder(nn.Module):
    """Averages over all places, so that it cannot describe a layout."""

    def __init__(self, channels: int, code_size: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *(Conv(channels, WIDTH, 4, stride=2), nn.LeakyReLU(0.2)),
            *(Conv(WIDTH, WIDTH, 3, stride=2), nn.LeakyReLU(0.2)),
        )
        self.head = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 2 * code_size))

    def forward(self, a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
        """The mean and the log-variance of z."""
        h = self.layers(resized(torch.cat([a, b], 1), (SIDE, SIDE))).mean((2, 3))
        mean, log_variance = self.head(h).float().chunk(2, 1)
        return mean, log_variance
