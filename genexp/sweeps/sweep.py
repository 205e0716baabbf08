"""Starts, grows or continues a sweep: a grid or a search, on one of Hydra's launchers or on our workers."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from genexp.config.changes import changed
from genexp.config.compose import Composer
from genexp.config.overrides import key_of, quote
from genexp.config.stored_arguments import admit_arguments, untrusted
from genexp.console import log
from genexp.errors import UserError
from genexp.runs.folder import SWEEP_FILE, RunFolder, new_folder, refuse_if_taken
from genexp.runs.locks import LOCK_FILE, locked
from genexp.shell import quoted
from genexp.sweeps.compare import rank
from genexp.sweeps.growth import grown
from genexp.sweeps.job import SweepJob, is_over
from genexp.sweeps.pool import WorkerPool, stoppable
from genexp.sweeps.pruning import RUNGS, survivors
from genexp.sweeps.record import SweepRecord
from genexp.sweeps.runs import runs_under
from genexp.sweeps.search import RESULTS_FILE, search
from genexp.sweeps.space import Cell, Space
from genexp.sweeps.summary import save_summary
from genexp.sweeps.tables import print_rankings
from genexp.training.settings import Settings
from genexp.unused import no_effect


def start(composer: Composer, arguments: list[str]) -> Path:
    composer.check_hydra_keys()
    space = Space(composer)
    first = composer.preview(space.for_hydra + _first_cell(space))
    if first.trainer.get("fast_dev_run"):
        raise UserError("trainer.fast_dev_run keeps nothing to rank. Try one job without -m.")
    if composer.args.prune and (first.trainer.max_time or first.trainer.limit_val_batches == 0):
        raise UserError(
            "--prune compares validations at equal steps: it needs them, and no trainer.max_time."
        )
    out = first.out or (space.hydra.sweep.dir if space.hydra.sweep.dir != "." else None)
    is_new = out is None or not Path(str(out)).expanduser().exists()
    path = new_folder("sweep") if out is None else Path(str(out)).expanduser()
    record = SweepRecord(arguments=arguments, directory=str(Path.cwd()), jobs=composer.args.jobs, trials=[])
    if not (path / SWEEP_FILE).is_file():
        refuse_if_taken(path)
    with locked(path):
        if (path / SWEEP_FILE).is_file():
            record = grown(path.absolute(), space, record)
        with _undone_if_refused(path, is_new):
            Sweep(path.absolute(), space, record, trust=True).run(path)
    return _conclude(path)


def resume(path: Path, changes: list[str], trust: bool, jobs: int | None) -> Path:
    """Run the sweep's command again. Finished jobs are passed over, and partial ones continue."""
    with locked(path):
        record, home = SweepRecord.of(path), path.absolute()
        if not trust:
            trials = [override for trial in record.trials or () for override in trial]
            admit_arguments(record.arguments + record.changes + trials, "This sweep")
            os.environ["PYTHONSAFEPATH"] = "1"  # or workers would import from the folder that it names
        record.changes, record.jobs = record.changes + changes, jobs or record.jobs
        with record.composing() as composer:
            sweep = Sweep(home, Space(composer), record, trust)
            for key in set(map(key_of, changes)) & {*sweep.space.swept, "out"}:
                raise UserError(f"{key} tells this sweep's jobs apart, so it cannot change.")
            _rehearse(sweep, are_new=bool(changes))
            sweep.run(path)
    return _conclude(path)


