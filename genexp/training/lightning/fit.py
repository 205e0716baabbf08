"""Runs a prepared job under Lightning, in this process."""

import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import torch
from pytorch_lightning import Trainer
from pytorch_lightning.plugins.environments import LightningEnvironment
from pytorch_lightning.utilities.warnings import PossibleUserWarning

from genexp.runs.folder import RunFolder
from genexp.stopping import StopRequest
from genexp.training.job import Job
from genexp.training.lightning.datamodule import DataModule
from genexp.training.lightning.module import AlternatingModule
from genexp.training.lightning.recorder import Recorder
from genexp.training.lightning.strategy import UpdatewiseDDP, accelerator_of, devices_of, started_as_rank
from genexp.training.lightning.supervisor import Supervisor


def fit(job: Job, folder: RunFolder | None, stop: StopRequest) -> None:
    """Train until the end or until `stop` is filled. Only rank 0 is given the folder."""
    module = AlternatingModule(job.model, job.settings, job.resumed)
    recorder = Recorder(job, folder) if folder else None
    supervisor = Supervisor(job, module, recorder, stop)
    with _own_process_settings(), ExitStack() as cleanup:
        cleanup.callback(lambda: supervisor.bar.close())
        if recorder:
            cleanup.callback(recorder.board.close)
            if job.resumed:
                recorder.mend_best(module.step)
        if module.step < job.settings.trainer.max_steps:
            _trainer(job, supervisor).fit(module, DataModule(job.data, job.settings, module.batches_per_step))
        elif recorder:
            recorder.write_status("finished", module.step)


def _trainer(job: Job, supervisor: Supervisor) -> Trainer:
    settings = job.settings.trainer
    accelerator, devices, is_rank = accelerator_of(settings), devices_of(settings), started_as_rank()
    trainer = Trainer(
        accelerator=accelerator,
        devices=devices if accelerator == "cuda" else len(devices),
        num_nodes=int(os.environ["WORLD_SIZE"]) // len(devices) if is_rank else 1,
        strategy=UpdatewiseDDP() if is_rank else "auto",
        # Named, or Lightning would take a Slurm or MPI job's other tasks for ranks of this run.
        plugins=None if is_rank else [LightningEnvironment()],
        max_steps=settings.max_steps,
        deterministic=settings.deterministic or None,
        benchmark=not settings.deterministic if settings.benchmark is None else settings.benchmark,
        callbacks=[supervisor],
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
        use_distributed_sampler=False,
    )
    # Its SIGTERM handler exits with status 0, saves nothing, and can hang under DDP.
    trainer._signal_connector.register_signal_handlers = lambda: None  # type: ignore[method-assign]
    return trainer


@contextmanager
def _own_process_settings() -> Iterator[None]:
    """Quieten Lightning, and leave a notebook's random state and switches as they were."""
    for name in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(name).setLevel(logging.ERROR)
    deterministic, benchmark = torch.are_deterministic_algorithms_enabled(), torch.backends.cudnn.benchmark
    with warnings.catch_warnings(), torch.random.fork_rng([]):
        warnings.simplefilter("ignore", PossibleUserWarning)
        warnings.filterwarnings("ignore", module="pytorch_lightning")
        warnings.filterwarnings("ignore", message=".*constructed with capturable=True")
        try:
            yield
        finally:
            if torch.are_deterministic_algorithms_enabled() != deterministic:
                torch.use_deterministic_algorithms(deterministic)
            torch.backends.cudnn.benchmark = benchmark
