"""Exact held-out likelihood, beside that of models that only count."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import ClassVar

import torch
from torch import Tensor

from genexp.data.batches import Batch
from genexp.data.dataset import Split
from genexp.evaluation.context import EvalContext
from genexp.evaluation.metrics.base import Metric
from genexp.models.protocols import PredictsSymbols, real_positions
from genexp.runs.modes import Mode

POSITIONS_AT_ONCE = 2**15  # each has hundreds of logits
COUNTED_ITEMS = 5000  # the most that the baselines learn from during training
BACK_OFF = 64.0  # the weight, in counts, of the plain frequencies in each row of the Markov table

OF_PICTURES: dict[str, Mode] = {
    "bits_per_pixel": "min",
    "frequency_bits_per_pixel": "min",
    "nats_per_pixel": "min",
    "log_likelihood": "max",
    "bits_per_dim": "min",
}
OF_SOUND: dict[str, Mode] = {
    "bits_per_sample": "min",
    "frequency_bits_per_sample": "min",
    "markov_bits_per_sample": "min",
    "nats_per_sample": "min",
}


class CountingModels:
    """P(x_t) for each channel, and P(x_t | x_t-1), from counts over the training split."""

    def __init__(self, context: EvalContext, model: PredictsSymbols) -> None:
        self.classes, device = model.classes, context.model.device
        self.singles, self.pairs = torch.ones(1, 1, device=device), torch.zeros((), device=device)
        for _, symbols, real in _observed(
            context, model, None if context.thorough else COUNTED_ITEMS, "train"
        ):
            counts = [torch.bincount(channel, minlength=self.classes) for channel in symbols[real].T]
            self.singles = self.singles + torch.stack(counts).double()
            if context.data.spec.form == "sound":
                pairs = (symbols[:, :-1, 0] * self.classes + symbols[:, 1:, 0])[real[:, 1:]]
                self.pairs = self.pairs + torch.bincount(pairs, minlength=self.classes**2).double()
        self.frequencies = self.singles / self.singles.sum(1, keepdim=True)

    def frequency_nats(self, symbols: Tensor) -> Tensor:
        return -self.frequencies.log()[torch.arange(symbols.shape[-1]), symbols].sum(-1)

    def markov_nats(self, symbols: Tensor) -> Tensor:
        counts = self.pairs.view(self.classes, -1) + BACK_OFF * self.frequencies
        following = (counts / counts.sum(1, keepdim=True)).log()[symbols[:, :-1, 0], symbols[:, 1:, 0]]
        return torch.cat([self.frequency_nats(symbols[:, :1]), -following], 1)


def _observed(
    context: EvalContext, model: PredictsSymbols, limit: int | None, split: Split | None = None
) -> Iterator[tuple[Batch, Tensor, Tensor]]:
    """Small batches, each with its symbols and the positions that are not padding."""
    size = max(1, POSITIONS_AT_ONCE // math.prod(context.data.spec["x"].shape[1:]))
    for batch in context.batches(limit, split=split, size=size):
        symbols = model.observe(batch)
        everywhere = torch.ones_like(symbols[..., 0], dtype=torch.bool)
        yield batch, symbols, real_positions(batch) if "length" in batch else everywhere


class ExactLikelihood(Metric):
    modes: ClassVar[dict[str, Mode]] = OF_PICTURES | OF_SOUND

    def applies(self) -> bool:
        return isinstance(self.model, PredictsSymbols)

    def names(self) -> list[str]:
        return list(OF_SOUND if self.spec.form == "sound" else OF_PICTURES)

    def compute(self) -> dict[str, float]:
        context, model = self.context, self.model
        assert isinstance(model, PredictsSymbols)
        is_sound = context.data.spec.form == "sound"
        counting = CountingModels(context, model)
        totals: Counter[str] = Counter()
        for batch, symbols, real in _observed(context, model, context.limit):
            nats = {
                "": model.nll(symbols, batch.get("label")),
                "frequency_": counting.frequency_nats(symbols),
            }
            if is_sound:
                nats["markov_"] = counting.markov_nats(symbols)
            totals.update({name: values[real].double().sum().item() for name, values in nats.items()})
            totals.update(items=len(symbols), positions=int(real.sum()), symbols=symbols[real].numel())
        context.counts["measured"] = totals["items"]

        unit = "sample" if is_sound else "pixel"
        found = {f"{name}bits_per_{unit}": totals[name] / totals["positions"] / math.log(2) for name in nats}
        found[f"nats_per_{unit}"] = totals[""] / totals["positions"]
        if not is_sound:
            found["log_likelihood"] = -totals[""] / totals["items"]
            found["bits_per_dim"] = totals[""] / totals["symbols"] / math.log(2)
        return found
