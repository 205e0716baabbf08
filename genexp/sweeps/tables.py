"""A ranking as a table, as JSON, as CSV and as one self-contained page."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from genexp.files import write_whole
from genexp.runs.modes import describe
from genexp.spreadsheets import as_text
from genexp.sweeps.compare import RETROACTIVE, Group, Ranking, Run, by_data


def to_json(ranking: Ranking) -> dict[str, Any]:
    def of_run(run: Run) -> dict[str, Any]:
        told = {"path": str(run.folder.path), "seed": run.settings["seed"], "status": run.status}
        return told | {"step": run.progress.step, "score": run.score, "error": run.progress.error}

    def of_group(rank: int, group: Group) -> dict[str, Any]:
        best = ranking.best_run(group).folder.best
        return {
            "rank": rank if group.scores else None,
            "values": group.values,
            "mean": group.mean,
            "spread": group.spread,
            "seeds": len(group.scores),
            "best_checkpoint": str(best) if best.exists() else None,
            "runs": [of_run(run) for run in group.runs],
        }

    return {
        "score": ranking.score,
        "goal": ranking.mode,
        "verdict": ranking.verdict,
        "groups": [of_group(rank, group) for rank, group in enumerate(ranking.groups, 1)],
    }


def problems(runs: list[Run]) -> list[str]:
    return [f"{run.folder.path.name}: {problem}" for run in runs for problem in _problems(run)]


def _problems(run: Run) -> Iterator[str]:
    progress = run.progress
    if progress.error:
        yield f"{run.status}. {progress.error}"
    elif run.status != "finished":
        yield f"{run.status} at step {progress.step} of {run.settings['trainer.max_steps']}."
    for change in run.provenance.changes:
        keys = [key for key in change.before if not key.startswith(RETROACTIVE)]
        if keys and progress.best and progress.best.step <= change.step:
            yield f"{', '.join(keys)} changed at step {change.step}, but its best score is from before that."


def heading(ranking: Ranking) -> str:
    return f"{ranking.score} ({describe(ranking.mode)} is better)" if ranking.score else "score"


def figure(mean: float | None, spread: float | None) -> str:
    return "-" if mean is None else f"{mean:.4g}" if spread is None else f"{mean:.4g} ± {spread:.2g}"


def print_rankings(ranking: Ranking, score: str | None = None) -> None:
    rankings = by_data(ranking, score)
    if rankings[1:]:
        print("These runs were scored on different data. Each data set has its own table.")
    for each in rankings:
        _print_ranking(each)


def _print_ranking(ranking: Ranking) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    groups = to_json(ranking)["groups"]
    names = ["rank", *ranking.groups[0].values, heading(ranking), "seeds"]
    table = Table(*(Column(name, overflow="fold") for name in names), box=None)
    for group in groups:
        values = ("-" if value is None else str(value) for value in group["values"].values())
        runs = len(group["runs"])
        seeds = f"{group['seeds']} of {runs}" if ranking.score else str(runs)
        unfinished = sorted(
            {run["status"] for run in group["runs"] if run["score"] is not None} - {"finished"}
        )
        shown = ", ".join([figure(group["mean"], group["spread"]), *unfinished])
        table.add_row(str(group["rank"] or "-"), *values, shown, seeds)
    Console(markup=False, emoji=False, highlight=False).print("", table)
    print(*problems(ranking.runs), ranking.verdict, sep="\n")
    if ranking.score:
        print(f"Best checkpoint: {groups[0]['best_checkpoint']}")


def save_ranking(ranking: Ranking, folder: Path) -> None:
    from genexp.sweeps.pages import TEMPLATES, best_figures, curves, render

    rows = list(zip(to_json(ranking)["groups"], ranking.groups, strict=True))
    text = io.StringIO()
    writer = csv.writer(text)
    columns = ["mean", "spread", "seeds", "best_checkpoint"]
    writer.writerow(map(as_text, ["rank", *ranking.groups[0].values, "score", *columns, "problems"]))
    for row, group in rows:
        cells = [row["rank"], *group.values.values(), ranking.score, *(row[name] for name in columns)]
        writer.writerow(map(as_text, [*cells, " | ".join(problems(group.runs))]))
    page = render(
        TEMPLATES / "ranking.html",
        ranking=ranking,
        heading=heading(ranking),
        problems=problems(ranking.runs),
        chart=curves({g.label: g.runs for g in ranking.groups}, ranking.score) if ranking.score else None,
        rows=[
            row
            | {
                "label": group.label,
                "figure": figure(group.mean, group.spread),
                "media": best_figures(ranking.best_run(group).folder, ["samples"], most=1),
            }
            for row, group in rows
        ],
    )
    # With a byte-order mark, without which Excel garbles other alphabets.
    for name, content in (
        ("summary.csv", text.getvalue().encode("utf-8-sig")),
        ("summary.html", page.encode()),
    ):
        write_whole(folder / name, content)
