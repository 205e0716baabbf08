"""What pixel models and WaveNet share: P(x) = prod_t P(x_t | x_1 ... x_t-1)."""

import itertools
import math

import torch
from torch import Tensor

from genexp.data.batches import Batch
from genexp.data.spec import DataSpec
from genexp.errors import UserError
from genexp.models.autoregressive.sampling import draw_class
from genexp.models.base import Step, Terms, Update
from genexp.models.protocols import Samples

MOST_CONDITIONS = 1024  # that are tried one by one when an item's label is not given


class Autoregressive(Samples):
    """An item is a sequence of T positions, each of one or more symbols from 0 to `classes` - 1."""

    prefers_bf16 = True  # every layer runs at every position
    classes: int

    def __init__(self, spec: DataSpec, conditional: bool) -> None:
        super().__init__(spec)
        if conditional and "label" not in spec:
            raise UserError(
                "model.conditional=true needs labelled data. Give labels with data.labels, or leave it out."
            )
        self.condition_field = spec["label"] if conditional else None

    def symbols(self, x: Tensor) -> Tensor:
        """Items as int64 (N, T, symbols at a position)."""
        raise NotImplementedError

    def observe(self, batch: Batch) -> Tensor:
        """The symbols that training and scores take a batch to be."""
        return self.symbols(batch["x"])

    def nll(self, symbols: Tensor, labels: Tensor | None = None) -> Tensor:
        """-log P(x_t | all before it), (N, T), in one pass over the whole item."""
        raise NotImplementedError

    def loss(self, step: Step) -> Terms:
        return {"nats": self.nll(self.observe(step.batch), step.batch.get("label")).mean()}

    def updates(self) -> list[Update]:
        return [Update("model", [self], self.loss)]

    def log_likelihood(self, x: Tensor, labels: Tensor | None = None) -> Tensor:
        """Exact. Given no labels, a conditional model averages over them all, as `sample` does."""
        if self.condition_field is None or labels is not None:
            return -self.nll(self.symbols(x), labels).sum(1)
        conditions, log_p = self._under_each_condition(self.symbols(x))
        return log_p.logsumexp(1) - math.log(len(conditions))

    def guess_labels(self, symbols: Tensor, known: int) -> Tensor | None:
        """A draw from P(label | the first `known` positions), so that an ending suits its beginning."""
        if self.condition_field is None:
            return None
        conditions, log_p = self._under_each_condition(symbols, known)
        return conditions[draw_class(log_p, 1.0)]

    def _under_each_condition(self, symbols: Tensor, known: int | None = None) -> tuple[Tensor, Tensor]:
        counts = self.spec["label"].class_counts
        if math.prod(counts) > MOST_CONDITIONS:
            raise UserError(f"This model has {math.prod(counts):,} conditions, too many to try: name one.")
        conditions = torch.tensor(list(itertools.product(*map(range, counts))), device=symbols.device)
        nats = [self.nll(symbols, label.expand(len(symbols), -1))[:, :known].sum(1) for label in conditions]
        return conditions, -torch.stack(nats, 1)
