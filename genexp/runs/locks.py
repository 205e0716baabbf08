"""Keeps two processes from training in one folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from genexp.errors import UserError

LOCK_FILE = ".lock"


@contextmanager
def locked(path: Path, wait: bool = False) -> Iterator[None]:
    """The system lifts the lock when its holder dies."""
    from filelock import FileLock, Timeout

    path.mkdir(parents=True, exist_ok=True)
    try:
        # A moment's grace for a process that has just been killed.
        held = FileLock(path / LOCK_FILE).acquire(timeout=-1 if wait else 1)
    except Timeout:
        raise UserError(f"Another process is training in {path}. Stop it, or wait for it.") from None
    with held:
        yield
