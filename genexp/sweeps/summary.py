"""A ranking as files: a CSV and a page for every sweep, and on request what a paper needs."""

import csv
import io
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from genexp.files import write_whole
from genexp.spreadsheets import as_text
from genexp.sweeps.compare import Ranking
from genexp.sweeps.tables import caption, cells, numbers, problems, seconds_of, to_json

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_PICTURES = 12
LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "±": r"$\pm$"}
LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"}
LATEX |= {each: f"\\{each}" for each in "&%$#_{}"} | {"\n": " ", "*": "{*}"}


def save_summary(ranking: Ranking, folder: Path) -> None:
    from genexp.sweeps.curves import curves
    from genexp.sweeps.pages import TEMPLATES, best_figures, data_url, render

    rows = [
        {"rank": row["rank"], **group.values, "score": ranking.score}
        | {name: row[name] for name in ("mean", "spread", "seeds", "best_checkpoint")}
        | {"problems": " | ".join(problems(group.runs)), "pruned_at": group.pruned_at}
        | _score_columns(ranking, group, skipped=(f"{ranking.score}_mean", f"{ranking.score}_spread"))
        for row, group in zip(to_json(ranking)["groups"], ranking.groups, strict=True)
    ]
    _write_csv(folder / "summary.csv", rows)
    heading, body = cells(ranking)
    chart = curves(ranking, "png")
    page = render(
        TEMPLATES / "ranking.html",
        verdict=ranking.verdict,
        heading=[*heading, "best checkpoint"],
        rows=[[*row, known["best_checkpoint"] or "-"] for row, known in zip(body, rows, strict=True)],
        caption=caption(ranking),
        problems=problems(ranking.runs),
        chart=chart and data_url(chart, ".png"),
        figures=[
            (f"{place}. {group.label}", *shown)
            for place, group in enumerate(ranking.groups[:MOST_PICTURES], 1)
            for shown in best_figures(ranking.best_run(group).folder, ["samples"], most=1).items()
        ],
    )
    write_whole(folder / "summary.html", page.encode())


def save_for_a_paper(ranking: Ranking, folder: Path) -> None:
    from genexp.sweeps.curves import curves

    heading, body = cells(ranking)
    write_whole(folder / "summary.md", _markdown(heading, body, caption(ranking)).encode())
    write_whole(folder / "summary.tex", _latex(heading, body, caption(ranking)).encode())
    each_run = [
        {"path": str(run.folder.path), **group.values, "seed": run.settings["seed"], "status": run.status}
        | {"steps": run.progress.step, "best_step": run.progress.best and run.progress.best.step}
        | {"seconds": max(run.folder.timing().values(), default=None), "split": ranking.split}
        | run.metrics
        for group in ranking.groups
        for run in group.runs
    ]
    _write_csv(folder / "runs.csv", each_run)
    if chart := curves(ranking, "pdf"):
        write_whole(folder / "curves.pdf", chart)


def to_frame(ranking: Ranking) -> "DataFrame":
    from pandas import DataFrame

    frame = DataFrame(
        {"rank": row["rank"], **group.values}
        | _score_columns(ranking, group)
        | {
            "seeds": row["seeds"],
            "steps": max(run.progress.step for run in group.runs),
            "seconds": seconds_of(group),
        }
        | {"best_checkpoint": row["best_checkpoint"], "problems": " | ".join(problems(group.runs))}
        for row, group in zip(to_json(ranking)["groups"], ranking.groups, strict=True)
    )
    frame.attrs["verdict"] = ranking.verdict
    return frame


def _score_columns(ranking: Ranking, group: Any, skipped: tuple[str, ...] = ()) -> dict[str, float | None]:
    found = {
        f"{name}_{part}": v for name in ranking.modes for part, v in numbers(ranking, group, name).items()
    }
    return {name: value for name, value in found.items() if name not in skipped}


def _write_csv(path: Path, rows: list[dict[str, Any]]) -> None:
    text, names = io.StringIO(), list(dict.fromkeys(name for row in rows for name in row))
    lines: list[list[Any]] = [names, *([row.get(name) for name in names] for row in rows)]
    csv.writer(text).writerows(map(as_text, line) for line in lines)
    write_whole(path, text.getvalue().encode("utf-8-sig"))  # without the mark, Excel garbles other alphabets


def _markdown(heading: list[str], body: list[list[str]], note: str) -> str:
    def line(row: list[str]) -> str:
        return (
            "| "
            + " | ".join(re.sub(r"([\\`*_\[\]<>|&$])", r"\\\1", " ".join(cell.split())) for cell in row)
            + " |\n"
        )

    return f"{line(heading)}{'|---' * len(heading)}|\n{''.join(map(line, body))}\n{note}\n"


def _latex(heading: list[str], body: list[list[str]], note: str) -> str:
    def line(row: list[str]) -> str:
        return " & ".join(cell.translate(str.maketrans(LATEX)) for cell in row) + " \\\\\n"

    arrows = [
        re.sub(r" \((lower|higher) is better\)", lambda m: "↓↑"[m[1] == "higher"], name) for name in heading
    ]
    top = line(arrows).replace("↓", r" $\downarrow$").replace("↑", r" $\uparrow$")
    rules = f"\\toprule\n{top}\\midrule\n{''.join(map(line, body))}\\bottomrule\n"
    comment = f"% Needs booktabs. {note.replace('±', '+-')}"
    return f"{comment}\n\\begin{{tabular}}{{{'l' * len(heading)}}}\n{rules}\\end{{tabular}}\n"
