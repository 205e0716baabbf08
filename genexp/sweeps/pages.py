"""Pieces of self-contained HTML pages."""

from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from genexp.runs.folder import RunFolder

MEDIA_TYPES = {".png": "image/png", ".gif": "image/gif", ".svg": "image/svg+xml", ".wav": "audio/wav"}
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
