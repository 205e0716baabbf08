"""Ends training between two iterations, on all ranks at once: at a sweep's pause, or on a signal."""

from typing import Any

from pytorch_lightning import Callback, Trainer

from genexp.training.distributed import all_reduce_max


class Pause(Callback):
    def on_train_batch_end(self, trainer: Trainer, module: Any, *_: Any) -> None:
        if module.step == module.job.pause_at:
            trainer.should_stop, trainer.fit_loop.epoch_loop.min_steps = True, None


class StopOnSignal(Callback):
    def on_train_batch_end(self, trainer: Trainer, module: Any, *_: Any) -> None:
        (signum,) = all_reduce_max([module.stop.signum], module.device)
        if signum:
            module.stop.agree(signum)
            trainer.should_stop, trainer.fit_loop.epoch_loop.min_steps = True, None

    def on_train_end(self, trainer: Trainer, module: Any) -> None:
        # No rank closes its connections before the first has saved.
        trainer.strategy.barrier()
