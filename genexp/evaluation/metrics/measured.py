"""The scores that a model computes for itself, averaged over held-out items."""

from typing import ClassVar

from torch import Tensor

from genexp.data.batches import Batch
from genexp.errors import UserError
from genexp.evaluation.accumulator import Accumulator
from genexp.evaluation.metrics.base import Metric
from genexp.models.protocols import Measures
from genexp.runs.modes import Mode

PROBED_ITEMS = 2


class Measured(Metric):
    modes: ClassVar[dict[str, Mode]] = {"elbo": "max", "log_likelihood": "max"}  # any other is minimised

    @property
    def field(self) -> str:
        return next(iter(self.spec.fields))

    def applies(self) -> bool:
        return isinstance(self.model, Measures)

    def names(self) -> list[str]:
        return list(self._measure(self.context.take(PROBED_ITEMS, self.field)))

    def compute(self) -> dict[str, float]:
        context, measured = self.context, Accumulator()
        for batch in context.batches(context.limit, self.field):
            measured.add(**self._measure(batch))
        context.counts["measured"] = len(context.rows(context.limit, self.field))
        return measured.means()

    def _measure(self, batch: Batch) -> dict[str, Tensor]:
        assert isinstance(self.model, Measures)
        found, count = self.model.measure(batch), len(batch[self.field])
        where = f"{type(self.model).__name__}.measure"
        if not isinstance(found, dict):
            raise UserError(f"{where} must return a dict, as in {{'error': one value for each item}}.")
        for name, values in found.items():
            if not isinstance(values, Tensor) or values.shape[:1] != (count,):
                given = (
                    f"shape {tuple(values.shape)}" if isinstance(values, Tensor) else type(values).__name__
                )
                raise UserError(
                    f"{where} must give a tensor with one value for each item, and for {count} items "
                    f"'{name}' has {given}. Leave out the mean over the batch: genexp takes it."
                )
        return found
