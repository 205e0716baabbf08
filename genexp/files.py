"""Writing files so that a kill or a full disk loses nothing."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import BinaryIO, TypeVar

from genexp import shell

SECONDS_OF_PATIENCE = 20

T = TypeVar("T")


def patiently(action: Callable[[], T]) -> T:
    """Windows refuses to replace a file that another program has open, or to open one that is being replaced.

    `evaluate`, `compare` and virus scanners all hold a run's files for a moment.
    """
    deadline = time.monotonic() + SECONDS_OF_PATIENCE
    while True:
        try:
            return action()
        except PermissionError as error:
            if not shell.IS_WINDOWS:
                raise
            if time.monotonic() > deadline:
                path = error.filename2 or error.filename
                raise PermissionError(
                    f"{path} is open in another program, or protected. Close it."
                ) from error
            time.sleep(0.05)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file that replaces `path` whole, or not at all. One process at a time may write a path."""
    # Beside the target: a rename is atomic only within one file system.
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        patiently(lambda: partial.replace(path))
    finally:
        partial.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes | memoryview) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(content)


def fresh_path(path: Path) -> Path:
    """`path`, or if that is taken, the first free one of `name_2.ext`, `name_3.ext` and so on."""
    candidates = (path if n == 1 else path.with_stem(f"{path.stem}_{n}") for n in count(1))
    return next(candidate for candidate in candidates if not candidate.exists())
