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

from genexp.errors import UserError
from genexp.evaluation.settings import EvaluationSettings
from genexp.runs.build import LOADER_KEYS
from genexp.runs.config_tree import Config, leaves
from genexp.runs.validation import checked_section, checked_value, missing_value

Share = Annotated[float, Field(ge=0, lt=1)]
VALIDATIONS_PER_RUN = 5

# The Trainer's other arguments, and why they cannot work here.
REFUSED_TRAINER_ARGUMENTS = {
    (
        "gradient_clip_val",
        "gradient_clip_algorithm",
    ): "each update clips its own gradients: set module.clip_norm",
    ("default_root_dir",): "the run's folder is the root: set out=FOLDER",
    ("logger", "enable_autolog_hparams"): "loggers are chosen at the top, as in logger=csv",
    ("callbacks",): "callbacks are chosen at the top, as in callbacks=early_stopping",
    (
        "enable_checkpointing",
    ): "a run always keeps last.ckpt and best.ckpt; trainer.fast_dev_run keeps nothing",
    ("limit_train_batches", "overfit_batches"): "batches are one endless stream: set trainer.max_steps",
    ("limit_test_batches", "limit_predict_batches"): "`genexp evaluate` does the testing",
    ("sync_batchnorm",): "batch-norm statistics stay with each rank, so that resuming is exact",
    ("use_distributed_sampler", "reload_dataloaders_every_n_epochs"): "genexp's sampler serves every rank",
    ("inference_mode",): "some models need gradients to draw a sample",
    ("barebones",): "a run without callbacks of your own is that lean already",
    ("plugins", "model_registry"): "genexp sets the precision and the processes, and writes the checkpoints",
}


class OptimiserSettings(BaseModel, allow_inf_nan=False):
    """The defaults are the neutral values: those that ask for nothing."""

    optimizer: str = "adam"
    optimizer_args: dict[str, Any] = {}
    lr: NonNegativeFloat = 1e-3
    betas: tuple[Share, Share] = (0.9, 0.999)
    eps: PositiveFloat = 1e-8
    weight_decay: NonNegativeFloat = 0.0
    decay_norms_and_biases: bool = False
    schedule: str = "constant"
    schedule_args: dict[str, Any] = {}
    decay_from: Share = 0.0
    warmup_steps: NonNegativeInt = 0
    clip_norm: PositiveFloat | None = None


class UpdateSettings(OptimiserSettings):
    repeats: PositiveInt = 1
    lr_factor: NonNegativeFloat = 1.0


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
    accelerator: Literal["auto", "cpu", "gpu", "cuda", "mps"]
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
    # Counted in epochs. When one is set, it is converted to its twin in steps.
    max_epochs: PositiveInt | None = None
    min_epochs: PositiveInt | None = None
    check_val_every_n_epoch: PositiveInt | None = None
    min_steps: NonNegativeInt | None = None
    fast_dev_run: bool | NonNegativeInt | None = None
    profiler: Literal["simple", "advanced", "pytorch"] | dict[str, Any] | None = None
    detect_anomaly: bool = False
    enable_model_summary: bool = False
    ddp_timeout: PositiveFloat | None = None
    num_sanity_val_steps: Literal[0] = 0

    @property
    def validation_interval(self) -> int:
        return self.val_check_interval or max(math.ceil(self.max_steps / VALIDATIONS_PER_RUN), 100)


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
        for names, reason in REFUSED_TRAINER_ARGUMENTS.items():
            for name in config["trainer"].keys() & names:
                raise UserError(f"trainer.{name} cannot work here: {reason}.")
        return cls(
            checked_value(config["seed"], int, "seed"),
            checked_section(LoaderSettings, {name: config["data"][name] for name in LOADER_KEYS}, "data"),
            checked_section(ModuleSettings, config["module"], "module"),
            checked_section(TrainerSettings, config["trainer"], "trainer"),
            checked_section(EvaluationSettings, config["evaluation"], "evaluation"),
        )
