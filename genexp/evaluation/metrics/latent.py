"""Scores for models that encode an item and decode it again."""

from dataclasses import replace
from typing import Any, ClassVar

from rich.progress import track

from genexp.console import console
from genexp.evaluation import traversals
from genexp.evaluation.accumulator import Accumulator
from genexp.evaluation.metrics.base import Metric, SampleMetric, compared
from genexp.evaluation.metrics.in_features import ByClassifier
from genexp.evaluation.metrics.samples import SlicedWasserstein
from genexp.models.protocols import IMPORTANCE_SAMPLES, Bounds, Decodes, Encodes
from genexp.runs.modes import Mode

ACTIVE_VARIANCE = 0.01


class _Autoencoding(Metric):
    model: Any

    def applies(self) -> bool:
        return isinstance(self.model, Decodes) and isinstance(self.model, Encodes)


class Reconstruction(_Autoencoding):
    modes: ClassVar[dict[str, Mode]] = {"squared_error": "min", "active_units": "max"}

    def names(self) -> list[str]:
        return list(self.modes) if isinstance(self.model, Bounds) else ["squared_error"]

    def compute(self) -> dict[str, float]:
        kept = Accumulator()
        for batch in self.context.batches(self.context.limit):
            code = self.model.encode(batch["x"])
            kept.add(codes=code, errors=(self.model.decode(code) - batch["x"]).square().flatten(1).mean(1))
        found = {"squared_error": kept["errors"].mean().item()}
        if isinstance(self.model, Bounds):
            found["active_units"] = float((kept["codes"].var(0, correction=0) > ACTIVE_VARIANCE).sum())
        return found


class EstimatedLikelihood(_Autoencoding):
    modes: ClassVar[dict[str, Mode]] = {"log_likelihood": "max", "gap": "min"}

    def applies(self) -> bool:
        return super().applies() and isinstance(self.model, Bounds)

    def is_routine(self) -> bool:
        return self.context.thorough or self.context.settings.importance_samples is not None

    def compute(self) -> dict[str, float]:
        context, limit = self.context, self.context.limit
        samples = context.settings.importance_samples or IMPORTANCE_SAMPLES
        context.counts["importance_samples"] = samples
        batches = track(
            context.batches(limit),
            f"Estimating log P(x) from {samples:,} codes per item",
            total=len(context.rows(limit)) / len(next(context.batches(limit))["x"]),
            console=console,
            transient=True,
            disable=not (context.thorough and console.is_terminal),
        )
        estimates = Accumulator()
        for batch in batches:
            bound, log_likelihood = self.model.bounds(batch["x"], samples)
            estimates.add(log_likelihood=log_likelihood, gap=log_likelihood - bound)
        return estimates.means()


class Midpoints(_Autoencoding):
    """Scores, as if they were samples, the items decoded from half way between two real items' codes."""

    modes: ClassVar[dict[str, Mode]] = {
        "swd_between": "min",
        "frechet_classifier_between": "min",
        "precision_classifier_between": "max",
    }

    @property
    def has_classes(self) -> bool:
        return "label" in self.spec and self.spec["x"].kind == "picture"

    def is_routine(self) -> bool:
        return self.context.thorough

    def names(self) -> list[str]:
        return list(self.modes) if self.has_classes else ["swd_between"]

    def compute(self) -> dict[str, float]:
        context, model = self.context, self.model
        codes = context.codes(context.settings.samples)
        context.counts["between"] = len(codes)
        middles = traversals.between(codes, codes.roll(1, 0), 3)[:, 1]
        own = replace(
            context, settings=context.settings.model_copy(update={"samples": len(codes)}), counts={}
        )
        metrics: list[SampleMetric] = [SlicedWasserstein(own), *([ByClassifier(own)] * self.has_classes)]
        found = compared(metrics, ((model.decode(block), None) for block in middles.split(model.block_size)))
        return {f"{name}_between": value for name, value in found.items() if f"{name}_between" in self.modes}
