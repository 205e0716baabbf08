"""Ties the generator's latent to the data, so that it cannot collapse onto a few pictures."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import torch
from annotated_types import Interval
from pydantic import NonNegativeFloat, NonNegativeInt
from torch import Tensor, nn
from torch.nn import functional as F

from genexp.data.batches import to_batch
from genexp.data.dataset import Dataset
from genexp.errors import UserError
from genexp.models.adversary import Pair
from genexp.models.base import Terms

THUMBNAIL, GRID = 8, 2  # the sides to which a picture and its feature maps are pooled for the encoder
COMPARED_SIDE = 16
MOST_PIXELS, FEWEST_PICTURES = 2**24, 512  # that the encoder is fitted on
PICTURES_PER_COMPONENT = 5  # with fewer, the codes would lie too far apart to fill a Gaussian


@dataclass
class Anchoring:
    size: NonNegativeInt = 0
    share: Annotated[float, Interval(gt=0, le=1)] = 0.25
    correlation: Annotated[float, Interval(gt=0, le=1)] = 0.9
    pixel: NonNegativeFloat = 4.0
    features: NonNegativeFloat = 0.7


class Anchor(nn.Module):
    """A fixed linear encoder e: the whitened principal components of a picture's thumbnail and features.

    Training draws z = r e(x) + sqrt(1 - r^2) noise, which has the prior's mean and covariance, and pulls G(z)
    towards x. That is for a `share` of each batch: the rest comes from the prior itself, so that D also sees
    what lies between the codes. What labels explain is taken out of e(x), so G must read it from the labels.
    """

    basis: Tensor
    centres: Tensor  # a row for all pictures, then one to add for each value of each attribute
    correlation: Tensor  # of each latent dimension; 0 where the data is too small to give it a component

    def __init__(
        self,
        settings: Anchoring,
        code_size: int,
        shape: tuple[int, ...],
        feature_channels: Sequence[int],
        class_counts: Sequence[int],
    ) -> None:
        super().__init__()
        if len(shape) != 3:
            raise UserError("model.anchor needs pictures, and this data is not. Set model.anchor.size=0.")
        self.settings, self.class_counts = settings, class_counts
        self.widths = [shape[0] * THUMBNAIL**2, *(channels * GRID**2 for channels in feature_channels)]
        self.register_buffer("basis", torch.zeros(sum(self.widths), code_size))
        self.register_buffer("centres", torch.zeros(1 + sum(class_counts), code_size))
        self.register_buffer("correlation", torch.zeros(code_size))

    @torch.no_grad()
    def fit(self, data: Dataset, view: Callable[[Tensor], Sequence[Tensor]]) -> None:
        table, pixels = data.table_of("x"), math.prod(data.spec["x"].shape[1:])
        rows = table.splits["train"]
        count = min(max(FEWEST_PICTURES, MOST_PIXELS // pixels), MOST_PIXELS // 64**2)
        rows = np.sort(rows[torch.randperm(len(rows))[:count].numpy()])
        descriptions, indicators = [], []
        for part in np.array_split(rows, min(len(rows), math.ceil(len(rows) * pixels / 2**17))):
            batch = to_batch(table.read(part), self.basis.device)
            descriptions.append(self._described(batch["x"], view(batch["x"])))
            indicators.append(self._indicators(batch["x"], batch.get("label")))
        self._solve(torch.cat(descriptions), torch.cat(indicators))

    def _solve(self, descriptions: Tensor, indicators: Tensor) -> None:
        size = min(self.settings.size, len(self.correlation), len(descriptions) // PICTURES_PER_COMPONENT)
        # Each part gets the same total variance.
        spreads = [part.var(0, correction=0).sum().sqrt() for part in descriptions.split(self.widths, 1)]
        scale = 1 / torch.stack(spreads).repeat_interleave(torch.tensor(self.widths)).clamp(min=0.1)
        # Ridge regression, since rare values of an attribute have few pictures or none.
        ridge = torch.eye(indicators.shape[1]).index_fill_(0, torch.tensor(0), 0)
        effects = torch.linalg.solve(indicators.T @ indicators + ridge, indicators.T @ descriptions)
        residuals = (descriptions - indicators @ effects) * scale
        _, lengths, directions = torch.svd_lowrank(residuals, min(size + 16, *residuals.shape), niter=4)
        deviations = lengths[:size] / math.sqrt(len(residuals))
        size = int((deviations > 1e-3).sum())  # copies of a few pictures have no more components
        self.basis[:, :size] = scale[:, None] * directions[:, :size] / deviations[:size]
        self.centres.copy_(effects @ self.basis)
        self.correlation[:size] = self.settings.correlation

    def codes(self, x: Tensor, view: Sequence[Tensor], labels: Tensor | None = None) -> Tensor:
        with torch.autocast(x.device.type, enabled=False):
            e = self._described(x, view) @ self.basis - self._indicators(x, labels) @ self.centres
        r = self.correlation * (torch.arange(len(x), device=x.device) < self._count(x))[:, None]
        return r * e + (1 - r.square()).sqrt() * torch.randn_like(e)

    def _count(self, x: Tensor) -> int:
        return math.ceil(self.settings.share * len(x))

    def terms(self, x: Tensor, fake: Tensor, seen: Pair) -> Terms:
        terms, n = {}, self._count(x)
        if self.settings.pixel:
            blurred = F.avg_pool2d(fake[:n] - x[:n], max(1, min(x.shape[2:]) // COMPARED_SIDE))
            terms["anchor_pixel"] = self.settings.pixel * blurred.square().mean()
        if self.settings.features and len(self.widths) > 1:
            # Not the first map, unless it is alone: its detail is more than a code can tell.
            pairs = list(zip(*seen, strict=True))
            errors = [(a[:n] - b[:n]).square().mean(dtype=torch.float32) for a, b in pairs[1:] or pairs]
            terms["anchor_features"] = self.settings.features * torch.stack(errors).mean()
        return terms

    def _described(self, x: Tensor, view: Sequence[Tensor]) -> Tensor:
        maps = [F.adaptive_avg_pool2d(each, GRID).float() for each in view[: len(self.widths) - 1]]
        return torch.cat([each.flatten(1) for each in (F.adaptive_avg_pool2d(x, THUMBNAIL), *maps)], 1)

    def _indicators(self, x: Tensor, labels: Tensor | None) -> Tensor:
        columns = [x.new_ones(len(x), 1)]
        for attribute, count in enumerate(self.class_counts):
            assert labels is not None
            columns.append(labels[:, attribute, None] == torch.arange(count, device=x.device))
        return torch.cat(columns, 1)
