"""Everything that training needs, built and checked before any file is written."""

import math
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from genexp.data.dataset import Dataset
from genexp.evaluation.context import EvalContext
from genexp.models.base import Model
from genexp.runs.checkpoint import Checkpoint
from genexp.runs.config_tree import Config
from genexp.runs.modes import Mode
from genexp.runs.records import Provenance
from genexp.training.devices import world_size_of
from genexp.training.settings import Settings

FEWEST_VALIDATION_ITEMS = 2


@dataclass
class Job:
    config: Config
    settings: Settings
    data: Dataset
    model: Model
    provenance: Provenance
    resumed: Checkpoint | None
    modes: dict[str, Mode] = field(default_factory=dict)  # of the scores that a validation gives
    callbacks: dict[str, Any] = field(default_factory=dict)  # the user's, by name
    pause_at: int | None = None  # a step at which a pruning sweep wants to compare

    @property
    def first_step(self) -> int:
        return self.resumed.step if self.resumed else 0

    @property
    def can_score(self) -> bool:
        return self.data.count("val") >= FEWEST_VALIDATION_ITEMS

    @property
    def batches_per_step(self) -> int:
        repeats = max(self.settings.module.of(update.name).repeats for update in self.model.updates())
        return repeats * self.settings.trainer.accumulate_grad_batches

    @property
    def items_per_step(self) -> int:
        """On all ranks together."""
        return self.settings.feed.batch_size * self.batches_per_step * world_size_of(self.settings.trainer)

    @property
    def steps_per_epoch(self) -> int:
        return math.ceil(max(len(table.splits["train"]) for table in self.data.tables) / self.items_per_step)

    def evaluation_of(self, model: Model) -> EvalContext:
        if model.device.type == "mps":  # which has no float64, and most scores need it
            model = deepcopy(model).cpu()
        return EvalContext(model, self.data, "val" if self.can_score else "train", self.settings.evaluation)
