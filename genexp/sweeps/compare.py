"""Ranks runs by a validation score that they share. Needs no torch."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from genexp.errors import UserError, suggest
from genexp.runs.config_tree import PATH_KEYS, leaves
from genexp.runs.folder import PROVENANCE_FILE, RunFolder
from genexp.runs.modes import Mode, cost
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
    settings: dict[str, Any]  # the groups chosen, then the config's dotted keys; as they were for best.ckpt
    score: float | None = None  # at its best checkpoint

    @property
    def kept(self) -> dict[str, float]:
        """The scores of best.ckpt."""
        return self.progress.best.metrics if self.progress.best else {}

    @property
    def status(self) -> str:
        return "out of time" if self.progress.is_out_of_time else self.progress.status


@dataclass
class Group:
    """Runs that differ only in their seeds."""

    values: dict[str, Any]  # of the keys that varied
    runs: list[Run]
    scores: list[float] = field(default_factory=list)

    @property
    def mean(self) -> float | None:
        return fmean(self.scores) if self.scores else None

    @property
    def spread(self) -> float | None:
        return stdev(self.scores) if len(self.scores) > 1 else None

    @property
    def label(self) -> str:
        return (
            " ".join(f"{key}={value}" for key, value in self.values.items() if value is not None)
            or "all runs"
        )


@dataclass
class Ranking:
    score: str | None  # None when the runs cannot be ranked
    mode: Mode
    groups: list[Group]  # best first
    verdict: str

    @property
    def runs(self) -> list[Run]:
        return [run for group in self.groups for run in group.runs]

    def best_run(self, group: Group) -> Run:
        scored = [
            (cost(run.score, self.mode), n) for n, run in enumerate(group.runs) if run.score is not None
        ]
        return group.runs[min(scored)[1] if scored else 0]


def compare(paths: Iterable[Path], score: str | None = None) -> Ranking:
    folders = {folder.path.resolve(): folder for path in paths for folder in _folders_under(path)}
    runs = [_read(folder) for folder in folders.values()]
    groups = _grouped(runs)
    # A run that failed may have scored well before it did, but it is no candidate.
    scored = [run for run in runs if run.kept and run.status not in ("failed", "diverged")]
    score, obstacle = _shared_score(scored, score)
    if score is None:
        return Ranking(None, "min", groups, f"Not ranked: {obstacle}")
    mode = max(scored, key=lambda run: run.progress.score == score).progress.modes.get(score, "min")
    for run in scored:
        run.score = run.kept[score]
    for group in groups:
        # A seed that was run twice counts once, by the run that got further.
        furthest_last = sorted(group.runs, key=lambda run: run.progress.step)
        group.scores = list(
            {r.settings["seed"]: r.score for r in furthest_last if r.score is not None}.values()
        )
    groups.sort(key=lambda group: (not group.scores, cost(group.mean or 0, mode)))
    return Ranking(score, mode, groups, _verdict([group for group in groups if group.scores]))


def by_data(ranking: Ranking, score: str | None = None) -> list[Ranking]:
    """A ranking for each data set, since scores on different data do not compare."""
    paths = defaultdict(list)
    for run in ranking.runs:
        paths[run.provenance.fingerprint].append(run.folder.path)
    if len(paths.keys() - {None}) < 2:
        return [ranking]
    # Last, the runs that failed before they had read their data.
    return [
        compare(paths[each], score) for each in sorted(paths, key=lambda fingerprint: fingerprint is None)
    ]


def _folders_under(path: Path) -> list[RunFolder]:
    path = path.expanduser()
    if not path.is_dir():
        raise UserError(f"{path} is not a folder. Name runs, sweeps, or folders that hold them.")
    found = [RunFolder(record.parent) for record in sorted(path.rglob(PROVENANCE_FILE))]
    if found := [folder for folder in found if folder.holds_run()]:
        return found
    raise UserError(f"There is no run in {path}.")


def _read(folder: RunFolder) -> Run:
    progress, provenance = folder.progress(), folder.provenance()
    settings = provenance.choices | dict(leaves(folder.config()))
    for change in reversed(provenance.changes):
        is_after_best = progress.best is None or progress.best.step <= change.step
        for key, before in change.before.items():
            if not key.startswith(RETROACTIVE) and key not in (*NOT_A_SETTING, *PATH_KEYS):
                since = f"{before}, then {settings.get(key)} from step {change.step}"
                settings[key] = before if is_after_best else since
    return Run(folder, progress, provenance, settings)


def _grouped(runs: list[Run]) -> list[Group]:
    """Group by every setting, and label by the fewest that a reader needs."""
    keys = [
        key
        for key in dict.fromkeys(key for run in runs for key in run.settings)
        if key not in NOT_A_SETTING and not key.startswith("logger.")
    ]
    choices = {key for run in runs for key in run.provenance.choices}
    typed = {key for run in runs for key in run.provenance.overridden}
    shown: list[str] = []
    # What was typed comes first. Another key is shown only if it parts runs that would look alike.
    for tier in (typed, {"experiment"}, {"model", "data"}, choices, set(keys)):
        alike = list(_split(runs, shown))
        shown += [k for k in keys if k in tier and any(len(list(_split(part, [k]))) > 1 for part in alike)]
    return [Group({key: part[0].settings.get(key) for key in shown}, part) for part in _split(runs, shown)]


def _split(runs: list[Run], keys: list[str]) -> Iterator[list[Run]]:
    parts = defaultdict(list)
    for run in runs:
        parts[json.dumps([run.settings.get(key) for key in keys])].append(run)
    yield from parts.values()


def _shared_score(runs: list[Run], asked: str | None) -> tuple[str | None, str]:
    if not runs:
        return None, "no run has a validation score."
    if len({run.provenance.fingerprint for run in runs}) > 1:
        return None, "the runs were scored on different data."
    if len(list(_split(runs, list(YARDSTICK)))) > 1:
        return None, f"the runs differ in {' or '.join(YARDSTICK)}, so their scores do not compare."
    shared = [name for name in runs[0].kept if all(name in run.kept for run in runs)]
    if asked and asked not in shared:
        raise UserError(f"Not every run has the score '{asked}'. {suggest(asked, shared)}")
    own = [run.settings["evaluation.score"] for run in runs]
    candidates = [name for name in (asked, *own) if name in shared]
    hint = (
        f" Choose one that they share with --score: {', '.join(shared)}."
        if shared
        else " Train them with the same evaluation.score."
    )
    return next(
        iter(candidates), None
    ), f"the runs do not share their own scores ({', '.join(sorted(set(own)))}).{hint}"


def _verdict(groups: list[Group]) -> str:
    first, *others = groups
    if not others:
        return "Only one setting has a score."
    if first.spread is None or others[0].spread is None:
        verdict = f"{first.label} leads, but with one seed the lead may be luck. Add seed=0,1,2."
    elif is_within_spread(first.scores, others[0].scores):
        verdict = f"{first.label} leads {others[0].label}, but within the seeds' spread."
    else:
        verdict = f"{first.label} wins, by more than the seeds' spread."
    statuses = {run.status for group in groups for run in group.runs if run.score is not None}
    if statuses == {"out of time"}:
        return f"{verdict} Every run was ended by its time limit."
    return verdict + (
        "" if statuses == {"finished"} else " Not all runs have finished, so the order may change."
    )


def is_within_spread(first: list[float], second: list[float]) -> bool:
    """Whether two means are closer than the sum of their standard deviations."""
    return abs(fmean(first) - fmean(second)) <= stdev(first) + stdev(second)
