"""Lightning's training loop, counting iterations."""

from typing import Any

from pytorch_lightning import Trainer
from pytorch_lightning.loops import _TrainingEpochLoop

from genexp.training.lightning.module import AlternatingModule


class IterationLoop(_TrainingEpochLoop):
    """Lightning counts optimiser steps, and sees none under a graph. Here a step is an iteration."""

    def __init__(self, trainer: Trainer, module: AlternatingModule) -> None:
        job, settings = module.job, module.job.settings.trainer
        # At least one step, so that even a run with no time left has something to save.
        super().__init__(trainer, max(settings.min_steps or 0, module.step + 1), settings.max_steps)
        self.module, self._batches_that_stepped = module, module.step
        epoch, self._first_batch = divmod(module.step, job.steps_per_epoch) if job.callbacks else (0, 0)
        trainer.fit_loop.epoch_progress.increment_by(epoch)

    @property
    def global_step(self) -> int:
        return self.module.step

    def reset(self) -> None:
        super().reset()
        self.batch_progress.increment_by(self._first_batch)
        self._first_batch = 0

    def on_advance_end(self, data_fetcher: Any) -> None:
        self._batches_that_stepped = self.module.step - 1  # the x axis of what a callback logs
        super().on_advance_end(data_fetcher)

    def _should_check_val_fx(self, data_fetcher: Any) -> bool:
        return self.module.validation_is_due

    def _broadcast_sigterm_tensor(self) -> None:
        """The stop callback tells the ranks of a signal."""
