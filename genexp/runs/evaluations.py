"""The results of `evaluate`, kept with the run."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from genexp.data.cache import key_of
from genexp.runs.folder import RunFolder
from genexp.runs.record_files import read_record, write_record


def store_evaluation(folder: RunFolder, overrides: Sequence[str], seed: int, result: dict[str, Any]) -> None:
    """In a file of its own, so that evaluations may run side by side. A read-only folder gets none."""
    path = _path(folder, overrides, result["split"], seed)
    with suppress(OSError):
        path.parent.mkdir(exist_ok=True)
        write_record(path, result | {"overrides": list(overrides), "seed": seed})


def stored_evaluation(
    folder: RunFolder, overrides: Sequence[str], split: str, seed: int
) -> dict[str, Any] | None:
    """If there is one of today's best checkpoint."""
    path = _path(folder, overrides, split, seed)
    return read_record(path) if path.exists() else None


def _path(folder: RunFolder, overrides: Sequence[str], split: str, seed: int) -> Path:
    best = folder.best.stat()
    return (
        folder.path
        / "evaluations"
        / f"{split}-{key_of(sorted(overrides), seed, best.st_size, best.st_mtime_ns)}.json"
    )
