"""Starts or continues one run."""

import os
import signal
from dataclasses import replace
from pathlib import Path

from genexp.config.changes import changed, refuse_idle_overrides
from genexp.console import log
from genexp.data.summary import announce
from genexp.errors import UserError
from genexp.files import replacing
from genexp.launch.ddp_launcher import train_on_workers
from genexp.launch.failures import explained_failures, logged_to, recorded_ending
from genexp.runs.checkpoint import Checkpoint, checkpoint_of, read_checkpoint
from genexp.runs.folder import SWEEP_FILE, RunFolder, locked, new_folder, quoted
from genexp.runs.instantiate import Config, admit
from genexp.stopping import deferred
from genexp.training.cpu_tuning import tuned_cpu
from genexp.training.job import Job, prepare
from genexp.training.lightning.fit import fit
from genexp.training.lightning.strategy import accelerator_of, devices_of, started_as_rank, uses_bf16


@tuned_cpu()
def start(config: Config, origin: Config) -> RunFolder:
    return _begin(prepare_checked(config, origin))


@tuned_cpu()
def resume(run: Path, overrides: list[str], trust: bool) -> RunFolder:
    """Continue a run in its folder. A checkpoint file other than its last, or `out=`, starts a new folder."""
    folder = RunFolder(run.parent.parent if run == RunFolder(run.parent.parent).last else run)
    in_place = folder.holds_run() and not any(override.startswith("out=") for override in overrides)
    if not in_place:
        checkpoint = read_checkpoint(folder.last if folder.last.is_file() else checkpoint_of(run), trust)
        # The new folder cannot hold the weights that earlier scores belong to.
        checkpoint.validations = [v for v in checkpoint.validations if v["step"] == checkpoint.step]
        config = checkpoint.config | {"out": None}
        return _begin(_continuation(config, checkpoint.origin, checkpoint, overrides))
    if not _is_first_rank():
        return _follow(job_in(folder, overrides, trust))
    with locked(folder.path):
        carry_on(folder, overrides, trust)
    return folder


@tuned_cpu()
def carry_on(folder: RunFolder, overrides: list[str], trust: bool) -> None:
    """Train on in a folder whose lock the caller holds."""
    job = job_in(folder, overrides, trust)
    folder.write("config.yaml", job.config)
    folder.write("run.json", job.origin)
    _train(job, folder)


def job_in(folder: RunFolder, overrides: list[str], trust: bool) -> Job:
    config, origin = folder.read("config.yaml"), folder.read("run.json")
    admit(config, origin, folder.path / "config.yaml", trust)
    checkpoint = read_checkpoint(folder.last, trust) if folder.last.exists() else None
    config["out"] = str(folder.path.absolute())
    return _continuation(config, origin, checkpoint, overrides)


def prepare_checked(config: Config, origin: Config, resumed: Checkpoint | None = None) -> Job:
    with explained_failures():
        job = prepare(config, origin, resumed)
    refuse_idle_overrides(config, origin["overridden"])
    devices_of(job.settings.trainer)
    return job


def _continuation(config: Config, origin: Config, checkpoint: Checkpoint | None, overrides: list[str]) -> Job:
    config = changed(config, overrides)
    keys = [override.partition("=")[0].lstrip("+") for override in overrides]
    origin = origin | {"overridden": list(dict.fromkeys(origin["overridden"] + keys))}
    job = prepare_checked(config, origin, checkpoint)
    if checkpoint and overrides and job.settings.trainer.max_steps <= checkpoint.step:
        is_idle = config | {"out": None} != checkpoint.config | {"out": None}
        if is_idle:
            raise UserError(
                f"This run is at step {checkpoint.step} already, so the change would have no effect. "
                f"Add trainer.max_steps=N with N above {checkpoint.step}."
            )
    return job


def _begin(job: Job) -> RunFolder:
    if not _is_first_rank():
        return _follow(job)
    out, choices = job.config["out"], job.origin["choices"]
    label = choices.get("experiment") or f"{choices.get('model')}_{choices.get('data')}"
    folder = RunFolder(new_folder(label) if out is None else Path(str(out)).expanduser())
    job.config["out"] = str(folder.path.absolute())
    folder.refuse_unless_free()
    with locked(folder.path):
        folder.refuse_unless_free()  # again: another job may have been quicker
        folder.create(job.config, job.origin)
        if job.resumed:
            folder.last.parent.mkdir()
            with replacing(folder.last) as file:
                file.write(replace(job.resumed, config=job.config).to_bytes())
        _train(job, folder)
    return folder


def _train(job: Job, folder: RunFolder) -> None:
    """Train, and see that metrics.json says how it ended."""
    with recorded_ending(folder):
        devices = len(devices_of(job.settings.trainer))
        with logged_to(folder):
            _announce(job, folder)
        while True:
            with deferred() as stop, explained_failures():
                if devices > 1 and not started_as_rank():
                    train_on_workers(folder, devices, stop)
                else:
                    with logged_to(folder):
                        fit(job, folder, stop)
            if not stop.signum:
                return
            # The run is safe, so the signal may now do what it would have. Under Slurm that can be nothing.
            signal.raise_signal(stop.signum)
            job = job_in(folder, [], trust=True)


def _follow(job: Job) -> RunFolder:
    """Train as a rank that writes nothing."""
    with deferred() as stop, explained_failures():
        fit(job, None, stop)
    raise SystemExit(128 + stop.signum if stop.signum else 0)


def _is_first_rank() -> bool:
    return not started_as_rank() or os.environ["RANK"] == "0"


def _announce(job: Job, folder: RunFolder) -> None:
    if job.resumed and job.resumed.step >= job.settings.trainer.max_steps:
        log.info("This run has reached its trainer.max_steps, so there is nothing to train.")
        return
    announce(job.data)
    size = sum(parameter.numel() for parameter in job.model.parameters())
    trainer = job.settings.trainer
    place = f"{accelerator_of(trainer)} in {'bf16' if uses_bf16(trainer, job.model) else 'fp32'}"
    verb = f"Resuming at step {job.resumed.step}:" if job.resumed else "Training"
    log.info(f"{verb} {type(job.model).__name__}, {size:,} weights, on {place}.")
    watched = folder.path.parent if (folder.path.parent / SWEEP_FILE).exists() else folder.path
    log.info(f"Watch it with: tensorboard --logdir {quoted(watched)}")
