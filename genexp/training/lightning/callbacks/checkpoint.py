"""Keeps last.ckpt, best.ckpt and metrics.json. Lightning's ModelCheckpoint would leave last.ckpt stale."""

import math
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from pytorch_lightning import Trainer
from pytorch_lightning.callbacks import Checkpoint, EarlyStopping, Timer
from pytorch_lightning.plugins.io import TorchCheckpointIO

from genexp.files import write_whole
from genexp.runs.checkpoint import to_bytes
from genexp.runs.records import Progress, Status
from genexp.training.distributed import all_reduce_max

UNKNOWN = "a callback"


class AtomicCheckpointIO(TorchCheckpointIO):
    """Lightning's own writes through $TMPDIR, from where a move may not be atomic."""

    def save_checkpoint(self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None) -> None:
        write_whole(Path(path), to_bytes(checkpoint))


class SaveRun(Checkpoint):
    """Lightning calls a `Checkpoint` last, so the other callbacks' states are up to date."""

    def on_train_start(self, trainer: Trainer, module: Any) -> None:
        self.saved_at, self.saved_step = time.monotonic(), module.step
        if module.folder:
            self.timing = {step: t for step, t in module.folder.timing().items() if step <= module.step}
            self.origin = time.monotonic() - max(self.timing.values(), default=0)
            module.losses = {name: v for name, v in module.folder.progress().metrics.items() if "/" in name}
            module.folder.write(progress_of(trainer, module, "running"))

    def on_train_batch_end(self, trainer: Trainer, module: Any, *_: Any) -> None:
        is_due = time.monotonic() - self.saved_at > module.job.settings.module.checkpoint_seconds
        (is_wanted,) = all_reduce_max([is_due or module.wants_checkpoint], module.device)
        if (is_wanted or module.is_at_milestone or module.stop.agreed) and not module.validation_is_due:
            self._save(trainer, module)

    def on_validation_end(self, trainer: Trainer, module: Any) -> None:
        self._save(trainer, module)

    def on_train_end(self, trainer: Trainer, module: Any) -> None:
        if self.saved_step != module.step:  # a callback asked to stop at an epoch's end
            self._save(trainer, module)
        if module.folder:
            module.folder.write(progress_of(trainer, module, _status(trainer, module)))

    def on_exception(self, trainer: Trainer, module: Any, exception: BaseException) -> None:
        """A score, a logger or a callback that fails does not cost the training."""
        is_whole = isinstance(exception, Exception) and not module.is_mid_iteration and module.is_gathered
        if is_whole and module.step != getattr(self, "saved_step", module.step):
            with suppress(Exception):  # as when the weights are not finite, or the disk is full
                self._save(trainer, module)

    def _save(self, trainer: Trainer, module: Any) -> None:
        checkpoint = trainer._checkpoint_connector.dump_checkpoint(weights_only=False)
        if folder := module.folder:
            folder.require_present()
            with suppress(OSError):  # raised again below, once the checkpoint has had its chance
                _flush(trainer)  # first, so that a kill leaves no gap in the curves
            content, best = to_bytes(checkpoint), module.best
            write_whole(folder.last, content)
            if best is None or best.step == module.step:
                write_whole(folder.best, content)
            folder.write(progress_of(trainer, module, _status(trainer, module)))
            self._note_time(module)
            _flush(trainer)
        self.saved_at, self.saved_step, module.wants_checkpoint = time.monotonic(), module.step, False

    def _note_time(self, module: Any) -> None:
        validated = {each.step for each in module.validations}
        self.timing = {step: seconds for step, seconds in self.timing.items() if step in validated}
        self.timing[module.step] = round(time.monotonic() - self.origin, 2)
        module.folder.write_timing(self.timing)


def progress_of(trainer: Trainer, module: Any, status: Status) -> Progress:
    job, latest = module.job, module.validations[-1].metrics if module.validations else {}
    is_early = status == "finished" and module.step < job.settings.trainer.max_steps
    return Progress(
        status=status,
        stopped_by=_stopped_by(trainer) if is_early else None,
        step=module.step,
        metrics=latest | {name: value for name, value in module.losses.items() if math.isfinite(value)},
        score=job.settings.evaluation.score,
        modes=job.modes,
        best=module.best,
        validations=module.validations,
    )


def _status(trainer: Trainer, module: Any) -> Status:
    if not module.is_finished:
        return "interrupted" if module.stop.agreed else "running"
    is_paused = module.step == module.job.pause_at < module.job.settings.trainer.max_steps
    return "paused" if is_paused and _stopped_by(trainer) == UNKNOWN else "finished"


def _stopped_by(trainer: Any) -> str:
    for callback in trainer.callbacks:
        if isinstance(callback, Timer) and (left := callback.time_remaining()) is not None and left <= 0:
            return "max_time"
        if isinstance(callback, EarlyStopping) and callback.stopping_reason_message:
            return type(callback).__name__
    return UNKNOWN


def _flush(trainer: Any) -> None:
    trainer.logger.experiment.flush()
    for logger in trainer.loggers:
        logger.save()
