"""The sliced Wasserstein distance: a score that needs no weights and no labels."""

from collections.abc import Iterable, Iterator
from functools import cache
from statistics import fmean

import torch
from torch import Tensor
from torch.nn import functional as F

from genexp.evaluation.accumulator import Accumulator

DIRECTIONS = 128
PATCH = 7
PATCHES = 2**14  # per level
SMALLEST_LEVEL = 14


class Descriptors:
    """All that the distance needs of a set of `count` items, which are added a batch at a time.

    Points are kept as they are. Pictures are described by 7x7 patches of each level of a Laplacian pyramid
    (Karras et al., 2018), and last as whole thumbnails, which shows the mix of layouts.
    """

    def __init__(self, count: int, batches: Iterable[Tensor] = ()) -> None:
        self.owners = torch.arange(PATCHES) % count  # the picture that each patch is cut from
        self.added = 0
        self.levels = Accumulator()
        for batch in batches:
            self.add(batch)

    def add(self, x: Tensor) -> None:
        x = x.float()
        levels = self._pyramid(x) if x.ndim == 4 else [x.flatten(1)]
        self.levels.add(**{f"level_{number}": rows for number, rows in enumerate(levels)})
        self.added += len(x)

    def _pyramid(self, pictures: Tensor) -> Iterator[Tensor]:
        owners = self.owners - self.added
        here = ((owners >= 0) & (owners < len(pictures))).nonzero()[:, 0]
        while True:
            halved = F.avg_pool2d(pictures, 2, ceil_mode=True)
            detail = pictures - F.interpolate(halved, pictures.shape[2:], mode="bilinear")
            height, width = (min(PATCH, side) for side in detail.shape[2:])
            windows = detail.unfold(2, height, 1).unfold(3, width, 1)
            rows, columns = _corners(*windows.shape[2:4])[:, here]
            yield windows[owners[here], :, rows, columns].flatten(1)
            pictures = halved
            if max(pictures.shape[2:]) < SMALLEST_LEVEL:
                yield pictures.flatten(1)
                return


def sliced_wasserstein(x: Tensor | Descriptors, y: Tensor | Descriptors) -> float:
    """The mean, over fixed random directions, of the Wasserstein-1 distance between two sets' projections.

    The sets are not standardised, so wrong colours and lost contrast count. Their sizes may differ.
    """
    levels = ((s if isinstance(s, Descriptors) else Descriptors(len(s), [s])).levels.values() for s in (x, y))
    return fmean(_distance(a, b.to(a.device)) for a, b in zip(*levels, strict=True))


def _distance(x: Tensor, y: Tensor) -> float:
    directions = F.normalize(torch.randn(DIRECTIONS, x.shape[1], generator=_fixed()), dim=1).to(x.device)
    n = max(len(x), len(y))
    quantiles = (torch.arange(n, device=x.device, dtype=torch.float64) + 0.5) / n
    a, b = (_sorted(directions @ items.T)[:, (quantiles * len(items)).long()] for items in (x, y))
    return (a - b).abs().mean().item()


def _sorted(rows: Tensor) -> Tensor:
    if rows.device.type != "cpu":
        return rows.sort().values
    rows.numpy().sort()  # ten times as fast as torch's
    return rows


@cache
def _corners(rows: int, columns: int) -> Tensor:
    """(2, PATCHES). Both sets are cut at the same places, which lowers the noise."""
    generator = _fixed()
    return torch.stack([torch.randint(count, (PATCHES,), generator=generator) for count in (rows, columns)])


def _fixed() -> torch.Generator:
    return torch.Generator().manual_seed(0)
