"""A claim's own subject, plotted: values over the steps, scores by seed, or a diagram of its formula."""

import io
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.colors import TABLEAU_COLORS
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from genexp.lectures.claim import Chart, Claim
from genexp.lectures.runner import Plan
from genexp.lectures.verdict import Result
from genexp.runs.folder import RunFolder

LINE_STYLES = ("-", "--", ":", "-.")
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "axes.formatter.useoffset": False,
    "svg.hashsalt": "genexp",
}


def colours_of(claim: Claim) -> dict[str, str]:
    colours = [str(colour) for colour in TABLEAU_COLORS.values()]
    return {arm: colours[place % len(colours)] for place, arm in enumerate(claim.arms)}


def draw(chart: Chart, plan: Plan, result: Result) -> Figure | None:
    """None if no run has the chart's values."""
    with rc_context(STYLE):
        # Narrow, so that its words can be read on a phone.
        figure = Figure(figsize=(4.2, 3.1), layout="constrained")
        axes = figure.subplots()
        if chart.diagram:
            DIAGRAMS[chart.diagram](axes)
            axes.legend()
        elif chart.by == "seed":
            _by_seed(axes, chart, result)
        else:
            _by_step(axes, chart, plan, result.claim)
        axes.grid(alpha=0.25)
    return figure if axes.lines else None


def as_svg(figure: Figure) -> bytes:
    file = io.BytesIO()
    with rc_context(STYLE):
        figure.savefig(file, format="svg", metadata={"Date": None})
    return file.getvalue()


def history(folder: RunFolder, name: str) -> dict[int, float]:
    """A validation score, or else a value that TensorBoard has, by step."""
    validated = {v.step: v.metrics[name] for v in folder.progress().validations if name in v.metrics}
    if validated:
        return validated
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    events = EventAccumulator(str(folder.path), size_guidance={"scalars": 0}).Reload()
    return {e.step: e.value for e in events.Scalars(name)} if name in events.Tags()["scalars"] else {}


def _by_step(axes: Axes, chart: Chart, plan: Plan, claim: Claim) -> None:
    """An arm that follows another starts where that one's weights were taken."""
    colours, keys = colours_of(claim), {}
    seeds = plan.seeds if len(chart.of) == 1 else plan.seeds[:1]  # or one seed's gap hides among the others'
    for arm, settings in claim.arms.items():
        for seed in seeds if chart.shows(arm) else ():
            before = plan.folder(claim, settings.after, seed) if settings.after else None
            start = _step_kept(before) if before else 0
            for place, name in enumerate(chart.of):
                points = {start + step: v for step, v in history(plan.folder(claim, arm, seed), name).items()}
                if points and before and start in (earlier := history(before, name)):
                    points = {start: earlier[start]} | points
                if points:
                    style, marker = LINE_STYLES[place % len(LINE_STYLES)], "." * (len(points) < 15)
                    steps, values = list(points), list(points.values())
                    axes.plot(steps, values, ls=style, marker=marker, c=colours[arm], lw=1.1, ms=4)
                    keys[_literal(settings.label)] = Line2D([], [], color=colours[arm], lw=3)
    if len(chart.of) > 1:
        for place, label in enumerate(chart.of.values()):
            keys[_literal(label)] = Line2D(
                [], [], c="black", lw=1.1, ls=LINE_STYLES[place % len(LINE_STYLES)]
            )
    axes.set(xlabel="step", ylabel=_axis_label(chart), yscale="log" if chart.logarithmic else "linear")
    columns = 2 if max(map(len, keys), default=0) <= 26 else 1
    axes.figure.legend(keys.values(), keys.keys(), loc="outside upper center", ncols=columns)


def _step_kept(folder: RunFolder) -> int:
    progress = folder.progress()
    return progress.best.step if progress.best else progress.step


def _by_seed(axes: Axes, chart: Chart, result: Result) -> None:
    """A row for each arm and score, with a dot for each seed."""
    claim, labels = result.claim, list[str]()
    for arm, colour in colours_of(claim).items():
        for name, label in chart.of.items():
            if chart.shows(arm) and (values := result.values(arm, name)):
                heights = len(labels) + 0.3 * ((np.arange(len(values)) + 0.5) / len(values) - 0.5)
                axes.plot(values, heights, "o", color=colour, clip_on=False)
                labels.append(label if len(chart.of) > 1 else claim.arms[arm].label)
    tests = [test for test in claim.tests if test.score in chart.of and labels]
    for enough in {test.enough for test in tests if test.enough is not None}:
        axes.axvline(enough, color="black", ls="--", lw=1)
    axes.set_yticks(range(len(labels)), [_literal(fill(label, 18)) for label in labels])
    axes.set(xlabel=_axis_label(chart), ylim=(len(labels) - 0.5, -0.5) if labels else None)
    if chart.logarithmic:
        axes.set_xscale("log")
    elif axes.dataLim.x0 >= 0:
        axes.set_xlim(left=0)
    axes.figure.set_figheight(0.9 + 0.42 * len(labels))  # type: ignore[union-attr]


def _axis_label(chart: Chart) -> str:
    return _literal(chart.axis or next(iter(chart.of.values())))


def _literal(label: str) -> str:
    return label.replace("$", r"\$")  # or Matplotlib reads it as a formula


def _generator_losses(axes: Axes) -> None:
    score = np.linspace(-6, 6, 200)
    axes.plot(score, np.logaddexp(0, -score), "C1", label="non-saturating: \N{MINUS SIGN}log D")
    axes.plot(score, -np.logaddexp(0, score), "C2", label="minimax: log(1 \N{MINUS SIGN} D)")
    axes.axvspan(-6, -3, color="black", alpha=0.07, lw=0, label="D is sure that it is fake")
    axes.set(xlabel="D's score s of a generated picture", ylabel="G's loss", xlim=(-6, 6))


def _kl_penalty(axes: Axes) -> None:
    log_variance = np.linspace(-4, 1.8, 200)
    axes.plot(log_variance, np.exp(log_variance), "C7--", label="exp(s)")
    axes.plot(log_variance, 1 + log_variance, "C7:", label="1 + s")
    axes.plot(log_variance, np.exp(log_variance) - (1 + log_variance), "C0", label="their difference")
    axes.set(xlabel="the log-variance s", ylabel="penalty")


DIAGRAMS = {"generator_losses": _generator_losses, "kl_penalty": _kl_penalty}
