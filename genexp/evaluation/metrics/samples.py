"""Scores for samples that need no weights and no labels. docs/scores.md describes each."""

import math
from typing import ClassVar

import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d

from genexp.evaluation.accumulator import Accumulator
from genexp.evaluation.context import EvalContext
from genexp.evaluation.distances import chamfer_distance, jensen_shannon
from genexp.evaluation.metrics.base import SampleMetric
from genexp.evaluation.metrics.modes import mode_scores
from genexp.evaluation.metrics.swd import Descriptors, sliced_wasserstein
from genexp.evaluation.neighbours import neighbour_ratio, query_count
from genexp.models.protocols import Decodes, Flows
from genexp.runs.modes import Mode

MOST_FOR_CHAMFER, MOST_FOR_VARIETY = 2500, 256
THUMBNAIL = 16  # pixels a side, at most
ROUNDING = 1e-4  # the distance between copies
COLOURS_COMPARED = 2**16  # pixels of each set


class SlicedWasserstein(SampleMetric):
    modes: ClassVar[dict[str, Mode]] = {"swd": "min"}
    rough_on_photos = ("swd",)
    is_free = True

    def __init__(self, context: EvalContext) -> None:
        super().__init__(context)
        self.descriptors = Descriptors(context.settings.samples)

    def is_routine(self) -> bool:
        # Decoding is one pass. A model that draws slowly, and has another score, skips this in training.
        return (
            isinstance(self.model, Decodes) and not isinstance(self.model, Flows)
        ) or self.context.thorough

    def update(self, x: Tensor, asked: Tensor | None) -> None:
        self.descriptors.add(x)

    def compute(self) -> dict[str, float]:
        context, n = self.context, self.context.settings.samples
        real = Descriptors(len(context.rows(n)), (batch["x"] for batch in context.batches(n)))
        return {"swd": sliced_wasserstein(self.descriptors, real)}


class _KeepsRows(SampleMetric):
    def __init__(self, context: EvalContext) -> None:
        super().__init__(context)
        self.kept = Accumulator()

    def is_routine(self) -> bool:
        return self.context.thorough

    def update(self, x: Tensor, asked: Tensor | None) -> None:
        self.kept.add(items=x.cpu())


class Chamfer(_KeepsRows):
    modes: ClassVar[dict[str, Mode]] = {"chamfer": "min"}
    is_free = True

    def applies(self) -> bool:
        return super().applies() and self.spec["x"].kind == "points"

    def compute(self) -> dict[str, float]:
        real = self.context.take(min(self.context.settings.samples, MOST_FOR_CHAMFER))["x"].cpu()
        self.context.counts["chamfer"] = len(real)
        return {"chamfer": chamfer_distance(self.kept["items"][: len(real)], real)}


class KnownModes(_KeepsRows):
    modes: ClassVar[dict[str, Mode]] = {
        "modes": "max",
        "good_share": "max",
        "spread": 1.0,
        "mode_distance": "min",
    }
    is_free = True

    def applies(self) -> bool:
        return super().applies() and bool(self.spec["x"].modes)

    def compute(self) -> dict[str, float]:
        return mode_scores(self.kept["items"], self.spec["x"])


class JensenShannon(_KeepsRows):
    modes: ClassVar[dict[str, Mode]] = {"jensen_shannon": "min"}
    is_free = True

    def applies(self) -> bool:
        return super().applies() and bool(self.spec["x"].extent)

    def compute(self) -> dict[str, float]:
        real = self.context.take(self.context.settings.samples)["x"].cpu()
        return {"jensen_shannon": jensen_shannon(self.kept["items"], real, self.spec["x"].extent)}


class ColourDistance(_KeepsRows):
    modes: ClassVar[dict[str, Mode]] = {"colour_distance": "min"}

    def applies(self) -> bool:
        return super().applies() and self.spec["x"].kind == "picture"

    def update(self, x: Tensor, asked: Tensor | None) -> None:
        self.kept.add(colours=_colours(x, self.context.settings.samples))

    def compute(self) -> dict[str, float]:
        n = self.context.settings.samples
        count = len(self.context.rows(n))
        for batch in self.context.batches(n):
            self.kept.add(real=_colours(batch["x"], count))
        return {"colour_distance": sliced_wasserstein(self.kept["colours"], self.kept["real"])}


def _colours(pictures: Tensor, count: int) -> Tensor:
    """Random pixels: these pictures' share, in a set of `count`."""
    pixels = pictures.movedim(1, -1).flatten(0, 2)
    return pixels[torch.randint(len(pixels), (math.ceil(COLOURS_COMPARED * len(pictures) / count),))].cpu()


class Variety(_KeepsRows):
    """The median distance from a sample to the nearest other, over the same among training pictures."""

    modes: ClassVar[dict[str, Mode]] = {"variety": 1.0}
    is_free = True

    def applies(self) -> bool:
        return super().applies() and self.spec["x"].kind == "picture"

    def update(self, x: Tensor, asked: Tensor | None) -> None:
        if missing := MOST_FOR_VARIETY - len(self.kept.get("items", ())):
            super().update(_thumbnails(x[:missing]), asked)

    def compute(self) -> dict[str, float]:
        batches = self.context.batches(len(self.kept["items"]), split="train")
        real = torch.cat([_thumbnails(batch["x"]).cpu() for batch in batches])
        ours, theirs = (
            torch.cdist(x, x).fill_diagonal_(math.inf).amin(1).median()
            for x in (self.kept["items"][: len(real)].double(), real.double())
        )
        return {"variety": (ours / theirs).item() if theirs > ROUNDING else math.nan}

    def of_real(self) -> dict[str, float]:
        return {"variety": 1.0}


def _thumbnails(pictures: Tensor) -> Tensor:
    return avg_pool2d(
        pictures.float(), math.ceil(max(pictures.shape[2:]) / THUMBNAIL), ceil_mode=True
    ).flatten(1)


class NeighbourRatio(_KeepsRows):
    modes: ClassVar[dict[str, Mode]] = {"neighbour_ratio": 1.0}

    def applies(self) -> bool:
        return super().applies() and self.spec["x"].kind == "picture" and self.context.split != "train"

    def update(self, x: Tensor, asked: Tensor | None) -> None:
        super().update(x[: query_count(self.context) - len(self.kept.get("items", ()))], asked)

    def compute(self) -> dict[str, float]:
        return {"neighbour_ratio": neighbour_ratio(self.context, self.kept["items"])}

    def of_real(self) -> dict[str, float]:
        return {"neighbour_ratio": 1.0}