class Sweep:
    def __init__(self, path: Path, space: Space, record: SweepRecord, trust: bool) -> None:
        self.path, self.space, self.record, self.prunes = path, space, record, space.composer.args.prune
        self.job = SweepJob(path, space.composer.loader, record, list(space.swept), trust)
        self.folder_of = self.job.folder_of

    def jobs(self) -> list[RunFolder]:
        return _jobs_in(self.path)

    def run(self, shown: Path) -> None:
        """`shown` is the sweep's folder as the user named it."""
        space, record, workers = self.space, self.record, self._worker_count()
        placed = [f"hydra.sweep.dir={quote(self.path)}", "hydra.sweep.subdir=.", "hydra.mode=MULTIRUN"]
        overrides = [each for each in space.for_hydra if key_of(each) != "hydra.sweep.dir"] + placed
        flag = " --trust" if untrusted(record.arguments + record.changes) else ""
        with ExitStack() as stack:
            launcher = None
            if workers > 1:
                from genexp.sweeps.launcher import PoolLauncher

                launcher = PoolLauncher(stack.enter_context(WorkerPool(workers)), self.job)
            elif workers:
                overrides = [
                    o for o in overrides if not key_of(o).replace("/", ".").startswith("hydra.launcher")
                ]
                overrides.append("hydra/launcher=basic")
            stack.enter_context(stoppable(f"genexp resume {quoted(shown)}{flag}"))
            record.write(self.path)
            launching = space.composer.launching(overrides + _first_cell(space), self.job, launcher)
            self._launch = stack.enter_context(launching)
            if space.is_search:
                is_local = workers or space.hydra.runtime.choices["hydra/launcher"] == "basic"
                search(self, space.hydra.sweeper.n_jobs or (max(1, workers) if is_local else 2))
            else:
                self._grid()

    def _grid(self) -> None:
        cells = self.space.cells
        for share in RUNGS if self.prunes else ():
            self.train(cells, share)
            kept = survivors([self.folder_of(cell) for cell in cells], share)
            cells = [cell for cell in cells if self.folder_of(cell) in kept]
        self.train(cells, None)

    def train(self, cells: list[Cell], share: float | None, among: str = "") -> None:
        """Bring these jobs to a share of their steps, or with None to their end."""
        by_folder = {self.folder_of(cell): cell for cell in cells}
        due = [
            c
            for job, c in by_folder.items()
            if not (job.holds_run() and is_over(job, self.record.changes, share))
        ]
        if due:
            if among:
                log.info(f"\nSearching: {among} of {self.space.hydra.sweeper.n_trials}")
            self.job.share, self.job.total = share, len(due)
            self._launch(due)

    def _worker_count(self) -> int:
        """How many jobs run at once on this machine; 0 leaves them to the launcher in the config."""
        hydra, jobs = self.space.hydra, self.record.jobs
        launcher = hydra.runtime.choices["hydra/launcher"]
        if launcher not in ("basic", "joblib") and jobs:
            raise UserError(
                f"--jobs runs jobs on this machine, so it cannot go with hydra/launcher={launcher}."
            )
        count = jobs or (hydra.launcher.n_jobs if launcher == "joblib" else 0)
        for key in map(key_of, self.space.for_hydra if count else ()):
            if key.startswith("hydra.launcher.") and key != "hydra.launcher.n_jobs":
                no_effect(key, "genexp runs parallel jobs on workers of its own")
        if count < 0:
            from joblib import effective_n_jobs

            count = effective_n_jobs(count)
        return min(count, hydra.sweeper.n_trials if self.space.is_search else len(self.space.cells))


def _first_cell(space: Space) -> Cell:
    if not space.is_search:
        return space.cells[0]
    discrete = (key for key, swept in space.swept.items() if swept.is_discrete_sweep())
    return [*space.fixed, *(space.choices(key)[0] for key in discrete)]


def _jobs_in(path: Path) -> list[RunFolder]:
    return [job for folder in sorted(path.iterdir()) if (job := RunFolder(folder)).holds_run()]


def _rehearse(sweep: Sweep, are_new: bool) -> None:
    """Refuse what a job would, before anything is stored or any job is touched."""
    jobs, changes = sweep.jobs(), sweep.record.changes
    trained = [job for job in jobs if job.progress().step]
    for job in trained[:1]:
        Settings.of(changed(job.config(), changes))
    going_on = [job for job in jobs if job.progress().status != "pruned" and not is_over(job, changes)]
    if are_new and jobs and not going_on and (sweep.path / "summary.csv").exists():
        raise UserError(
            "Every job has finished, so the change would have no effect. Add a higher trainer.max_steps."
        )
    # One that never trained may fail for reasons of its own. Without changes, one tells if the data is there.
    sound = [job for job in going_on if job in trained or (are_new and job.progress().status != "failed")]
    trials = [(job, changes) for job in (sound if are_new else sound[:1])]
    if are_new and not trials:  # the changes are for jobs that have not begun
        trials = [(job, [f"trainer.max_steps={job.progress().step + 1}", *changes]) for job in trained[:1]]
    for job, overrides in trials:
        from genexp.launch.reopen import job_in

        job_in(job, overrides, sweep.job.trust)


@contextmanager
def _undone_if_refused(path: Path, is_new: bool) -> Iterator[None]:
    """If every new job is refused for one reason, that is one mistake, and it leaves no trace."""
    before = _jobs_in(path)
    stored = SweepRecord.of(path) if (path / SWEEP_FILE).is_file() else None

    def added() -> list[RunFolder]:
        return [job for job in _jobs_in(path) if job not in before]

    try:
        yield
        errors = {None if job.provenance().fingerprint else job.progress().error for job in added()}
        if len(errors) == 1 and None not in errors:
            raise UserError(errors.pop())
    except Exception:
        if not any(job.provenance().fingerprint for job in added()):
            for job in added():
                shutil.rmtree(job.path)
            if stored:
                stored.write(path)
            for name in () if stored else (SWEEP_FILE, "multirun.yaml", RESULTS_FILE, LOCK_FILE):
                (path / name).unlink(missing_ok=True)
            with suppress(OSError):
                if is_new:
                    path.rmdir()
        raise


def _conclude(path: Path) -> Path:
    runs = runs_under([path])
    save_summary(rank(runs), path)
    print_rankings(runs)
    print(f"Saved as {path / 'summary.csv'} and {path / 'summary.html'}")
    if unfinished := [run for run in runs if run.progress.status not in ("finished", "pruned")]:
        raise UserError(f"{len(unfinished)} of {len(runs)} jobs did not finish; the table says why.")
    return path
