"""What a metric declares about itself."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from torch import Tensor

from genexp.evaluation.context import EvalContext
from genexp.evaluation.settings import Features
from genexp.models.protocols import Samples
from genexp.runs.modes import Mode

Blocks = Iterable[tuple[Tensor, Tensor | None]]  # items, and the labels that they were asked for


class Metric:
    """One or more scores that are computed together. Making one costs nothing, and it is computed once."""

    modes: ClassVar[dict[str, Mode]] = {}  # every score that it can give; * stands for an attribute's name
    features: ClassVar[Features | None] = None  # the word of `evaluation.features` that asks for it
    rough_on_photos: ClassVar[tuple[str, ...]] = ()  # scores that stop falling while photos still improve

    def __init__(self, context: EvalContext) -> None:
        self.context, self.model, self.spec = context, context.model, context.data.spec

    def applies(self) -> bool:
        """Whether the model and the data have what it needs."""
        raise NotImplementedError

    def is_routine(self) -> bool:
        """Whether it runs even if no setting asks for it."""
        return True

    def names(self) -> list[str]:
        """The scores that it gives in this context."""
        return list(self.modes)

    def load(self) -> None:
        """Load any pretrained network, so that weights which cannot be had are missed before step 1."""

    def compute(self) -> dict[str, float]:
        raise NotImplementedError


class SampleMetric(Metric):
    """Compares samples with real items. All of these share one draw, and see each block of it once."""

    is_free: ClassVar[bool] = False  # so cheap that it runs whenever samples are drawn

    def applies(self) -> bool:
        return isinstance(self.model, Samples) and self.spec["x"].kind != "sound"

    def update(self, x: Tensor, asked: Tensor | None) -> None:
        raise NotImplementedError

    def of_real(self) -> dict[str, float]:
        """In place of `update` and `compute`: what training items score as if they were the samples."""
        batches = self.context.batches(self.context.settings.samples, split="train")
        is_conditional = getattr(self.model, "condition_field", None)
        return compared(
            [self], ((batch["x"], batch["label"] if is_conditional else None) for batch in batches)
        )


def compared(metrics: Sequence[SampleMetric], blocks: Blocks) -> dict[str, float]:
    for x, asked in blocks:
        for metric in metrics:
            metric.update(x, asked)
    return {name: value for metric in metrics for name, value in metric.compute().items()}
