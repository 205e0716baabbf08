"""The projected discriminator (Sauer et al., 2021): small heads on a frozen network's feature maps."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import torch
from annotated_types import Interval, MinLen
from pydantic import PositiveInt
from torch import Tensor, nn
from torch.nn import functional as F

from genexp.errors import UserError
from genexp.networks.backbones.base import Shape
from genexp.networks.embedding import LabelEmbedding
from genexp.networks.frozen import LAST_STAGE, FrozenNetwork
from genexp.networks.layers import Norm, nonlinearity
from genexp.networks.picture_layers import with_channels

# By stage. Fixed, so that the heads can be built, and a checkpoint opened, without the frozen network.
CHANNELS = (64, 64, 128, 256, 512)
KERNEL_STRIDE_PADDING = ((4, 2, 1), (4, 2, 1), (4, 2, 1), (3, 1, 1), (3, 1, 1))
SIDE = 64  # each doubling of it gives the heads another layer


@dataclass
class ProjectedDiscriminator:
    network: str = "resnet18.a1_in1k"
    stages: Annotated[Sequence[Annotated[int, Interval(ge=0, le=LAST_STAGE)]], MinLen(1)] = (0, 1, 2)
    width: PositiveInt = 64
    norm: Norm = "batch"
    smallest_side: Annotated[int, Interval(ge=SIDE, le=1024)] = SIDE  # smaller pictures are enlarged to it

    def discriminator(
        self, shape: Shape, condition_channels: int = 0, class_counts: Sequence[int] = ()
    ) -> "Projected":
        """(N, *shape) pictures, and a picture or labels as their condition -> (N, heads, h, w)."""
        if len(shape) != 3:
            raise UserError("discriminator=projected needs pictures, and this data is not. Leave it out.")
        return Projected(self, shape, condition_channels, class_counts)


class Projected(nn.Module):
    """`project` is frozen and `score` learns, so two updates can share one pass through the first."""

    def __init__(
        self, settings: ProjectedDiscriminator, shape: Shape, condition_channels: int, counts: Sequence[int]
    ) -> None:
        super().__init__()
        self.frozen, self.stages = FrozenNetwork(settings.network), sorted(set(settings.stages))
        self.size = [round(side * max(1, settings.smallest_side / min(shape[1:]))) for side in shape[1:]]
        self.projections = nn.ModuleList(_Projection(CHANNELS[stage]) for stage in self.stages)
        self.channels = [CHANNELS[stage] for stage in self.stages]
        layouts = [KERNEL_STRIDE_PADDING[stage] for stage in self.stages]
        self.picture_channels = shape[0]
        self.sees_pixels = shape[0] == 4  # the frozen network cannot tell transparent from white
        if self.sees_pixels:
            self.channels, layouts = [*self.channels, 4], [*layouts, KERNEL_STRIDE_PADDING[0]]
        halvings = (min(self.size) // SIDE).bit_length() - 1
        self.heads = nn.ModuleList(
            _Head(channels + condition_channels, layout, halvings, settings, counts)
            for channels, layout in zip(self.channels, layouts, strict=True)
        )

    def forward(self, x: Tensor, *condition: Tensor) -> Tensor:
        return self.score(self.project(x), *condition)

    @torch.no_grad()
    def fit(self, x: Tensor) -> None:
        """Standardise each channel over the real pictures `x`."""
        maps = self.frozen.stage_maps(self._enlarged(x), self.stages)
        for projection, features in zip(self.projections, maps, strict=True):
            assert isinstance(projection, _Projection)
            projection.fit(features)

    def project(self, x: Tensor) -> list[Tensor]:
        x = self._enlarged(x)
        pixels = [with_channels(x, 4)] if self.sees_pixels else []
        maps = zip(self.projections, self.frozen.stage_maps(x, self.stages), strict=True)
        return [projection(features) for projection, features in maps] + pixels

    def score(self, maps: Sequence[Tensor], *condition: Tensor) -> Tensor:
        scores = [head(features, *condition) for head, features in zip(self.heads, maps, strict=True)]
        # On one grid, so that a mean weighs the heads alike.
        return torch.cat([F.interpolate(each.float(), scores[0].shape[2:]) for each in scores], 1)

    def _enlarged(self, x: Tensor) -> Tensor:
        return x if list(x.shape[2:]) == self.size else F.interpolate(x, self.size, mode="bilinear")


class _Projection(nn.Module):
    """Mixes a map of another width down or up to `channels`, at random, and standardises each channel."""

    gain: Tensor
    offset: Tensor

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.register_buffer("gain", torch.ones(channels, 1, 1))
        self.register_buffer("offset", torch.zeros(channels, 1, 1))
        self.mixes: dict[torch.device, Tensor] = {}

    def fit(self, features: Tensor) -> None:
        deviation, mean = torch.std_mean(self._mixed(features).float(), (0, 2, 3))
        gain = 1 / (deviation + deviation.mean() / 10 + 1e-6)  # dead channels must not become loud
        self.gain.copy_(gain[:, None, None])
        self.offset.copy_(-(mean * gain)[:, None, None])

    def forward(self, features: Tensor) -> Tensor:
        features = self._mixed(features)
        return torch.addcmul(self.offset.to(features.dtype), features, self.gain.to(features.dtype))

    def _mixed(self, features: Tensor) -> Tensor:
        if features.shape[1] == len(self.gain):
            return features
        if features.device not in self.mixes:
            with torch.inference_mode(False):
                shape = (len(self.gain), features.shape[1], 1, 1)
                mix = torch.randn(shape, generator=torch.Generator().manual_seed(0))
                self.mixes[features.device] = mix.to(features.device)
        return F.conv2d(features, self.mixes[features.device])


class _Head(nn.Module):
    """Scores each patch. Labels c add c.h to the score of its features h (Miyato and Koyama, 2018)."""

    def __init__(
        self,
        channels: int,
        layout: tuple[int, int, int],
        halvings: int,
        settings: ProjectedDiscriminator,
        class_counts: Sequence[int],
    ) -> None:
        super().__init__()
        width, norm = settings.width, settings.norm
        self.body = nn.Sequential()
        for inputs, geometry in [(channels, layout), *[(width, (3, 2, 1))] * halvings]:
            self.body.append(nn.Conv2d(inputs, width, *geometry, bias=norm != "batch"))
            self.body.extend(nonlinearity("leaky_relu", norm, width, maps=True))
        self.realism = nn.Conv2d(width, 1, 3, padding=1)
        self.embedding = LabelEmbedding(class_counts, width) if class_counts else None
        if self.embedding:
            nn.init.normal_(self.embedding.table.weight, std=0.02)

    def forward(self, features: Tensor, condition: Tensor | None = None) -> Tensor:
        if condition is not None and condition.ndim == 4:
            small = F.adaptive_avg_pool2d(condition, (features.shape[2], features.shape[3]))
            features = torch.cat([features, small.to(features.dtype)], 1)
        h = self.body(features)
        if self.embedding is None:
            return self.realism(h)
        return self.realism(h) + (self.embedding(condition)[..., None, None] * h).sum(1, keepdim=True)
