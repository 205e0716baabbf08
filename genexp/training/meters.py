"""Every iteration's loss terms, kept on the device until a log point."""

from collections import defaultdict
from statistics import fmean

import torch
from torch import Tensor

from genexp.errors import UserError
from genexp.training.distributed import all_reduce_mean

CURE = "Lower module.lr, or set module.clip_norm."


class Diverged(UserError):
    """Training met NaN or infinity."""


class LossMeter:
    def __init__(self, capacity: int) -> None:
        self.names: list[str] = []  # a name comes once per repeat
        self.capacity, self.count = capacity, 0
        self.rows: Tensor | None = None

    def add(self, values: Tensor) -> None:
        if self.rows is None:
            self.rows = values.new_empty(self.capacity, len(values))
        self.rows[self.count].copy_(values)
        self.count += 1

    def latest(self) -> dict[str, Tensor]:
        """This rank's terms in the latest iteration, without waiting for the device."""
        assert self.rows is not None
        return dict(zip(self.names, self.rows[self.count - 1].clone(), strict=True))

    def means(self, step: int) -> dict[str, float]:
        """Each term's mean from `clear` until `step`, over all ranks. Raises if any was not finite."""
        if self.rows is None or not self.count:
            return {}
        rows = self.rows[: self.count].clone()
        all_reduce_mean([rows])
        rows = rows.cpu()
        is_loss = torch.tensor([name.startswith("loss/") for name in self.names])
        for row, column in (~rows.isfinite() & is_loss).nonzero()[:1].tolist():
            term = self.names[column].removeprefix("loss/")
            raise Diverged(
                f"Training diverged at step {step - self.count + row + 1}: "
                f"the loss term {term} is {rows[row, column].item()}. {CURE}"
            )
        by_name = defaultdict(list)
        for name, mean in zip(self.names, rows.double().mean(0).tolist(), strict=True):
            by_name[name].append(mean)
        return {name: fmean(values) for name, values in by_name.items()}

    def clear(self) -> None:
        self.count = 0
