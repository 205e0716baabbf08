"""One job of a sweep: the task that Hydra's launcher calls, here or in another process."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from genexp.config.changes import changed
from genexp.config.compose import resolved
from genexp.config.loader import PresetLoader
from genexp.console import console, log
from genexp.runs.config_tree import Config
from genexp.runs.folder import RunFolder
from genexp.runs.locks import locked
from genexp.runs.records import Provenance
from genexp.sweeps.pool import claim_gpus
from genexp.sweeps.pruning import step_at
from genexp.sweeps.record import SweepRecord
from genexp.sweeps.space import job_name


@dataclass
class SweepJob:
    path: Path  # the sweep's folder
    loader: PresetLoader
    record: SweepRecord
    varied: list[str]  # the keys that name a job's folder
    trust: bool
    share: float | None = None  # of their steps, at which the jobs now being launched pause
    total: int = 0  # how many those are

    def __call__(self, cfg: DictConfig) -> None:
        config, provenance = resolved(
            cfg, self.loader, complete=False
        )  # a missing value fails this job alone
        provenance.command, provenance.varied, hydra = self.record.command, self.varied, HydraConfig.get()
        folder, place = self.folder_of(hydra.overrides.task), f" (job {hydra.job.num + 1} of {self.total})"
        finish_job(folder, config, provenance, self.record.changes, self.trust, place, self.share)

    def folder_of(self, cell: Sequence[str]) -> RunFolder:
        name = job_name(list(cell), self.varied)
        return RunFolder(self.path / Path(self.record.folders.get(name, name)).name)


def finish_job(
    folder: RunFolder,
    config: Config,
    provenance: Provenance,
    changes: list[str],
    trust: bool,
    place: str = "",
    share: float | None = None,
) -> None:
    """Start, continue or skip a job. A failure is written to its folder, and costs no other job."""
    with locked(folder.path, wait=True):
        if not folder.holds_run():
            folder.create(config | {"out": str(folder.path)}, provenance)
        if is_over(folder, changes, share):
            return
        from genexp.launch.failures import record_failure
        from genexp.launch.reopen import job_in
        from genexp.launch.run import launch
        from genexp.training.cpu_tuning import tuned_cpu

        log.info(f"\n{folder.path.name}{place}")
        claim_gpus(config["trainer"]["devices"])
        try:
            with tuned_cpu():
                job = job_in(folder, changes, trust)
                job.pause_at = None if share is None else step_at(job.config, share)
                launch(job, folder)
        except Exception as error:
            if folder.progress().status != "finished":  # else it was refused, and is as it was
                record_failure(folder, error)
            log.warning(f"{folder.path.name}: {error}")
        if console.quiet:
            print(f"{folder.progress().status}: {folder.path.name}{place}", file=console.file, flush=True)


def is_over(folder: RunFolder, changes: list[str], share: float | None = None) -> bool:
    """A finished job goes on only for more steps or time, and a diverged one only with some change."""
    config, progress = folder.config(), folder.progress()
    wanted = changed(config, changes)
    if share is not None and progress.step and progress.step >= step_at(wanted, share):
        return True
    if progress.status != "finished":
        return progress.status == "diverged" and wanted == config
    now, then = wanted["trainer"], config["trainer"]
    has_more_steps = now["max_steps"] != then["max_steps"] and now["max_steps"] > progress.step
    has_more_epochs = (now.get("max_epochs") or 0) > (then.get("max_epochs") or 0)
    return not (
        has_more_steps or has_more_epochs or (progress.is_out_of_time and now["max_time"] != then["max_time"])
    )
