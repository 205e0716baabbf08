"""The scores that a model computes for itself, averaged over held-out items."""

from genexp.evaluation.accumulator import Accumulator
from genexp.evaluation.context import EvalContext
from genexp.models.protocols import Measures


def scores(context: EvalContext) -> dict[str, float]:
    if not isinstance(context.model, Measures):
        return {}
    first_field = next(iter(context.data.spec.fields))
    measured = Accumulator()
    for batch in context.batches(context.limit, first_field):
        measured.add(**context.model.measure(batch))
    context.counts["measured"] = len(context.rows(context.limit, first_field))
    return measured.means()
