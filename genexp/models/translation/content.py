"""Frozen encoders, whose features of a picture and of its translation must agree."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from genexp.data.augmentation import random_shift
from genexp.data.dataset import Dataset
from genexp.models.data_init import some_items
from genexp.networks.frozen import FrozenNetwork
from genexp.networks.picture_layers import resized, with_channels

SIDE = 32
STEPS, BATCH_SIZE = 200, 64
TEMPERATURE = 0.2


class ContentEncoder(nn.Module):
    def distance(self, x: Tensor, translated: Tensor) -> Tensor:
        """1 - cos(F(x), F(translated)), which has the same scale under any encoder."""
        return 1 - F.cosine_similarity(self(x).flatten(1), self(translated).flatten(1)).mean()

    def init_from_data(self, data: Dataset) -> None:
        """Once, before the first step of a new run."""


class ContrastiveEncoder(ContentEncoder):
    """Needs no download and no labels. Before the run, it learns to tell the training pictures apart
    whatever their colours, sharpness and exact place (SimCLR; Chen et al., 2020)."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential()
        for inputs, outputs in [(3, 16), (16, 32), (32, 64)]:
            self.layers.extend([nn.Conv2d(inputs, outputs, 4, 2, 1), nn.GroupNorm(1, outputs), nn.ReLU()])
        self.layers.extend([nn.Flatten(), nn.Linear(64 * (SIDE // 8) ** 2, 64)])
        self.requires_grad_(False)

    def forward(self, x: Tensor) -> Tensor:
        return self.layers(_thumbnails(x))

    def init_from_data(self, data: Dataset) -> None:
        pictures = torch.cat([_thumbnails(some_items(data, domain)) for domain in "ab"])
        optimiser = torch.optim.Adam(self.requires_grad_().parameters(), 2e-3)
        for _ in range(STEPS):
            x = pictures[torch.randperm(len(pictures))[:BATCH_SIZE]]
            first, second = (F.normalize(self(_restyled(x))) for _ in range(2))
            F.cross_entropy(first @ second.T / TEMPERATURE, torch.arange(len(x))).backward()
            optimiser.step()
            optimiser.zero_grad()
        self.requires_grad_(False)


def _thumbnails(x: Tensor) -> Tensor:
    return with_channels(resized(x.float(), (SIDE, SIDE)), 3)


def _restyled(x: Tensor) -> Tensor:
    """Moved by up to two pixels, perhaps blurred, and with each picture's channels mixed at random."""
    x = random_shift(x, 2)
    x = x.lerp(F.avg_pool2d(x, 3, 1, 1, count_include_pad=False), torch.rand(len(x), 1, 1, 1))
    mixing = torch.randn(len(x), 1, 3) / 2 + torch.randn(len(x), 3, 3) / 4
    return (mixing @ x.flatten(2)).reshape_as(x).clamp(-1, 1)


class TimmEncoder(ContentEncoder):
    """The last feature map of a timm network. Translating does not need it, so no checkpoint holds it."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.network = FrozenNetwork(name)

    def forward(self, x: Tensor) -> Tensor:
        return self.network.last_map(resized(x.float(), tuple(max(side, 64) for side in x.shape[2:])))
