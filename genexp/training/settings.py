"""The sections of a config that steer training, checked."""

import math
import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
)
from pydantic_core import PydanticCustomError

from genexp.evaluation.settings import EvaluationSettings
from genexp.runs.build import LOADER_KEYS
from genexp.runs.instantiate import Config, leaves
from genexp.runs.validation import checked_section, checked_value, missing_value

Share = Annotated[float, Field(ge=0, lt=1)]
VALIDATIONS_PER_RUN = 5


class OptimiserSettings(BaseModel, allow_inf_nan=False):
    optimizer: Literal["adam", "adamw", "rmsprop", "sgd"]
    lr: NonNegativeFloat
    betas: tuple[Share, Share]
    eps: PositiveFloat
    weight_decay: NonNegativeFloat
    schedule: Literal["constant", "linear", "cosine"]
    decay_from: Share
    warmup_steps: NonNegativeInt
    clip_norm: PositiveFloat | None


class UpdateSettings(OptimiserSettings):
    repeats: PositiveInt = 1
    lr_factor: NonNegativeFloat = 1.0

    def rate(self, step: int, max_steps: int) -> float:
        """The rate for the iteration that follows `step` finished ones."""
        decayed = max(0.0, (step / max_steps - self.decay_from) / (1 - self.decay_from))
        left = {"constant": 1, "linear": 1 - decayed, "cosine": (1 + math.cos(math.pi * decayed)) / 2}
        return self.lr * self.lr_factor * left[self.schedule] * min(1, (step + 1) / (self.warmup_steps + 1))


class ModuleSettings(OptimiserSettings):
    updates: dict[str, dict[str, Any]]
    ema_decay: Share
    cuda_graph: bool
    compile: bool
    checkpoint_seconds: PositiveFloat

    def of(self, update: str) -> UpdateSettings:
        inherited = self.model_dump(include=set(OptimiserSettings.model_fields))
        own = {name: value for name, value in self.updates.get(update, {}).items() if value is not None}
        return checked_section(UpdateSettings, inherited | own, f"module.updates.{update}")


def _duration(text: object) -> object:
    if text is not None and not re.fullmatch(r"\d+:\d+:\d+:\d+", str(text)):
        raise PydanticCustomError("duration", "write DD:HH:MM:SS, as in 00:00:10:00 for ten minutes")
    return text


class TrainerSettings(BaseModel):
    max_steps: PositiveInt
    max_time: Annotated[str | None, BeforeValidator(_duration)]
    accelerator: Literal["auto", "cpu", "gpu", "cuda"]
    devices: PositiveInt | Annotated[list[NonNegativeInt], Field(min_length=1)] | Literal["auto", -1]
    num_nodes: PositiveInt
    strategy: Literal["auto", "ddp"]
    # Not 16-mixed: its loss scaling reads the gradients on the host at every step.
    precision: Literal["auto", "32-true", "32", 32, "bf16-mixed"]
    accumulate_grad_batches: PositiveInt
    val_check_interval: PositiveInt | None
    limit_val_batches: Literal[0] | None
    log_every_n_steps: PositiveInt
    enable_progress_bar: bool
    deterministic: bool
    benchmark: bool | None

    @property
    def validation_interval(self) -> int:
        return self.val_check_interval or max(math.ceil(self.max_steps / VALIDATIONS_PER_RUN), 100)

    @property
    def max_seconds(self) -> float:
        if self.max_time is None:
            return math.inf
        days, hours, minutes, seconds = map(int, self.max_time.split(":"))
        return ((days * 24 + hours) * 60 + minutes) * 60 + seconds


class LoaderSettings(BaseModel):
    batch_size: PositiveInt
    flip: bool
    jitter: Annotated[float, Field(ge=1, le=2)]
    on_device: Literal["auto", True, False]


@dataclass(frozen=True)
class Settings:
    seed: int
    feed: LoaderSettings
    module: ModuleSettings
    trainer: TrainerSettings
    evaluation: EvaluationSettings

    @classmethod
    def of(cls, config: Config) -> "Settings":
        for key in (key for key, value in leaves(config) if value == "???"):
            raise missing_value(key)
        return cls(
            checked_value(config["seed"], int, "seed"),
            checked_section(LoaderSettings, {name: config["data"][name] for name in LOADER_KEYS}, "data"),
            checked_section(ModuleSettings, config["module"], "module"),
            checked_section(TrainerSettings, config["trainer"], "trainer"),
            checked_section(EvaluationSettings, config["evaluation"], "evaluation"),
        )
