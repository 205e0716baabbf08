"""Starts or continues a sweep, on whichever launcher and sweeper Hydra is given."""

import math
import os
from contextlib import chdir
from pathlib import Path

from hydra.types import RunMode
from omegaconf import OmegaConf

from genexp.config.changes import changed
from genexp.config.compose import Composer, argument_parser, composing
from genexp.config.overrides import CAN_RUN_CODE, parsed, quote, refuse_code_in
from genexp.errors import UserError
from genexp.runs.folder import (
    SWEEP_FILE,
    RunFolder,
    locked,
    new_folder,
    quoted,
    read_record,
    refuse_if_taken,
    write_record,
)
from genexp.runs.goals import sign_of
from genexp.runs.instantiate import Config
from genexp.sweeps.compare import compare
from genexp.sweeps.job import SweepJob, is_over
from genexp.sweeps.pool import Pool
from genexp.sweeps.tables import print_ranking, save_ranking
from genexp.training.settings import Settings


def is_asked_for(composer: Composer) -> bool:
    return composer.preview().hydra.mode == RunMode.MULTIRUN


def start(composer: Composer, arguments: list[str]) -> Path:
    preview = composer.preview()
    out = preview.out or (preview.hydra.sweep.dir if preview.hydra.sweep.dir != "." else None)
    path = new_folder("sweep") if out is None else Path(str(out)).expanduser()
    refuse_if_taken(path)
    record = {"arguments": arguments, "directory": str(Path.cwd()), "changes": [], "jobs": composer.args.jobs}
    with locked(path):
        refuse_if_taken(path)
        write_record(path / SWEEP_FILE, record)
        try:
            _launch(composer, path, path.absolute(), record, trust=True)
        except Exception:
            if not any(path.glob("*/metrics.json")):  # refused before any job: the folder is free again
                for name in (SWEEP_FILE, "multirun.yaml"):
                    (path / name).unlink(missing_ok=True)
            raise
    return _conclude(path)


def resume(path: Path, changes: list[str], trust: bool, jobs: int | None) -> Path:
    """Run the sweep's command again. Finished jobs return their score, and partial ones continue."""
    with locked(path):
        record = read_record(path / SWEEP_FILE)
        if not trust:
            refuse_code_in(record["arguments"], "This sweep")
            os.environ["PYTHONSAFEPATH"] = "1"  # or workers would import from the folder that it names
        if changes:
            _check_changes(path, record["changes"] + changes)
        record |= {"changes": record["changes"] + changes, "jobs": jobs or record["jobs"]}
        args = argument_parser("train").parse_intermixed_args(record["arguments"])
        args.multirun, home = True, path.absolute()
        # Its relative paths mean what they meant then.
        with (
            chdir(record["directory"] if Path(record["directory"]).is_dir() else "."),
            composing(args) as composer,
        ):
            _launch(composer, path, home, record, trust)
    return _conclude(path)


def _launch(composer: Composer, shown: Path, path: Path, record: Config, trust: bool) -> None:
    overrides = [override for override in composer.overrides if not override.startswith("hydra.sweep.dir=")]
    if record["jobs"]:
        for other in (o for o in overrides if o.startswith("hydra/launcher=") and not o.endswith("=joblib")):
            raise UserError(f"--jobs runs jobs on this machine, so it cannot go with {other}.")
        overrides = [o for o in overrides if not o.startswith(("hydra/launcher=", "hydra.launcher.n_jobs="))]
        overrides += ["hydra/launcher=joblib", f"hydra.launcher.n_jobs={record['jobs']}"]
    preview = composer.preview(overrides)
    sweeper = preview.hydra.sweeper
    listed = [f"{key}={value}" for key, value in (sweeper.get("params") or {}).items()]
    ranges = parsed(listed + overrides, composer.hydra.config_loader)
    swept = {override.key_or_group: override for override in ranges if override.is_sweep_override()}
    varied = list(swept)
    total = sweeper.get("n_contexts") or math.prod(len(list(o.sweep_iterator())) for o in swept.values())
    job = SweepJob(Pool(path), varied, record["changes"], trust, total)
    for key in {change.partition("=")[0] for change in record["changes"]} & {*varied, "out"}:
        raise UserError(f"{key} tells this sweep's jobs apart, so it cannot change.")
    write_record(path / SWEEP_FILE, record)
    if "direction" in sweeper:  # Optuna
        sign = sign_of(OmegaConf.select(preview, "evaluation.score", default=""), preview.evaluation.goal)
        overrides.append(f"hydra.sweeper.direction={'minimize' if sign > 0 else 'maximize'}")
        if "seed" in sweeper.sampler and sweeper.sampler.seed is None:
            overrides.append("hydra.sweeper.sampler.seed=0")  # so that a resumed search asks the same again
    if "pre_dispatch" in preview.hydra.launcher:  # joblib would bundle quick jobs, such as finished ones
        overrides.append("hydra.launcher.batch_size=1")
    overrides += [f"hydra.sweep.dir={quote(path)}", "hydra.sweep.subdir=.", "hydra.mode=MULTIRUN"]
    flag = " --trust" if any(map(CAN_RUN_CODE.search, record["arguments"])) else ""
    with job.pool.stoppable(f"genexp resume {quoted(shown)}{flag}"):
        composer.hydra.multirun(composer.config_name, job, overrides, with_log_configuration=False)


def _check_changes(path: Path, changes: list[str]) -> None:
    """Refuse a change that no job could take, before it is stored."""
    jobs = [job for folder in sorted(path.iterdir()) if (job := RunFolder(folder)).holds_run()]
    for job in [job for job in jobs if job.read("metrics.json")["status"] != "failed"][:1]:
        Settings.of(changed(job.read("config.yaml"), changes))
    if (path / "summary.csv").exists() and all(is_over(job, changes) for job in jobs):
        raise UserError(
            "Every job has finished, so the change would have no effect. Add a higher trainer.max_steps."
        )


def _conclude(path: Path) -> Path:
    ranking = compare([path])
    save_ranking(ranking, path)
    print_ranking(ranking)
    print(f"Saved as {path / 'summary.csv'} and {path / 'summary.html'}")
    if unfinished := [run for run in ranking.runs if run.status != "finished"]:
        raise UserError(f"{len(unfinished)} of {len(ranking.runs)} jobs did not finish; the table says why.")
    return path
