"""A run as a table sees it. Needs no torch."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from genexp.errors import UserError
from genexp.runs.config_tree import PATH_KEYS, leaves
from genexp.runs.folder import PROVENANCE_FILE, SWEEP_FILE, RunFolder
from genexp.runs.modes import Mode
from genexp.runs.records import Progress, Provenance

# They say where and how loudly a run trained, not what it learned.
NOT_A_SETTING = ("seed", "out", "trainer.enable_progress_bar", "trainer.log_every_n_steps", "logger")
# They decide what a score means.
YARDSTICK = ("evaluation.samples", "evaluation.importance_samples")
# A change of these on resume holds for the whole run, or for all the scores that it still has.
RETROACTIVE = ("trainer.max_", "evaluation.", "sampler.", "note")


@dataclass
class Run:
    folder: RunFolder
    progress: Progress
    provenance: Provenance
    status: str
    settings: dict[str, Any]  # the groups chosen, then the config's dotted keys; as they were for best.ckpt
    first_settings: dict[str, Any]  # the same, as they were at step 0
    max_steps: int
    metrics: dict[str, float]  # of best.ckpt
    modes: dict[str, Mode]
    yardstick: tuple[Any, ...]


def runs_under(paths: Iterable[Path]) -> list[Run]:
    folders = {folder.path.resolve(): folder for path in paths for folder in _folders_under(path)}
    return [read_run(folder) for folder in folders.values()]


def read_run(folder: RunFolder) -> Run:
    progress, provenance = folder.progress(), folder.provenance()
    last = provenance.choices | dict(leaves(folder.config()))
    settings, first = dict(last), dict(last)
    is_job = (folder.path.absolute().parent / SWEEP_FILE).is_file()
    for change in reversed(provenance.changes):
        first |= change.before
        is_after_best = progress.best is None or progress.best.step <= change.step
        for key, before in change.before.items():
            if is_job and key.startswith("trainer.max_"):  # a job that is continued stays in its row
                settings[key] = before
            elif not key.startswith(RETROACTIVE) and key not in (*NOT_A_SETTING, *PATH_KEYS):
                since = f"{before}, then {settings.get(key)} from step {change.step}"
                settings[key] = before if is_after_best else since
    return Run(
        folder,
        progress,
        provenance,
        "out of time" if progress.is_out_of_time else progress.status,
        settings,
        first,
        last["trainer.max_steps"],
        progress.best.metrics if progress.best else {},
        progress.modes,
        tuple(last.get(key) for key in YARDSTICK),
    )


def _folders_under(path: Path) -> list[RunFolder]:
    path = path.expanduser()
    if not path.is_dir():
        raise UserError(f"{path} is not a folder. Name runs, sweeps, or folders that hold them.")
    found = [RunFolder(record.parent) for record in sorted(path.rglob(PROVENANCE_FILE))]
    if found := [folder for folder in found if folder.holds_run()]:
        return found
    raise UserError(f"There is no run in {path}.")
