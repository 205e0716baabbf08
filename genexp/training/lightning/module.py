"""The one LightningModule: a shell round the engine, which holds what the callbacks share."""

import time
from typing import Any

import torch
from pytorch_lightning import LightningModule
from torch import Tensor

from genexp.models.base import Model
from genexp.runs.checkpoint import Checkpoint, packed
from genexp.runs.folder import RunFolder
from genexp.runs.records import Validation, best_of
from genexp.stopping import StopRequest
from genexp.training.engine import Engine
from genexp.training.job import Job
from genexp.training.lightning import user_callbacks
from genexp.training.lightning.datamodule import LazyBatch
from genexp.training.lightning.hooks import hooks_for

SECONDS_PER_TRAINING_STEP = 0.05


class AlternatingModule(LightningModule):
    """For a callback: `model` has the raw weights, `ema_model` their EMA, and `step` counts iterations."""

    engine: Engine

    def __init__(self, job: Job, folder: RunFolder | None, stop: StopRequest) -> None:
        """Only rank 0 is given the folder."""
        super().__init__()
        self.automatic_optimization = False
        self.job, self.model, self.folder, self.stop = job, job.model, folder, stop
        self.step = job.first_step
        self.losses: dict[str, float] = {}  # at the latest log point
        self.validations: list[Validation] = list(job.resumed.validations) if job.resumed else []
        self.is_mid_iteration = self.wants_checkpoint = False
        self._state: tuple[int, Any] = (-1, None)

    @property
    def ema_model(self) -> Model:
        return self.engine.ema.model()

    @property
    def best(self) -> Validation | None:
        score = self.job.settings.evaluation.score
        return best_of(self.validations, score, self.job.modes.get(score, "min"))

    @property
    def is_finished(self) -> bool:
        """By its last step, its time limit or a callback; not by a signal."""
        asked = self.trainer.should_stop and self.step >= (self.trainer.min_steps or 0)
        return self.step >= self.job.settings.trainer.max_steps or (asked and not self.stop.agreed)

    @property
    def is_at_milestone(self) -> bool:
        return self.is_finished or self.step % self.job.settings.trainer.validation_interval == 0

    @property
    def validation_is_due(self) -> bool:
        return self.is_at_milestone and self.job.settings.trainer.limit_val_batches != 0

    def configure_optimizers(self) -> list[torch.optim.Optimizer]:
        job, trainer = self.job, self.trainer
        loader, hooks = trainer.datamodule.loader(), hooks_for(trainer, job)  # type: ignore[attr-defined]
        self.engine = Engine(self.model, loader, job.settings, self.global_rank, trainer.world_size, hooks)
        if job.resumed:
            self.engine.restore(job.resumed)
            user_callbacks.restore(trainer, job)
            for validation in self.validations:
                self.tell_schedules(validation)
        return [each.optimizer for each in self.engine.optimisers]

    def tell_schedules(self, validation: Validation) -> None:
        if (score := self.job.settings.evaluation.score) in validation.metrics:
            for optimiser in self.engine.optimisers:
                optimiser.schedule.observe(validation.metrics[score], self.job.modes[score])

    def transfer_batch_to_device(self, batch: Any, device: torch.device, dataloader_idx: int) -> Any:
        if not self.trainer.validating:
            return LazyBatch(self.engine)
        fields = self.job.data.spec.fields if self.job.callbacks else ()
        context, size = self.job.evaluation_of(self.model), self.job.settings.feed.batch_size
        return {name: context.take(size, name)[name].to(device) for name in fields}

    def training_step(self, batch: LazyBatch) -> dict[str, Tensor] | None:
        engine, settings = self.engine, self.job.settings.trainer
        # Lightning's own work for a step outlasts a small model's iteration. So where nobody is watching,
        # one call runs several, up to the next step at which genexp's own callbacks have work.
        is_watched = self.job.callbacks or settings.profiler or self.trainer.world_size > 1
        deadline = time.monotonic() + (0 if is_watched else SECONDS_PER_TRAINING_STEP)
        intervals = (settings.log_every_n_steps, settings.validation_interval)
        pause_at = min(settings.max_steps, *((self.step // n + 1) * n for n in intervals))
        self.is_mid_iteration = True
        engine.advance()
        while engine.step < pause_at and time.monotonic() < deadline:
            engine.advance()
        self.step, self.is_mid_iteration = engine.step, False
        if not self.job.callbacks:
            return None
        terms = engine.meter.latest()
        return terms | {"loss": torch.stack([v for k, v in terms.items() if k.startswith("loss/")]).sum()}

    def validation_step(self, batch: Any) -> None:
        """The validation callback does the scoring."""

    def on_validation_model_zero_grad(self) -> None:
        """A graph keeps its gradients where they are."""

    @property
    def is_gathered(self) -> bool:
        """Whether one rank can write a checkpoint now, without the others."""
        return self.trainer.world_size == 1 or self._state[0] == self.step

    def gather(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The engine's state. Every rank must call this, the first time at each step."""
        if self._state[0] != self.step:
            self.engine.require_finite()
            self._state = (self.step, self.engine.state())
        return self._state[1]

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        """Whoever saves through Lightning writes genexp's format."""
        job, (training, optimisers) = self.job, self.gather()
        extras = packed({"optimizers": optimisers} | user_callbacks.states(job, checkpoint))
        weights, spec = dict(self.ema_model.state_dict()), job.data.spec.to_dict()
        ours = Checkpoint(
            self.step, job.config, spec, job.provenance, weights, self.validations, training, extras
        )
        checkpoint.clear()
        checkpoint.update(ours.to_dict())

    def release(self) -> None:
        """A finished Trainer is cyclic garbage, and would keep the model, the data and the graph alive."""
        for name in ("job", "model", "engine", "_state"):
            if hasattr(self, name):
                delattr(self, name)
