"""The exact likelihood of points under a flow."""

from typing import Any, ClassVar

from genexp.evaluation.accumulator import Accumulator
from genexp.evaluation.metrics.base import Metric
from genexp.models.protocols import Flows, HasLikelihood
from genexp.runs.modes import Mode

MOST_NUMBERS = 2**13  # of all points together: each costs a backward pass at every step


class FlowLikelihood(Metric):
    modes: ClassVar[dict[str, Mode]] = {"log_likelihood": "max"}
    model: Any

    def applies(self) -> bool:
        is_able = isinstance(self.model, Flows) and isinstance(self.model, HasLikelihood)
        return is_able and self.spec.form == "points"

    def is_routine(self) -> bool:
        return self.context.thorough

    def compute(self) -> dict[str, float]:
        context, found = self.context, Accumulator()
        limit = min(context.settings.samples, max(1, MOST_NUMBERS // self.spec["x"].shape[0]))
        for batch in context.batches(limit):
            labels = batch["label"] if self.model.condition_field else None
            found.add(log_likelihood=self.model.log_likelihood(batch["x"], labels))
        context.counts["log_likelihood"] = len(context.rows(limit))
        return found.means()
