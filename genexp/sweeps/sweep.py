"""Starts or continues a sweep, on whichever launcher and sweeper Hydra is given."""

import math
import os
import shlex
import shutil
from collections.abc import Iterator
from contextlib import chdir, contextmanager, nullcontext, suppress
from itertools import islice
from pathlib import Path

from omegaconf import DictConfig, OmegaConf
from pydantic import BaseModel

from genexp.config.changes import changed
from genexp.config.compose import Composer, argument_parser, composing
from genexp.config.overrides import key_of, parsed, quote
from genexp.config.stored_arguments import admit_arguments, untrusted
from genexp.errors import UserError
from genexp.runs.folder import SWEEP_FILE, RunFolder, new_folder, refuse_if_taken
from genexp.runs.locks import LOCK_FILE, locked
from genexp.runs.modes import Mode
from genexp.runs.record_files import parsed_record, read_record, write_record
from genexp.shell import quoted
from genexp.sweeps.compare import compare
from genexp.sweeps.job import SweepJob, is_over
from genexp.sweeps.pool import WorkerPool, stoppable
from genexp.sweeps.tables import print_rankings, save_ranking
from genexp.training.settings import Settings
from genexp.unused import no_effect

MOST_JOBS = 10_000


class SweepRecord(BaseModel):
    """sweep.yaml"""

    arguments: list[str]
    directory: str  # in which they were typed
    changes: list[str] = []  # overrides given to `resume`
    jobs: int | None = None


def start(composer: Composer, arguments: list[str]) -> Path:
    composer.check_hydra_keys()
    preview = composer.preview()
    _varied(composer, preview)
    if preview.trainer.get("fast_dev_run"):
        raise UserError("trainer.fast_dev_run keeps nothing to rank. Try one job without -m.")
    out = preview.out or (preview.hydra.sweep.dir if preview.hydra.sweep.dir != "." else None)
    is_new = out is None or not Path(str(out)).expanduser().exists()
    path = new_folder("sweep") if out is None else Path(str(out)).expanduser()
    refuse_if_taken(path)
    record = SweepRecord(arguments=arguments, directory=str(Path.cwd()), jobs=composer.args.jobs)
    with locked(path):
        refuse_if_taken(path)
        with _undone_if_refused(path, is_new):
            _launch(composer, preview, path, path.absolute(), record, trust=True)
    return _conclude(path)


def resume(path: Path, changes: list[str], trust: bool, jobs: int | None) -> Path:
    """Run the sweep's command again. Finished jobs return their score, and partial ones continue."""
    with locked(path):
        record = parsed_record(SweepRecord, read_record(path / SWEEP_FILE), path / SWEEP_FILE)
        if not trust:
            admit_arguments(record.arguments + record.changes, "This sweep")
            os.environ["PYTHONSAFEPATH"] = "1"  # or workers would import from the folder that it names
        record.changes, record.jobs = record.changes + changes, jobs or record.jobs
        args = argument_parser("train").parse_intermixed_args(record.arguments)
        args.multirun, home = True, path.absolute()
        # Its relative paths mean what they meant then.
        with chdir(record.directory if Path(record.directory).is_dir() else "."), composing(args) as composer:
            preview = composer.preview()
            for key in set(map(key_of, changes)) & {*_varied(composer, preview)[0], "out"}:
                raise UserError(f"{key} tells this sweep's jobs apart, so it cannot change.")
            _rehearse(home, record.changes, bool(changes), trust)
            _launch(composer, preview, path, home, record, trust)
    return _conclude(path)


def _varied(composer: Composer, preview: DictConfig) -> tuple[list[str], int]:
    """The keys that are swept, and the number of jobs."""
    sweeper = preview.hydra.sweeper
    listed = [f"{key}={value}" for key, value in (sweeper.get("params") or {}).items()]
    swept = {
        o.key_or_group: o
        for o in parsed(listed + composer.overrides, composer.loader)
        if o.is_sweep_override()
    }
    counts = (sum(1 for _ in islice(each.sweep_iterator(), MOST_JOBS + 1)) for each in swept.values())
    if "n_trials" not in sweeper and not all(each.is_discrete_sweep() for each in swept.values()):
        raise UserError("A range of real numbers needs a search: add hydra/sweeper=optuna.")
    total = sweeper.get("n_trials") or math.prod(counts)
    if total > MOST_JOBS:
        raise UserError(f"This sweep has more than {MOST_JOBS:,} jobs, which is the most. Take fewer values.")
    return list(swept), total


