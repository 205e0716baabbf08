"""Passes what happens inside an iteration on to Lightning's callbacks and profiler."""

from contextlib import AbstractContextManager
from typing import Any

from pytorch_lightning import Callback, Trainer
from pytorch_lightning.trainer.call import _call_callback_hooks
from pytorch_lightning.utilities.model_helpers import is_overridden
from torch import Tensor
from torch.optim import Optimizer

from genexp.training.engine import Hooks
from genexp.training.job import Job

INSIDE_AN_ITERATION = (
    "on_before_zero_grad",
    "on_before_backward",
    "on_after_backward",
    "on_before_optimizer_step",
)


class CallbackHooks(Hooks):
    def __init__(self, trainer: Any, reason: str) -> None:
        self.trainer, self.reason = trainer, reason

    def before_zero_grad(self, optimizer: Optimizer) -> None:
        _call_callback_hooks(self.trainer, "on_before_zero_grad", optimizer)

    def before_backward(self, loss: Tensor) -> None:
        _call_callback_hooks(self.trainer, "on_before_backward", loss)

    def after_backward(self) -> None:
        _call_callback_hooks(self.trainer, "on_after_backward")

    def before_optimizer_step(self, optimizer: Optimizer) -> None:
        _call_callback_hooks(self.trainer, "on_before_optimizer_step", optimizer)

    def timed(self, update: str, part: str) -> AbstractContextManager[Any]:
        return self.trainer.profiler.profile(f"[Update]{update}.{part}")


def hooks_for(trainer: Trainer, job: Job) -> Hooks:
    reasons = [
        f"{type(callback).__name__}.{hook} runs inside the iteration"
        for callback in job.callbacks.values()
        for hook in INSIDE_AN_ITERATION
        if is_overridden(hook, callback, Callback)
    ]
    watching = (key for key in ("profiler", "detect_anomaly") if getattr(job.settings.trainer, key))
    reasons += [f"trainer.{key} looks inside the iteration" for key in watching]
    return CallbackHooks(trainer, reasons[0]) if reasons else Hooks()
