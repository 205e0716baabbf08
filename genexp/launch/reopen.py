"""Reads what a run's folder, or a lone checkpoint, holds for training to go on."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from genexp.console import log
from genexp.errors import UserError
from genexp.launch.prepare import prepare
from genexp.runs.checkpoint import Checkpoint, Damaged, checkpoint_of, read_checkpoint
from genexp.runs.folder import CONFIG_FILE, RunFolder
from genexp.runs.trust import admit
from genexp.training.job import Job


def job_in(folder: RunFolder, overrides: Sequence[str], trust: bool) -> Job:
    config, provenance = folder.config(), folder.provenance()
    admit(config, [*provenance.config_folders, str(folder.code)], folder.path / CONFIG_FILE, trust)
    config["out"] = str(folder.path.absolute())
    return prepare(config, provenance, latest_checkpoint(folder, trust), overrides)


def job_from(run: Path, overrides: Sequence[str], trust: bool) -> Job:
    """For a new folder."""
    folder = RunFolder(run)
    checkpoint = (folder.holds_run() and latest_checkpoint(folder, trust)) or None
    checkpoint = checkpoint or read_checkpoint(checkpoint_of(run), trust)
    # The new folder cannot hold the weights that earlier scores belong to, and is a new run to a logger.
    checkpoint = replace(
        checkpoint, validations=[v for v in checkpoint.validations if v.step == checkpoint.step]
    )
    provenance = checkpoint.provenance.model_copy(update={"logger_ids": {}})
    return prepare(checkpoint.config | {"out": None}, provenance, checkpoint, overrides)


def latest_checkpoint(folder: RunFolder, trust: bool) -> Checkpoint | None:
    """last.ckpt; if that is lost, best.ckpt. None for a run that never saved."""
    problem = f"{folder.last} is missing."
    try:
        if folder.last.exists():
            return read_checkpoint(folder.last, trust)
    except Damaged as error:
        if not folder.best.exists():
            raise
        problem = str(error).partition(" If it was")[0]
    if folder.best.exists():
        checkpoint = read_checkpoint(folder.best, trust)
        log.warning(f"{problem} Going on from best.ckpt, at step {checkpoint.step}.")
        return checkpoint
    if step := folder.progress().step:
        raise UserError(
            f"{folder.path} reached step {step}, but its checkpoints are gone. Put last.ckpt back, or train "
            f"it anew with: genexp train --config-dir {folder.path} out=FOLDER"
        )
    return None
