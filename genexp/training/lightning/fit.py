"""Runs a prepared job under Lightning, in this process."""

import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.callbacks import ModelCheckpoint, ModelSummary, ProgressBar, Timer
from pytorch_lightning.loggers import Logger
from pytorch_lightning.loggers.logger import DummyLogger
from pytorch_lightning.plugins.environments import LightningEnvironment
from pytorch_lightning.utilities.rank_zero import rank_zero_only
from pytorch_lightning.utilities.warnings import PossibleUserWarning

from genexp.runs.folder import RunFolder
from genexp.runs.instantiate import instantiate
from genexp.stopping import Stopped, StopRequest
from genexp.training.devices import accelerator_of, devices_of, started_as_rank
from genexp.training.job import Job
from genexp.training.lightning import loggers
from genexp.training.lightning.callbacks.checkpoint import AtomicCheckpointIO, SaveRun
from genexp.training.lightning.callbacks.losses import LogLosses
from genexp.training.lightning.callbacks.progress import StepProgressBar
from genexp.training.lightning.callbacks.stop import Pause, StopOnSignal
from genexp.training.lightning.callbacks.validation import Validate
from genexp.training.lightning.datamodule import DataModule
from genexp.training.lightning.loop import IterationLoop
from genexp.training.lightning.module import AlternatingModule
from genexp.training.lightning.strategy import UpdatewiseDDP


def fit(job: Job, folder: RunFolder | None, stop: StopRequest) -> None:
    """Train until the end or until `stop` is filled. Only rank 0 is given the folder."""
    module = AlternatingModule(job, folder, stop)
    if not started_as_rank():
        # Lightning takes a Slurm task's number for a rank.
        rank_zero_only.rank = 0  # type: ignore[attr-defined]
    with _own_process_settings(), ExitStack() as cleanup:
        opened: list[Logger] = [DummyLogger()]
        if folder:
            opened = cleanup.enter_context(loggers.opened(job, folder))
        try:
            _trainer(module, opened).fit(module, DataModule())
        except SystemExit:  # how Lightning ends on a second Ctrl-C
            if stop.signum:
                raise Stopped(stop.signum) from None
            raise
        finally:
            module.release()


def _trainer(module: AlternatingModule, opened: list[Logger]) -> Trainer:
    job, settings = module.job, module.job.settings.trainer
    accelerator, devices, is_rank = accelerator_of(settings), devices_of(settings), started_as_rank()
    callbacks = _callbacks(job)
    trainer = Trainer(
        accelerator=accelerator,
        devices=devices if accelerator == "cuda" else len(devices),
        num_nodes=int(os.environ["WORLD_SIZE"]) // len(devices) if is_rank else 1,
        strategy=UpdatewiseDDP(settings.ddp_timeout) if is_rank else "auto",
        # Named, or Lightning would take a Slurm or MPI job's other tasks for ranks of this run.
        plugins=[AtomicCheckpointIO()] + ([] if is_rank else [LightningEnvironment()]),
        default_root_dir=job.config["out"],
        callbacks=callbacks,
        logger=opened,
        profiler=_profiler(job),
        min_epochs=0,
        max_epochs=-1,
        log_every_n_steps=settings.log_every_n_steps,
        deterministic=settings.deterministic or None,
        benchmark=not settings.deterministic if settings.benchmark is None else settings.benchmark,
        detect_anomaly=settings.detect_anomaly,
        enable_progress_bar=any(isinstance(each, ProgressBar) for each in callbacks),
        enable_model_summary=settings.enable_model_summary
        or any(isinstance(c, ModelSummary) for c in callbacks),
        # The loop says when to validate.
        val_check_interval=settings.validation_interval,
        check_val_every_n_epoch=None,
        num_sanity_val_steps=0,
        inference_mode=False,
        enable_autolog_hparams=False,
        use_distributed_sampler=False,
    )
    trainer.fit_loop.epoch_loop = IterationLoop(trainer, module)
    # Its SIGTERM handler exits with status 0, saves nothing, and can hang under DDP.
    trainer._signal_connector.register_signal_handlers = lambda: None  # type: ignore[method-assign]
    return trainer


def _callbacks(job: Job) -> list[Callback]:
    settings, users = job.settings.trainer, list(job.callbacks.values())
    for callback in users:
        if isinstance(callback, ModelCheckpoint) and callback.dirpath is None:
            callback.dirpath = str(RunFolder(Path(job.config["out"])).last.parent / "top")
    own: list[Callback] = [StopOnSignal(), LogLosses()]
    if settings.max_time:
        own.insert(0, Timer(settings.max_time, verbose=False))
    if job.pause_at:
        own.append(Pause())
    if settings.limit_val_batches != 0:
        own.append(Validate())
    if settings.enable_progress_bar and not any(isinstance(each, ProgressBar) for each in users):
        own.append(StepProgressBar())
    return [*own, *users, SaveRun()]


def _profiler(job: Job) -> Any:
    """A profiler without a file of its own reports to profile.txt in the run's folder."""
    chosen = job.settings.trainer.profiler
    if isinstance(chosen, str):
        kind = {"simple": "Simple", "advanced": "Advanced", "pytorch": "PyTorch"}[chosen]
        chosen = {"_target_": f"pytorch_lightning.profilers.{kind}Profiler"}
    if profiler := instantiate(chosen, "trainer.profiler"):
        profiler.dirpath, profiler.filename = (
            profiler.dirpath or job.config["out"],
            profiler.filename or "profile",
        )
    return profiler


@contextmanager
def _own_process_settings() -> Iterator[None]:
    """Quieten Lightning but for its callbacks. A notebook's random state and switches are put back."""
    for name in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(name).setLevel(logging.ERROR)
    logging.getLogger("pytorch_lightning.callbacks").setLevel(logging.INFO)
    deterministic, benchmark = torch.are_deterministic_algorithms_enabled(), torch.backends.cudnn.benchmark
    with warnings.catch_warnings(), torch.random.fork_rng([]):
        warnings.simplefilter("ignore", PossibleUserWarning)
        warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")
        warnings.filterwarnings("ignore", message=".*constructed with capturable=True")
        warnings.filterwarnings("ignore", message="TCPStore use_libuv")  # Lightning sets it on Windows
        try:
            yield
        finally:
            if torch.are_deterministic_algorithms_enabled() != deterministic:
                torch.use_deterministic_algorithms(deterministic)
            torch.backends.cudnn.benchmark = benchmark
