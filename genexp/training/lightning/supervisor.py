"""What happens between iterations: logging, validation, checkpoints and stopping."""

import time

import torch
from pytorch_lightning import Callback, LightningModule, Trainer

from genexp.console import log
from genexp.seeding import seeded
from genexp.stopping import StopRequest
from genexp.training.distributed import all_reduce_max
from genexp.training.job import Job
from genexp.training.lightning.module import AlternatingModule
from genexp.training.lightning.progress import ProgressBar
from genexp.training.lightning.recorder import Recorder
from genexp.training.meters import CURE, Diverged


class Supervisor(Callback):
    """Stands in for Lightning's logger, validation loop, `ModelCheckpoint` and signal handlers, which
    count steps by optimiser, leave last.ckpt stale, and exit on SIGTERM without saving."""

    def __init__(self, job: Job, module: AlternatingModule, recorder: Recorder | None, stop: StopRequest):
        self.job, self.module, self.recorder, self.stop = job, module, recorder, stop
        self.settings = job.settings.trainer
        self.validates = self.settings.limit_val_batches != 0
        self.bar = ProgressBar(module.step, self.settings.max_steps, False)

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        step = self.module.step
        self.started = self.saved_at = self.window_started = time.monotonic()
        self._plan_pause(step)
        if not self.recorder:
            return
        self.bar = ProgressBar(step, self.settings.max_steps, self.settings.enable_progress_bar)
        self.recorder.write_status("running", step)
        if self.validates and not step:
            feed = trainer.datamodule.feed  # type: ignore[attr-defined]
            feed.advance(step)
            with seeded(self.module.device, "inputs"):
                self.recorder.show_inputs(feed.batches()[0], self.job.data, step)

    def on_train_batch_end(self, trainer: Trainer, *_: object) -> None:
        step, now = self.module.step, time.monotonic()
        out_of_time = now - self.started > self.settings.max_seconds
        save_is_due = now - self.saved_at > self.job.settings.module.checkpoint_seconds
        drawing = self.validates and self.recorder is not None and now > self.recorder.draw_at
        own = [self.stop.signum, out_of_time, save_is_due or drawing]
        signum, any_out_of_time, any_save_is_due = all_reduce_max(own, self.module.device)
        finished = step == self.settings.max_steps or bool(any_out_of_time)
        at_milestone = finished or step % self.settings.validation_interval == 0
        validating = self.validates and at_milestone
        saving = at_milestone or signum or any_save_is_due
        logging = finished or step % self.settings.log_every_n_steps == 0
        if logging or saving:
            losses = self.module.ledger.means()
            if logging:
                self._log(losses, step)
        if saving:
            status = "finished" if finished else "interrupted" if signum else "running"
            self._save(step, validating, drawing, status)
        if signum:
            self.stop.signum = signum
        trainer.should_stop = finished or bool(signum)
        self.bar.show(step)
        self._plan_pause(step)

    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        # No rank closes its connections before the first has saved.
        trainer.strategy.barrier()

    def _plan_pause(self, step: int) -> None:
        intervals = (self.settings.log_every_n_steps, self.settings.validation_interval)
        self.module.pause_at = min(self.settings.max_steps, *((step // n + 1) * n for n in intervals))

    def _log(self, losses: dict[str, float], step: int) -> None:
        module, now = self.module, time.monotonic()
        rate = module.ledger.count / (now - self.window_started)
        module.ledger.clear()
        self.window_started = now
        if not self.recorder:
            return
        items = self.job.settings.feed.batch_size * module.batches_per_step * module.trainer.world_size
        values = losses | {"speed/steps_per_second": rate, "speed/items_per_second": rate * items}
        for optimiser in module.optimisers:
            values[f"gradient_norm/{optimiser.update.name}"] = optimiser.gradient_norm()
            values[f"lr/{optimiser.update.name}"] = optimiser.rate
        self.recorder.losses = {k: v for k, v in values.items() if not k.startswith(("speed/", "lr/"))}
        self.recorder.board.scalars(values, step)
        log.debug(f"step {step}: " + ", ".join(f"{name} {value:.6g}" for name, value in values.items()))

    def _save(self, step: int, validating: bool, drawing: bool, status: str) -> None:
        began = time.monotonic()
        if not torch.stack([p.isfinite().all() for p in self.module.model.parameters()]).all():
            raise Diverged(f"Training diverged at step {step}: a gradient was not finite. {CURE}")
        training = self.module.training_state()
        if self.recorder:
            model = self.module.average.model()
            try:
                if validating:
                    self.recorder.validate(model, step)
                elif drawing:
                    self.recorder.draw(model, step)
            finally:  # a score that fails must not cost the training
                self.recorder.save(model, step, training)
            self.recorder.write_status(status, step)
        self.saved_at = time.monotonic()
        self.window_started += self.saved_at - began
