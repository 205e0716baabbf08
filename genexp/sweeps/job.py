"""One job of a sweep: the task that Hydra's launcher calls, here or in another process."""

import math
import re
from dataclasses import dataclass
from functools import partial
from hashlib import blake2b

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from genexp.config.changes import changed
from genexp.config.compose import resolved
from genexp.config.overrides import parsed
from genexp.console import log
from genexp.runs.folder import RunFolder, locked
from genexp.runs.goals import sign_of
from genexp.runs.instantiate import Config
from genexp.sweeps.pool import Pool

LONGEST_NAME = 120  # bytes


@dataclass(frozen=True)
class SweepJob:
    pool: Pool
    varied: list[str]  # the keys that name a job's folder
    changes: list[str]  # overrides given to `resume`
    trust: bool
    total: int

    def __call__(self, cfg: DictConfig) -> float:
        """Train, and return the best score: what a search optimises."""
        config, origin = resolved(cfg, complete=False)  # a missing value fails this job alone
        hydra = HydraConfig.get()
        folder = RunFolder(self.pool.folder / job_name(hydra.overrides.task, self.varied))
        place = f" (job {hydra.job.num + 1} of {self.total})"
        work = partial(finish_job, folder, config, origin, self.changes, self.trust, place)
        self.pool.do(work, config["trainer"]["devices"])
        record = folder.read("metrics.json") if folder.holds_run() else {}
        if record.get("status") == "finished" and record["best"]:
            return record["best"]["metrics"][record["score"]]
        return math.inf * sign_of(config["evaluation"]["score"], config["evaluation"]["goal"])


def finish_job(
    folder: RunFolder, config: Config, origin: Config, changes: list[str], trust: bool, place: str = ""
) -> str | None:
    """Start, continue or skip a job. A failure is written to its folder, and costs no other job."""
    with locked(folder.path, wait=True):
        if not folder.holds_run():
            folder.create(config | {"out": str(folder.path)}, origin)
        if is_over(folder, changes):
            return None
        from genexp.launch.failures import record_failure
        from genexp.launch.run import carry_on

        log.info(f"\n{folder.path.name}{place}")
        try:
            carry_on(folder, changes, trust)
        except Exception as error:
            record_failure(folder, error)
            log.warning(f"{folder.path.name}: {error}")
        return f"{folder.read('metrics.json')['status']}: {folder.path.name}{place}"


def is_over(folder: RunFolder, changes: list[str]) -> bool:
    """A finished job goes on only for more steps, and a diverged one only with some change."""
    config, record = folder.read("config.yaml"), folder.read("metrics.json")
    wanted = changed(config, changes)
    if record["status"] == "finished":
        steps = wanted["trainer"]["max_steps"]
        return steps == config["trainer"]["max_steps"] or steps <= record["step"]
    return record["status"] == "diverged" and wanted == config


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
