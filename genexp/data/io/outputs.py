"""Keeps what genexp writes out of what it reads as data.

The list of a folder's output lies in the cache, so that the folder holds nothing but results. Only a folder
inside a run's own data holds the list itself, which then moves with that data.
"""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from pathlib import Path

from genexp.data.cache import cache_folder, key_of
from genexp.files import write_whole

MARKER = ".genexp-output.json"


def record_of(folder: str | Path, suffix: str) -> Path:
    """A place in the cache for something about an output folder."""
    return cache_folder() / "outputs" / f"{key_of(os.path.realpath(folder))}{suffix}"


def is_marked(folder: str, names: set[str]) -> bool:
    """`names` are the folder's entries."""
    return MARKER in names or record_of(folder, ".json").exists()


def mark_as_output(folder: Path, data: Sequence[Path] = ()) -> AbstractContextManager[object]:
    """Make `folder`, and note which of its files are genexp's. Write inside `with mark_as_output(folder):`.

    The user's own files there stay data. From the call on, every new file counts as output, so a kill
    leaves none unmarked. The block's end closes the list, so that what the user adds later is data again.
    `data` are the paths that the run was trained on.
    """
    folder.mkdir(parents=True, exist_ok=True)
    is_output = output_test(folder)
    own = {name for name in _names(folder) if not is_output(name)}
    is_in_data = any(folder.resolve().is_relative_to(each.resolve()) for each in data)
    marker = folder / MARKER if is_in_data else _marker_of(folder)
    _write(marker, {"all_but": sorted(own)})

    def close() -> None:
        with suppress(OSError):  # a full disk leaves the list open, which is safe
            sizes = {name: (folder / name).stat().st_size for name in _names(folder) if name not in own}
            _write(marker, {"sizes": sizes})

    stack = ExitStack()
    stack.callback(close)
    return stack


def output_test(folder: Path) -> Callable[[str], bool]:
    """Tells whether genexp wrote a file, by its path from `folder`."""
    try:
        marks = json.loads(_marker_of(folder).read_bytes())
    except (OSError, ValueError):
        return lambda name: False
    if "all_but" in marks:
        own = set(marks["all_but"])
        return lambda name: name not in own
    # With another size, it is a file of the user's that has taken the name.
    return lambda name: name in marks["sizes"] and (folder / name).stat().st_size == marks["sizes"][name]


def _names(folder: Path) -> Iterator[str]:
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        prefix = "".join(f"{part}/" for part in Path(parent).relative_to(folder).parts)
        yield from (prefix + name for name in files if not name.startswith("."))


def _marker_of(folder: Path) -> Path:
    return folder / MARKER if (folder / MARKER).exists() else record_of(folder, ".json")


def _write(marker: Path, marks: dict[str, object]) -> None:
    write_whole(marker, json.dumps(marks).encode())
