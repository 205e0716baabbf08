"""The validation score over training: each setting's mean, in a band of one standard deviation."""

import io
from collections import defaultdict

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from genexp.sweeps.compare import Group, Ranking

MOST_CURVES = 10


def curves(ranking: Ranking, format: str) -> bytes | None:
    """By step and by time, for the leading settings. None if the deciding score was not validated."""
    score, figure = str(ranking.score), Figure(figsize=(9, 4.2), dpi=100, layout="constrained")
    by_step, by_time = figure.subplots(1, 2, sharey=True)
    lines = {}
    for number, group in enumerate(ranking.groups[:MOST_CURVES]):
        if len(points := _points(group, score)):
            steps, seconds, mean, spread = points.T
            for axes, x in ((by_step, steps), (by_time, seconds)):
                (lines[group.label],) = axes.plot(x, mean, f"C{number}.-", linewidth=1.2)
                axes.fill_between(
                    x, mean - spread, mean + spread, color=f"C{number}", alpha=0.15, linewidth=0
                )
    if not lines:
        return None
    by_step.set_xlabel("step")
    by_step.locator_params("x", integer=True, nbins=6)
    by_time.set_xlabel("seconds of training")
    by_step.set_ylabel(f"{score} on validation", parse_math=False)
    columns = 2 if max(map(len, lines)) > 30 else 3
    legend = figure.legend(
        lines.values(),
        lines.keys(),
        loc="outside lower center",
        ncols=columns,
        fontsize="small",
        frameon=False,
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    file = io.BytesIO()
    with rc_context({"pdf.fonttype": 42}):  # publishers refuse Type 3 fonts
        figure.savefig(file, format=format)
    return file.getvalue()


def _points(group: Group, score: str) -> np.ndarray:
    """(steps, 4): step, mean seconds, and the score's mean and deviation, where every seed has one."""
    by_step = defaultdict(list)
    for run in group.counted:
        timing = run.folder.timing()
        for each in (each for each in run.progress.validations if score in each.metrics):
            by_step[each.step].append((timing.get(each.step, np.nan), each.metrics[score]))
    whole = {
        step: np.array(rows) for step, rows in sorted(by_step.items()) if len(rows) == len(group.counted)
    }
    return np.array(
        [(step, *rows.mean(0), rows[:, 1].std(ddof=len(rows) > 1)) for step, rows in whole.items()]
    )
