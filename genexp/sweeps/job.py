"""One job of a sweep: the task that Hydra's launcher calls, here or in another process."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from genexp.config.changes import changed
from genexp.config.compose import resolved
from genexp.config.loader import PresetLoader
from genexp.config.overrides import parsed
from genexp.console import console, log
from genexp.runs.config_tree import Config
from genexp.runs.folder import RunFolder
from genexp.runs.locks import locked
from genexp.runs.modes import Mode, cost
from genexp.runs.records import Provenance
from genexp.sweeps.pool import claim_gpus

LONGEST_NAME = 120  # bytes


@dataclass(frozen=True)
class SweepJob:
    path: Path  # the sweep's folder
    loader: PresetLoader
    command: str
    varied: list[str]  # the keys that name a job's folder
    changes: list[str]  # overrides given to `resume`
    trust: bool
    total: int
    mode: Mode  # of the score, as a search has been told

    def __call__(self, cfg: DictConfig) -> float:
        """Train, and return what a search optimises: the best score, or its distance from the ideal."""
        config, provenance = resolved(
            cfg, self.loader, complete=False
        )  # a missing value fails this job alone
        provenance.command, hydra = self.command, HydraConfig.get()
        folder = self.folder_for(hydra.overrides.task)
        finish_job(
            folder,
            config,
            provenance,
            self.changes,
            self.trust,
            f" (job {hydra.job.num + 1} of {self.total})",
        )
        progress = folder.progress()
        if progress.status != "finished" or not progress.best:
            return self.worst
        score = progress.best.metrics[str(progress.score)]
        return score if self.mode == "max" else cost(score, self.mode)

    @property
    def worst(self) -> float:
        return -math.inf if self.mode == "max" else math.inf

    def folder_for(self, overrides: Sequence[str]) -> RunFolder:
        return RunFolder(self.path / job_name(list(overrides), self.varied))


def finish_job(
    folder: RunFolder,
    config: Config,
    provenance: Provenance,
    changes: list[str],
    trust: bool,
    place: str = "",
) -> None:
    """Start, continue or skip a job. A failure is written to its folder, and costs no other job."""
    with locked(folder.path, wait=True):
        if not folder.holds_run():
            folder.create(config | {"out": str(folder.path)}, provenance)
        if is_over(folder, changes):
            return
        from genexp.launch.failures import record_failure
        from genexp.launch.reopen import job_in
        from genexp.launch.run import launch
        from genexp.training.cpu_tuning import tuned_cpu

        log.info(f"\n{folder.path.name}{place}")
        claim_gpus(config["trainer"]["devices"])
        try:
            with tuned_cpu():
                launch(job_in(folder, changes, trust), folder)
        except Exception as error:
            if folder.progress().status != "finished":  # else it was refused, and is as it was
                record_failure(folder, error)
            log.warning(f"{folder.path.name}: {error}")
        if console.quiet:
            print(f"{folder.progress().status}: {folder.path.name}{place}", file=console.file, flush=True)


def is_over(folder: RunFolder, changes: list[str]) -> bool:
    """A finished job goes on only for more steps or time, and a diverged one only with some change."""
    config, progress = folder.config(), folder.progress()
    wanted = changed(config, changes)
    if progress.status != "finished":
        return progress.status == "diverged" and wanted == config
    now, then = wanted["trainer"], config["trainer"]
    has_more_steps = now["max_steps"] != then["max_steps"] and now["max_steps"] > progress.step
    has_more_epochs = (now.get("max_epochs") or 0) > (then.get("max_epochs") or 0)
    return not (
        has_more_steps or has_more_epochs or (progress.is_out_of_time and now["max_time"] != then["max_time"])
    )


def job_name(overrides: list[str], varied: list[str]) -> str:
    """Such as `module.lr=0.001,seed=2`."""
    values = {override.key_or_group: override.value() for override in parsed(list(overrides))}
    parts = (f"{key}={values[key]}".replace(", ", ",") for key in dict.fromkeys(varied) if key in values)
    name = ",".join(parts) or "job"
    safe = re.sub(r"[^\w.,=+\[\]-]", "_", name)
    if safe == name and len(safe.encode()) <= LONGEST_NAME:
        return safe
    tail = safe.encode()[-LONGEST_NAME:].decode(errors="ignore").lstrip(".")
    return f"{tail}_{blake2b(name.encode(), digest_size=3).hexdigest()}"
