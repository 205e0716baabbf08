"""How an optimiser's learning rate moves. No schedule has state to save: on resume it is replayed."""

import inspect
import math
import warnings

from torch import Tensor
from torch.optim import Optimizer
from torch.optim.lr_scheduler import ReduceLROnPlateau

from genexp.errors import UserError, suggest
from genexp.runs.instantiate import locate
from genexp.runs.modes import Mode, cost
from genexp.training.settings import UpdateSettings

SHAPES = {
    "constant": lambda _: 1.0,
    "linear": lambda done: 1 - done,
    "cosine": lambda done: (1 + math.cos(math.pi * done)) / 2,
}


class Schedule:
    """A function of the step: a warm-up, and then one of `SHAPES`."""

    def __init__(self, optimizer: Optimizer, settings: UpdateSettings, max_steps: int) -> None:
        self.optimizer, self.settings, self.max_steps = optimizer, settings, max_steps
        self._set = settings.lr * settings.lr_factor

    def at(self, step: int) -> float:
        """The learning rate of the iteration that follows `step` finished ones."""
        own = self.settings
        done = max(0.0, (step / self.max_steps - own.decay_from) / (1 - own.decay_from))
        return (
            own.lr * own.lr_factor * SHAPES[own.schedule](done) * min(1, (step + 1) / (own.warmup_steps + 1))
        )

    def move_to(self, step: int) -> None:
        # Only on a change, so that a constant schedule leaves a callback's own learning rate alone.
        if (learning_rate := self.at(step)) != self._set:
            self._set = learning_rate
            for group in self.optimizer.param_groups:
                in_graph = isinstance(group["lr"], Tensor)
                group["lr"] = group["lr"].fill_(learning_rate) if in_graph else learning_rate

    def observe(self, score: float, mode: Mode) -> None:
        """The deciding score of a validation."""


class ClassSchedule(Schedule):
    """A scheduler class, stepped after each iteration; `ReduceLROnPlateau` after each validation."""

    def __init__(self, optimizer: Optimizer, settings: UpdateSettings, max_steps: int) -> None:
        super().__init__(optimizer, settings, max_steps)
        kind = locate(settings.schedule, "module.schedule")
        known = {"T_max": max_steps, "total_steps": max_steps, "max_lr": self._set}
        arguments = {
            name: value for name, value in known.items() if name in inspect.signature(kind).parameters
        }
        try:
            self.scheduler = kind(optimizer, **arguments | settings.schedule_args)
        except (TypeError, ValueError) as error:
            raise UserError(
                f"module.schedule={settings.schedule}: {error}. Give its arguments as "
                "+module.schedule_args.NAME=VALUE."
            ) from None
        self.step = 0

    def move_to(self, step: int) -> None:
        if not isinstance(self.scheduler, ReduceLROnPlateau):
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Detected call of `lr_scheduler.step")  # in a replay
                for _ in range(self.step, step):
                    self.scheduler.step()
        self.step = step

    def observe(self, score: float, mode: Mode) -> None:
        if isinstance(self.scheduler, ReduceLROnPlateau):
            self.scheduler.step(cost(score, mode) * (1 if self.scheduler.mode == "min" else -1))


def schedule_for(optimizer: Optimizer, settings: UpdateSettings, max_steps: int) -> Schedule:
    if settings.schedule not in SHAPES and "." not in settings.schedule:
        raise UserError(
            f"module.schedule={settings.schedule} is not valid. {suggest(settings.schedule, SHAPES)} "
            "Or name a class, such as torch.optim.lr_scheduler.StepLR."
        )
    return (Schedule if settings.schedule in SHAPES else ClassSchedule)(optimizer, settings, max_steps)
