"""A command's output folder. Files appear whole, and running it again adds only what is missing."""

import json
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from filelock import FileLock, Timeout

from genexp.console import log
from genexp.data.cache import key_of
from genexp.data.io.outputs import mark_as_output, record_of
from genexp.errors import UserError
from genexp.runs.config_tree import Config


class Piece(NamedTuple):
    item: object  # what tells it from the command's other files
    name: str  # its path in the folder; if that is taken, it gets a number
    save: Callable[[BinaryIO], object]


class Output(ExitStack):
    """`work` is all that the command's results depend on. The folder is made at the first write.

    A journal in the cache holds a line for each file, which is written before the file is. `config` is that
    of the run.
    """

    def __init__(self, folder: Path, *work: object, config: Config | None = None) -> None:
        super().__init__()
        if folder.is_file():
            raise UserError(f"{folder} is a file. Name a folder with --out.")
        self.folder, self.work = folder, key_of(*work)
        self.data = [
            Path(str(path)) for path in map((config or {}).get("data", {}).get, ("path", "a", "b")) if path
        ]
        self.written = self.found = 0  # files of this run, and of an earlier one
        self.notes: dict[str, Any] = {}
        self._name_of: dict[str, str] = {}
        self._key_of: dict[str, str] = {}  # a deleted file's name may since have gone to another
        self._journal: BinaryIO | None = None

    def __enter__(self) -> "Output":
        if self.folder.is_dir() and record_of(self.folder, ".journal").exists():
            self._open()
        return self

    def path_of(self, item: object) -> Path | None:
        """Where `item` has been written, if it is still there."""
        key = key_of(self.work, item)
        if (name := self._name_of.get(key)) and self._key_of[name] == key and (self.folder / name).exists():
            return self.folder / name
        return None

    def has(self, item: object) -> bool:
        """Counts it as found."""
        self.found += (is_there := self.path_of(item) is not None)
        return is_there

    def write(self, pieces: Iterable[Piece], spread: Callable[..., Iterable[None]] = map) -> None:
        """Those that are not there yet. `spread` may be a thread pool's `map`."""
        pieces = list(pieces)
        self._open()
        planned: dict[str, Piece] = {}
        for piece in pieces:
            if not self.has(piece.item):
                planned[self._free(piece.name, planned)] = piece
        self._record({"key": key_of(self.work, piece.item), "name": name} for name, piece in planned.items())
        list(spread(self._save, planned, planned.values()))
        self.written += len(planned)

    def note(self, **notes: Any) -> None:
        """Leave something for later commands to read in `notes`."""
        self._open()
        self._record([{"notes": notes}])

    @property
    def remark(self) -> str:
        return f" ({self.found:,} from an earlier run of this command)" if self.found else ""

    def _free(self, name: str, planned: dict[str, Piece]) -> str:
        path = Path(name)
        names = (name if n == 1 else path.with_stem(f"{path.stem}_{n}").as_posix() for n in count(1))
        return next(each for each in names if each not in planned and not (self.folder / each).exists())

    def _save(self, name: str, piece: Piece) -> None:
        path = self.folder / name
        if "/" in name:
            path.parent.mkdir(parents=True, exist_ok=True)
        # Not `replacing`: a sync for each of many small files would take longer than drawing them.
        partial = path.with_name(f".{key_of(self.work, piece.item)}.partial")
        try:
            with partial.open("w+b") as file:
                piece.save(file)
            partial.replace(path)
        except BaseException:
            partial.unlink(missing_ok=True)
            raise

    def _open(self) -> None:
        if self._journal:
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        journal = record_of(self.folder, ".journal")
        journal.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(journal.with_suffix(".lock"))
        try:
            self.enter_context(lock.acquire(timeout=1))
        except Timeout:
            log.info(f"Waiting for another command that is writing into {self.folder}.")
            self.enter_context(lock.acquire())
        self.enter_context(mark_as_output(self.folder, self.data))
        is_empty = not any(self.folder.glob("[!.]*"))  # then what an earlier folder held does not count
        self._journal = self.enter_context(journal.open("w+b" if is_empty else "a+b"))
        self._journal.seek(0)
        for line in self._journal:
            with suppress(ValueError):  # a line that a kill cut short
                self._apply(json.loads(line))

    def _record(self, entries: Iterable[dict[str, Any]]) -> None:
        assert self._journal
        for entry in entries:
            self._apply(entry)
            self._journal.write(b"\n" + json.dumps(entry).encode())
        self._journal.flush()

    def _apply(self, entry: dict[str, Any]) -> None:
        if "notes" in entry:
            self.notes |= entry["notes"]
        else:
            self._name_of[entry["key"]], self._key_of[entry["name"]] = entry["name"], entry["key"]
