"""Trains a prepared job in a folder. A new run, a resumed one and a sweep's job all come through `launch`."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from genexp.console import log
from genexp.data.dataset import Dataset
from genexp.errors import UserError
from genexp.files import fresh_path, write_whole
from genexp.launch.ddp_launcher import train_on_workers
from genexp.launch.failures import explained_failures, logged_to, recorded_ending
from genexp.launch.own_code import keep_own_code
from genexp.launch.prepare import is_scored_alike, prepare
from genexp.launch.reopen import job_from, job_in
from genexp.launch.summary import announce
from genexp.runs.checkpoint import to_bytes
from genexp.runs.config_tree import Config
from genexp.runs.folder import RunFolder, new_folder
from genexp.runs.locks import locked
from genexp.runs.records import Provenance, best_of
from genexp.stopping import deferred
from genexp.training.cpu_tuning import tuned_cpu
from genexp.training.devices import devices_of, started_as_rank
from genexp.training.job import Job
from genexp.training.lightning.fit import fit


@tuned_cpu()
def start(config: Config, provenance: Provenance, data: Dataset | None = None) -> RunFolder | None:
    """None after a trial run, which keeps nothing."""
    job = prepare(config, provenance, data=data)
    if not job.settings.trainer.fast_dev_run:
        return _in_new_folder(job)
    with TemporaryDirectory() as scratch:
        job.config |= {"out": scratch, "logger": {}}
        _in_new_folder(job)
    log.info("The trial run went through. Because of trainer.fast_dev_run, nothing was kept.")
    return None


@tuned_cpu()
def resume(run: Path, overrides: Sequence[str], trust: bool) -> RunFolder:
    """Continue a run in its folder. A checkpoint file other than its last, or `out=`, starts a new folder."""
    folder = RunFolder(run.parent.parent if run == RunFolder(run.parent.parent).last else run)
    if not folder.holds_run() or any(override.startswith("out=") for override in overrides):
        return _in_new_folder(job_from(folder.path if folder.holds_run() else run, overrides, trust))
    if not _is_first_rank():
        return _follow(job_in(folder, overrides, trust))
    with locked(folder.path):
        job, progress = job_in(folder, overrides, trust), folder.progress()
        if progress.stopped_by and not (progress.is_out_of_time or overrides):
            raise UserError(
                f"{progress.stopped_by} ended this run. To train on, change or remove that callback, "
                "as with callbacks=null."
            )
        launch(job, folder)
    return folder


def launch(job: Job, folder: RunFolder) -> None:
    """Train in a folder that holds the run and whose lock the caller has. metrics.json says how it ended."""
    if not job.resumed:
        keep_own_code(job, folder)
    folder.write(job.config, job.provenance)
    with recorded_ending(folder):
        devices = len(devices_of(job.settings.trainer))
        with logged_to(folder), explained_failures():
            _rewind(job, folder)
            announce(job, folder)
        while job.first_step < job.settings.trainer.max_steps:
            with deferred() as stop, explained_failures():
                if devices > 1 and not started_as_rank():
                    train_on_workers(folder, devices, job.pause_at, stop)
                else:
                    with logged_to(folder):
                        fit(job, folder, stop)
            stop.pass_on()  # the run is safe now
            if not stop.signum or folder.progress().status != "interrupted":
                return
            job = replace(job_in(folder, [], trust=True), pause_at=job.pause_at)
        _mark_finished(job, folder)


def _in_new_folder(job: Job) -> RunFolder:
    if not _is_first_rank():
        return _follow(job)
    out, choices = job.config["out"], job.provenance.choices
    label = choices.get("experiment") or f"{choices.get('model', 'run')}_{choices.get('data', 'again')}"
    folder = RunFolder(
        new_folder(re.sub(r"[^\w-]", "_", str(label))) if out is None else Path(str(out)).expanduser()
    )
    job.config["out"] = str(folder.path.absolute())
    folder.refuse_unless_free()
    with locked(folder.path):
        folder.refuse_unless_free()  # again: another job may have been quicker
        folder.create(job.config, job.provenance)
        launch(job, folder)
    return folder


def _rewind(job: Job, folder: RunFolder) -> None:
    """Bring the folder's files to the step from which training goes on."""
    for stale in folder.samples.glob(f"*/{'[0-9]' * 8}.*"):
        if int(stale.name[:8]) > job.first_step:
            stale.unlink()
    if not (checkpoint := job.resumed):
        return
    if not is_scored_alike(job.config, checkpoint.config) and folder.best.exists():
        kept = folder.best.rename(fresh_path(folder.best.with_stem("earlier_best")))
        log.warning(f"Evaluation has changed, so the scores start anew. The best so far is {kept}.")
    # Written again, since it may have come from elsewhere, or a kill may have left best.ckpt behind.
    scoring = {name: job.config[name] for name in ("out", "evaluation", "sampler") if name in job.config}
    content = to_bytes(replace(checkpoint, config=checkpoint.config | scoring).to_dict())
    write_whole(folder.last, content)
    score = job.settings.evaluation.score
    best = best_of(checkpoint.validations, score, job.modes.get(score, "min"))
    if best is None or best.step == checkpoint.step or not folder.best.exists():
        write_whole(folder.best, content)


def _mark_finished(job: Job, folder: RunFolder) -> None:
    """The last checkpoint is there, but a kill may have come before metrics.json said so."""
    assert job.resumed is not None
    validations, score = job.resumed.validations, job.settings.evaluation.score
    folder.update_progress(
        status="finished",
        error=None,
        stopped_by=None,
        step=job.first_step,
        metrics=folder.progress().metrics | (validations[-1].metrics if validations else {}),
        score=score,
        modes=job.modes,
        best=best_of(validations, score, job.modes.get(score, "min")),
        validations=validations,
    )


def _follow(job: Job) -> RunFolder:
    """Train as a rank that writes nothing."""
    job.config["out"] = job.config["out"] or "."
    with deferred() as stop, explained_failures():
        if job.first_step < job.settings.trainer.max_steps:
            fit(job, None, stop)
    raise SystemExit(128 + stop.signum if stop.signum else 0)


def _is_first_rank() -> bool:
    return not started_as_rank() or os.environ["RANK"] == "0"
