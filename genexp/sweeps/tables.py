"""A ranking as rows: of text for people, and of numbers for programs."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

from genexp.runs.modes import describe
from genexp.sweeps.compare import Group, Ranking, by_data, mean_and_spread, rank
from genexp.sweeps.runs import RETROACTIVE, Run

SPLITS = {"val": "validation", "test": "test", "train": "training"}


def to_json(ranking: Ranking) -> dict[str, Any]:
    def of_run(run: Run, group: Group) -> dict[str, Any]:
        told = {"path": str(run.folder.path), "seed": run.settings["seed"], "status": run.status}
        is_scored = group.scores and run.status not in ("failed", "diverged")
        score = run.metrics.get(str(ranking.score)) if is_scored else None
        return told | {"step": run.progress.step, "score": score, "error": run.progress.error}

    def of_group(place: int, group: Group) -> dict[str, Any]:
        best, (mean, spread) = ranking.best_run(group).folder.best, mean_and_spread(group.scores)
        return {
            "rank": place if group.scores else None,
            "values": group.values,
            "mean": mean,
            "spread": spread,
            "seeds": len(group.scores),
            "scores": {name: numbers(ranking, group, name) for name in ranking.modes},
            "best_checkpoint": str(best) if best.exists() else None,
            "runs": [of_run(run, group) for run in group.runs],
        }

    return {
        "score": ranking.score,
        "goal": ranking.modes.get(str(ranking.score), "min"),
        "split": ranking.split,
        "verdict": ranking.verdict,
        "groups": [of_group(place, group) for place, group in enumerate(ranking.groups, 1)],
    }


def numbers(ranking: Ranking, group: Group, score: str) -> dict[str, float | None]:
    found = dict(zip(("mean", "spread"), mean_and_spread(group.values_of(score)), strict=True))
    if ranking.baseline:
        against = ranking.against_baseline(group, score) or (None,) * 3
        found |= zip(("difference", "low", "high"), against, strict=True)
    return found


def seconds_of(group: Group) -> float | None:
    """That one of its runs trained for, on average."""
    known = [max(timing.values()) for run in group.runs if (timing := run.folder.timing())]
    return fmean(known) if known else None


def cells(ranking: Ranking) -> tuple[list[str], list[list[str]]]:
    """The heading and the rows of the table that people read."""
    heading = ["rank", *ranking.groups[0].values]
    for name, mode in ranking.modes.items():
        heading += [
            f"{name} ({describe(mode)} is better)",
            *(["against the baseline"] * bool(ranking.baseline)),
        ]
    rows = []
    for place, group in enumerate(ranking.groups, 1):
        row = [
            str(place) if group.scores else "-",
            *("-" if v is None else str(v) for v in group.values.values()),
        ]
        for name in ranking.modes:
            row.append(figure(*mean_and_spread(group.values_of(name))))
            if ranking.baseline:
                row.append(
                    "baseline"
                    if group is ranking.baseline
                    else str(ranking.against_baseline(group, name) or "-")
                )
        steps = sorted({run.progress.step for run in group.counted or group.runs})
        ending = sorted({run.status for run in group.counted} - {"finished"})
        row.append(f"{len(group.scores)} of {len(group.runs)}" if ranking.score else str(len(group.runs)))
        row.append(", ".join([" to ".join(map(str, dict.fromkeys([steps[0], steps[-1]]))), *ending]))
        rows.append([*row, "-" if (seconds := seconds_of(group)) is None else f"{seconds:,.1f}"])
    return [*heading, "seeds", "steps", "seconds a run"], rows


def caption(ranking: Ranking) -> str:
    text = f"Scores of each run's best checkpoint on the {SPLITS[ranking.split]} split: "
    text += "mean ± standard deviation over seeds."
    return text + " Brackets hold Welch's 95% confidence interval for the difference." * bool(
        ranking.baseline
    )


def figure(mean: float | None, spread: float | None) -> str:
    return "-" if mean is None else f"{mean:.4g}" if spread is None else f"{mean:.4g} ± {spread:.2g}"


def problems(runs: list[Run]) -> list[str]:
    return list(dict.fromkeys(f"{run.folder.path.name}: {line}" for run in runs for line in _problems(run)))


def _problems(run: Run) -> Iterator[str]:
    progress = run.progress
    if progress.error:
        yield f"{run.status}. {progress.error}"
    elif run.status not in ("finished", "pruned"):
        yield f"{run.status} at step {progress.step} of {run.max_steps}."
    for change in run.provenance.changes:
        keys = [key for key in change.before if not key.startswith(RETROACTIVE)]
        if keys and progress.best and progress.best.step <= change.step:
            yield f"{', '.join(keys)} changed at step {change.step}, but its best score is from before that."


def print_rankings(
    runs: list[Run], scores: Sequence[str] = (), baseline: Sequence[str] = (), split: str = "val"
) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    rankings = [rank(part, scores, baseline, split) for part in by_data(runs)]
    if rankings[1:]:
        print("These runs were scored on different data. Each data set has its own table.")
    for ranking in rankings:
        heading, rows = cells(ranking)
        table = Table(*(Column(name, overflow="fold") for name in heading), box=None)
        for row in rows:
            table.add_row(*row)
        console = Console(markup=False, emoji=False, highlight=False)
        console.width = console.width if console.is_terminal else 1000  # a file or a pipe has no edge
        console.print("", table)
        print(
            *[caption(ranking)] * (split != "val" or bool(baseline)),
            *problems(ranking.runs),
            ranking.verdict,
            sep="\n",
        )
        if ranking.score:
            print(f"Best checkpoint: {ranking.best_run(ranking.groups[0]).folder.best}")
