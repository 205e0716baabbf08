"""Ranks runs by a score that they share. Needs no torch."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from statistics import fmean, stdev
from typing import Any

import yaml

from genexp.errors import UserError, suggest
from genexp.runs.modes import Mode, cost
from genexp.sweeps.intervals import CONFIDENCE, Difference, difference
from genexp.sweeps.runs import NOT_A_SETTING, YARDSTICK, Run

NO_CANDIDATE = ("failed", "diverged")  # such a run may have scored well before it did


@dataclass
class Group:
    """Runs that differ only in their seeds."""

    values: dict[str, Any]  # of the keys that varied
    runs: list[Run]
    scores: list[float] = field(default_factory=list)  # the deciding one's

    @property
    def counted(self) -> list[Run]:
        """A seed that was run twice counts once, by the run that got further."""
        sound = [run for run in self.runs if run.metrics and run.status not in NO_CANDIDATE]
        return list(
            {run.settings["seed"]: run for run in sorted(sound, key=lambda r: r.progress.step)}.values()
        )

    def values_of(self, score: str) -> list[float]:
        return [run.metrics[score] for run in self.counted]

    @property
    def pruned_at(self) -> int | None:
        return min((run.progress.step for run in self.runs if run.status == "pruned"), default=None)

    @property
    def label(self) -> str:
        return (
            " ".join(f"{key}={value}" for key, value in self.values.items() if value is not None)
            or "all runs"
        )


@dataclass
class Ranking:
    modes: dict[str, Mode]  # of the scores shown, the deciding one first; none when the runs cannot be ranked
    groups: list[Group]  # best first
    verdict: str
    split: str = "val"
    baseline: Group | None = None

    @property
    def score(self) -> str | None:
        return next(iter(self.modes), None)

    @property
    def runs(self) -> list[Run]:
        return [run for group in self.groups for run in group.runs]

    def best_run(self, group: Group) -> Run:
        if not (score := self.score) or not group.scores:
            return group.runs[0]
        return min(group.counted, key=lambda run: cost(run.metrics[score], self.modes[score]))

    def against_baseline(self, group: Group, score: str) -> Difference | None:
        if self.baseline is None or self.baseline is group or not group.scores:
            return None
        return difference(group.values_of(score), self.baseline.values_of(score))


def mean_and_spread(values: list[float]) -> tuple[float | None, float | None]:
    return fmean(values) if values else None, stdev(values) if values[1:] else None


def rank(
    runs: list[Run], scores: Sequence[str] = (), baseline: Sequence[str] = (), split: str = "val"
) -> Ranking:
    """By the first of `scores`, or by the runs' own. `baseline` is KEY=VALUE pairs that name one row."""
    groups = _grouped(runs)
    scored = [run for group in groups for run in group.counted]
    names, obstacle = _shared_scores(scored, scores)
    if not names:
        return Ranking({}, groups, f"Not ranked: {obstacle}", split)
    modes = {
        name: max(scored, key=lambda run: run.progress.score == name).modes.get(name, "min") for name in names
    }
    for group in groups:
        group.scores = group.values_of(names[0])

    def place(group: Group) -> tuple[float, ...]:
        mean = cost(fmean(group.scores or [0]), modes[names[0]])
        return not group.scores, group.pruned_at is not None, -(group.pruned_at or 0), mean

    groups.sort(key=place)
    ranked = [group for group in groups if group.scores]
    return Ranking(modes, groups, _verdict(ranked), split, _named(ranked, baseline) if baseline else None)


def by_data(runs: list[Run]) -> list[list[Run]]:
    """Scores on different data do not compare. Runs that failed before reading theirs then come last."""
    parts = defaultdict(list)
    for run in runs:
        parts[run.provenance.fingerprint].append(run)
    if len(parts.keys() - {None}) < 2:
        return [runs]
    return [parts[each] for each in sorted(parts, key=lambda fingerprint: fingerprint is None)]


def _grouped(runs: list[Run]) -> list[Group]:
    """Group by every setting, and label by the fewest that a reader needs."""
    keys = [
        key
        for key in dict.fromkeys(key for run in runs for key in run.settings)
        if key not in NOT_A_SETTING and not key.startswith("logger.")
    ]
    keys = [key for key in keys if len(list(_split(runs, [key]))) > 1]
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


def _shared_scores(runs: list[Run], asked: Sequence[str]) -> tuple[list[str], str]:
    if not runs:
        return [], "no run has a score."
    if len({run.provenance.fingerprint for run in runs}) > 1:
        return [], "the runs were scored on different data."
    if len({run.yardstick for run in runs}) > 1:
        return [], (
            f"the runs differ in {' or '.join(YARDSTICK)}, so their scores do not compare. "
            "Set those and evaluation.score alike for all."
        )
    shared = [name for name in runs[0].metrics if all(name in run.metrics for run in runs)]
    for name in (name for name in asked if name not in shared):
        raise UserError(f"Not every run has the score '{name}'. {suggest(name, shared)}")
    own = [run.settings["evaluation.score"] for run in runs]
    hint = (
        f" Choose one that they share with --score: {', '.join(shared)}."
        if shared
        else " Train them with the same evaluation.score."
    )
    obstacle = f"the runs do not share their own scores ({', '.join(sorted(set(own)))}).{hint}"
    return list(asked) or [name for name in own if name in shared][:1], obstacle


def _named(groups: list[Group], pairs: Sequence[str]) -> Group:
    def has(group: Group, pair: str) -> bool:
        key, _, text = pair.partition("=")
        value = group.runs[0].settings.get(key)
        with suppress(ValueError, TypeError, yaml.YAMLError):
            return text == str(value) or yaml.safe_load(text) == value or float(text) == value
        return False

    found = [group for group in groups if all(has(group, pair) for pair in pairs)]
    if len(found) != 1:
        rows = "; ".join(group.label for group in (found or groups)[:8])
        raise UserError(
            f"--baseline {' '.join(pairs)} must name one row, and names {len(found)}. Rows: {rows}"
        )
    return found[0]


def _verdict(groups: list[Group]) -> str:
    first, *others = groups
    if not others:
        return "Only one setting has a score."
    lead = difference(first.scores, others[0].scores)
    interval = f"with its {CONFIDENCE:.0%} interval, the difference is {lead}"
    if lead.low is None:
        verdict = f"{first.label} leads, but with one seed the lead may be luck. Add seed=0,1,2."
    elif lead.is_clear:
        verdict = f"{first.label} wins over {others[0].label}: {interval}."
    else:
        verdict = f"{first.label} leads {others[0].label}, but within the seeds' spread: {interval}."
    statuses = {run.status for group in groups for run in group.counted} - {"pruned"}
    if statuses == {"out of time"}:
        return f"{verdict} Every run was ended by its time limit."
    return verdict + (
        "" if statuses <= {"finished"} else " Not all runs have finished, so the order may change."
    )
