"""Pieces of self-contained HTML pages."""

import io
from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from genexp.runs.folder import RunFolder
from genexp.sweeps.compare import Run

MEDIA_TYPES = {".png": "image/png", ".gif": "image/gif", ".wav": "audio/wav"}
MOST_CURVES = 10
TEMPLATES = Path(__file__).parent / "templates"


def render(template: Path, **values: Any) -> str:
    """The template may extend those in `TEMPLATES`."""
    loader = FileSystemLoader([template.parent, TEMPLATES])
    return (
        Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
        .get_template(template.name)
        .render(values)
    )


def data_url(content: bytes, suffix: str) -> str:
    return f"data:{MEDIA_TYPES[suffix]};base64,{b64encode(content).decode()}"


def best_figures(folder: RunFolder, first: Sequence[str], most: int) -> dict[str, str]:
    """A run's figures at its best checkpoint as data URLs: those named in `first`, then any others."""
    files = folder.best_figures() | {
        name: path for name in first for path in folder.figure_files(name)[-1:] if name.startswith("real_")
    }
    names = [name for name in dict.fromkeys([*first, *files]) if name in files][:most]
    return {name: data_url(files[name].read_bytes(), files[name].suffix) for name in names}


def curves(runs_by_label: dict[str, list[Run]], score: str) -> str:
    """`score` against the step, a colour per label and a line per seed, as a data URL."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 4), dpi=100, layout="constrained")
    axes = figure.subplots()
    lines = {}
    for index, (label, runs) in enumerate(list(runs_by_label.items())[:MOST_CURVES]):
        for run in runs:
            if points := [(v.step, v.metrics[score]) for v in run.progress.validations if score in v.metrics]:
                (lines[label],) = axes.plot(*zip(*points, strict=True), f"C{index}.-", alpha=0.8, linewidth=1)
    axes.set_xlabel("step")
    axes.set_ylabel(f"{score} on validation", parse_math=False)
    legend = figure.legend(
        lines.values(), lines.keys(), loc="outside right upper", fontsize="small", frameon=False
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return data_url(picture.getvalue(), ".png")
