"""Logs the losses, gradient norms, learning rates and speed."""

import time
from typing import Any

from pytorch_lightning import Callback, Trainer

from genexp.console import log
from genexp.training.lightning.callbacks.publishing import publish


class LogLosses(Callback):
    def __init__(self) -> None:
        self.seconds = 0.0  # spent in iterations since the last log point

    def on_train_batch_start(self, trainer: Trainer, module: Any, *_: Any) -> None:
        self.began = time.perf_counter()

    def on_train_batch_end(self, trainer: Trainer, module: Any, *_: Any) -> None:
        if module.is_finished or module.step % trainer.log_every_n_steps == 0:  # type: ignore[attr-defined]
            self._log(trainer, module, self.began)
        else:
            self.seconds += time.perf_counter() - self.began

    def on_train_end(self, trainer: Trainer, module: Any) -> None:
        if module.engine.meter.count and module.is_finished:
            self._log(trainer, module, time.perf_counter())

    def _log(self, trainer: Trainer, module: Any, began: float) -> None:
        engine = module.engine
        values = engine.meter.means(module.step)  # waits for the device
        speed = engine.meter.count / (self.seconds + time.perf_counter() - began)
        engine.meter.clear()
        self.seconds = 0.0
        values |= {f"gradient_norm/{each.update.name}": each.gradient_norm() for each in engine.optimisers}
        module.losses = dict(values)
        values |= {f"lr/{each.update.name}": each.learning_rate for each in engine.optimisers}
        values |= {
            "speed/steps_per_second": speed,
            "speed/items_per_second": speed * module.job.items_per_step,
        }
        publish(trainer, values, module.step)
        log.debug(
            f"step {module.step}: " + ", ".join(f"{name} {value:.6g}" for name, value in values.items())
        )