def _launch(
    composer: Composer, preview: DictConfig, shown: Path, path: Path, record: SweepRecord, trust: bool
) -> None:
    overrides = [override for override in composer.overrides if not override.startswith("hydra.sweep.dir=")]
    overrides += [f"hydra.sweep.dir={quote(path)}", "hydra.sweep.subdir=.", "hydra.mode=MULTIRUN"]
    (varied, total), sweeper = _varied(composer, preview), preview.hydra.sweeper
    mode: Mode = "min"
    if "direction" in sweeper:  # Optuna
        from genexp.evaluation.report import mode_of

        evaluation = OmegaConf.to_container(preview.evaluation, resolve=True)
        mode = mode_of(evaluation["score"], evaluation)  # type: ignore[index, call-overload, arg-type]
        overrides.append(f"hydra.sweeper.direction={'maximize' if mode == 'max' else 'minimize'}")
        if "seed" in sweeper.sampler and sweeper.sampler.seed is None:
            overrides.append("hydra.sweeper.sampler.seed=0")  # so that a resumed search asks the same again
    command = shlex.join(["genexp", "train", *record.arguments])
    job = SweepJob(path, composer.loader, command, varied, record.changes, trust, total, mode)
    workers = min(_worker_count(composer, preview, record), total)
    flag = " --trust" if untrusted(record.arguments + record.changes) else ""
    with (
        WorkerPool(workers) if workers else nullcontext() as pool,
        stoppable(f"genexp resume {quoted(shown)}{flag}"),
    ):
        write_record(path / SWEEP_FILE, record.model_dump())
        if pool is None:
            composer.sweep(job, overrides, None)
        else:
            from genexp.sweeps.launcher import PoolLauncher

            composer.sweep(job, overrides, PoolLauncher(pool, job))


def _worker_count(composer: Composer, preview: DictConfig, record: SweepRecord) -> int:
    """How many jobs run at once on this machine; 0 leaves them to the launcher in the config."""
    launcher = preview.hydra.runtime.choices["hydra/launcher"]
    if launcher not in ("basic", "joblib") and record.jobs:
        raise UserError(f"--jobs runs jobs on this machine, so it cannot go with hydra/launcher={launcher}.")
    count = record.jobs or (preview.hydra.launcher.n_jobs if launcher == "joblib" else 0)
    for key in map(key_of, composer.overrides if count else ()):
        if key.startswith("hydra.launcher.") and key != "hydra.launcher.n_jobs":
            no_effect(key, "genexp runs parallel jobs on workers of its own")
    if count < 0:
        from joblib import effective_n_jobs

        return effective_n_jobs(count)
    return count


def _jobs_in(path: Path) -> list[RunFolder]:
    return [job for folder in sorted(path.iterdir()) if (job := RunFolder(folder)).holds_run()]


def _rehearse(path: Path, changes: list[str], are_new: bool, trust: bool) -> None:
    """Refuse what a job would, before anything is stored or any job is touched."""
    jobs = _jobs_in(path)
    for job in [job for job in jobs if job.progress().step][:1]:
        Settings.of(changed(job.config(), changes))
    going_on = [job for job in jobs if not is_over(job, changes)]
    if are_new and jobs and not going_on and (path / "summary.csv").exists():
        raise UserError(
            "Every job has finished, so the change would have no effect. Add a higher trainer.max_steps."
        )
    # One that never trained may fail for reasons of its own. Without changes, one tells if the data is there.
    sound = [job for job in going_on if job.progress().step or job.progress().status != "failed"]
    if are_new or sound:
        from genexp.launch.reopen import job_in

        for job in sound if are_new else [job for job in sound if job.progress().step][:1]:
            job_in(job, changes, trust)
        for job in [job for job in jobs if job.progress().step][:1] if are_new and not sound else ():
            job_in(job, [f"trainer.max_steps={job.progress().step + 1}", *changes], trust)


@contextmanager
def _undone_if_refused(path: Path, is_new: bool) -> Iterator[None]:
    """If every job is refused before it trains, that is one mistake, and the folder is free again."""
    before = set(path.iterdir())
    try:
        yield
        failures = [job.progress() for job in _jobs_in(path) if job.provenance().fingerprint is None]
        if failures and len(failures) == len(_jobs_in(path)) and len({each.error for each in failures}) == 1:
            raise UserError(failures[0].error)
    except Exception:
        if all(job.provenance().fingerprint is None for job in _jobs_in(path)):
            for job in _jobs_in(path):
                if job.path not in before:
                    shutil.rmtree(job.path)
            for name in (SWEEP_FILE, "multirun.yaml", "optimization_results.yaml", LOCK_FILE):
                (path / name).unlink(missing_ok=True)
            with suppress(OSError):
                if is_new:
                    path.rmdir()
        raise


def _conclude(path: Path) -> Path:
    ranking = compare([path])
    save_ranking(ranking, path)
    print_rankings(ranking)
    print(f"Saved as {path / 'summary.csv'} and {path / 'summary.html'}")
    if unfinished := [run for run in ranking.runs if run.progress.status != "finished"]:
        raise UserError(f"{len(unfinished)} of {len(ranking.runs)} jobs did not finish; the table says why.")
    return path
