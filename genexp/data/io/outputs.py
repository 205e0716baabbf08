"""Keeps what genexp writes out of what it reads as data."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, suppress
from pathlib import Path

from genexp.files import replacing

MARKER = ".genexp-output.json"


def mark_as_output(folder: Path) -> AbstractContextManager[object]:
    """Make `folder`, and note which of its files are genexp's. Write inside `with mark_as_output(folder):`.

    The user's own files there stay data. From the call on, every new file counts as output, so a kill
    leaves none unmarked. The block's end closes the list, so that what the user adds later is data again.
    """
    folder.mkdir(parents=True, exist_ok=True)
    is_output = output_test(folder)
    own = {name for name in _names(folder) if not is_output(name)}
    _write(folder, {"all_but": sorted(own)})

    def close() -> None:
        with suppress(OSError):  # a full disk leaves the list open, which is safe
            sizes = {name: (folder / name).stat().st_size for name in _names(folder) if name not in own}
            _write(folder, {"sizes": sizes})

    stack = ExitStack()
    stack.callback(close)
    return stack


def output_test(folder: Path) -> Callable[[str], bool]:
    """Tells whether genexp wrote a file, by its path from `folder`."""
    try:
        marks = json.loads((folder / MARKER).read_bytes())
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


def _write(folder: Path, marks: dict[str, object]) -> None:
    # Two commands may write into one folder at once, and each needs a partial file of its own.
    with replacing(draft := folder / f"{MARKER}.{os.getpid()}") as file:
        file.write(json.dumps(marks).encode())
    draft.replace(folder / MARKER)
