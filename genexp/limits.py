"""Refuses work that cannot fit this machine, before any of it is done."""

import shutil
from pathlib import Path

import psutil

from genexp.errors import UserError

BYTES_PER_PROCESS = 4e8  # for PyTorch and Lightning alone


def require_memory(size: float, what: str, cure: str) -> None:
    """`what` needs at least `size` bytes."""
    _require(size, psutil.virtual_memory().total, f"{what} would need", "of memory", cure)


def require_disk(size: float, path: Path, what: str, cure: str) -> None:
    """`what` would write at least `size` bytes under `path`, which need not exist yet."""
    existing = next(folder for folder in (path.absolute(), *path.absolute().parents) if folder.exists())
    _require(size, shutil.disk_usage(existing).free, f"{what} would fill", f"in {path}", cure)


def _require(size: float, present: float, verb: str, where: str, cure: str) -> None:
    if size > present:
        raise UserError(f"{verb} {size / 1e9:,.1f} GB {where}, and there are {present / 1e9:,.1f} GB. {cure}")
