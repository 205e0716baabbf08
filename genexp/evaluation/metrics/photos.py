"""The score for photos: KID in DINOv2's features, at a size and counts that training can afford."""

from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from torch import Tensor

from genexp.evaluation.accumulator import Accumulator
from genexp.evaluation.context import EvalContext
from genexp.evaluation.distances import coverage, kernel_distance
from genexp.evaluation.features import Extractor, quick_dinov2
from genexp.evaluation.metrics.base import SampleMetric
from genexp.evaluation.metrics.translation import BothWays, each_way, structure_kept
from genexp.models.protocols import OTHER, Domain
from genexp.runs.modes import Mode

SAMPLES, TRANSLATIONS, REAL = 256, 128, 512  # the most, during training
THOROUGH = 1000  # of each
CONTENT_WEIGHT = 50  # losing all structure costs about what leaving apples as they are does


def filled_rows(context: EvalContext, most: int, field: str = "x") -> np.ndarray:
    """The split's rows, then training rows: ten held-out pictures alone say little about a distribution."""
    splits = dict.fromkeys((context.split, "train"))
    rows = np.concatenate([context.rows(None, field, split) for split in splits])
    return rows[: THOROUGH if context.thorough else most]


class DinoDistance(SampleMetric):
    modes: ClassVar[dict[str, Mode]] = {"dino_distance": "min", "dino_coverage": "max"}

    def __init__(self, context: EvalContext) -> None:
        super().__init__(context)
        self.kept = Accumulator()
        self.count = min(context.settings.samples, THOROUGH if context.thorough else SAMPLES)

    def applies(self) -> bool:
        return super().applies() and self.spec["x"].kind == "picture"

    def is_routine(self) -> bool:
        return False

    @cached_property
    def extractor(self) -> Extractor:
        return quick_dinov2(self.model.device)

    @cached_property
    def real(self) -> Tensor:
        return self.extractor.of_real(self.context, filled_rows(self.context, REAL))

    def load(self) -> None:
        self.extractor.load()

    def update(self, x: Tensor, asked: Tensor | None) -> None:
        if missing := self.count - len(self.kept.get("features", ())):
            self.kept.add(features=self.extractor([x[:missing]]))

    def compute(self) -> dict[str, float]:
        self.context.counts.update(dino_generated=self.count, dino_real=len(self.real))
        return self._between(self.kept["features"], self.real)

    def of_real(self) -> dict[str, float]:
        return self._between(self.real[::2], self.real[1::2]) if len(self.real) >= 4 else {}

    def _between(self, generated: Tensor, real: Tensor) -> dict[str, float]:
        return {"dino_distance": kernel_distance(generated, real), "dino_coverage": coverage(generated, real)}


class DinoDistanceOfTranslations(BothWays):
    modes: ClassVar[dict[str, Mode]] = each_way({"dino_distance": "min", "dino_translation_error": "min"})
    model: Any

    def is_routine(self) -> bool:
        return False

    def names_one_way(self) -> list[str]:
        return ["dino_distance", "dino_translation_error"]

    def load(self) -> None:
        quick_dinov2(self.model.device).load()

    def one_way(self, to: Domain) -> dict[str, float]:
        context, source, extractor = self.context, OTHER[to], quick_dinov2(self.model.device)
        rows = filled_rows(context, TRANSLATIONS, source)[: context.settings.samples]
        kept = Accumulator()
        for batch in context.read(rows, source):
            made = self.model.translate(batch[source], to)
            if self.spec.form == "paired":
                lost = (made - batch[to]).abs().flatten(1).mean(1)
            else:
                lost = 1 - structure_kept(batch[source], made)
            kept.add(features=extractor([made]), lost=lost)
        real = extractor.of_real(context, filled_rows(context, REAL // 2, to), to)
        distance = kernel_distance(kept["features"], real)
        error = distance + CONTENT_WEIGHT * kept["lost"].mean().item()
        return {"dino_distance": distance, "dino_translation_error": error}
