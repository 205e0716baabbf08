"""Results that are computed once and kept on disk, safe from kills and from other jobs."""

import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout
from numpy.lib import format as npy
from platformdirs import user_cache_path

from genexp.console import log
from genexp.errors import UserError

FORMAT = 2  # raise it when the same files would decode to other arrays
HEADER_BYTES = 128  # NumPy pads the header of a .npy file, so that the number of rows can grow

Arrays = dict[str, np.ndarray]


def cache_folder() -> Path:
    """$GENEXP_CACHE, or else the user's cache folder. It may not exist yet."""
    return Path(os.environ.get("GENEXP_CACHE") or user_cache_path("genexp")).expanduser()


def key_of(*parts: object) -> str:
    """A short hash of arrays and plain values."""
    state = blake2b(digest_size=12)
    for part in parts:
        state.update(
            np.ascontiguousarray(part).data if isinstance(part, np.ndarray) else ascii(part).encode()
        )
    return state.hexdigest()


def digest(content: bytes | np.ndarray) -> int:
    data = content if isinstance(content, bytes) else content.tobytes()
    return int.from_bytes(blake2b(data, digest_size=8).digest())


def digests_of(rows: np.ndarray) -> np.ndarray:
    return np.fromiter(map(digest, np.asarray(rows)), np.uint64, len(rows))


def stamp_of(file: Path | os.DirEntry[str]) -> tuple[int, ...]:
    """Changes whenever the file does; except on Windows, even when a copy keeps the old size and date."""
    status = file.stat()
    return status.st_size, status.st_mtime_ns % 2**63, status.st_ctime_ns % 2**63  # any date fits int64


@contextmanager
def locked(path: Path) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path)
    try:
        lock.acquire(timeout=5)
    except Timeout:
        log.info("Waiting for another job that is preparing the same data.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def cached_files(name: str, key: object, version: object, build: Callable[[Path, Arrays], None]) -> Arrays:
    """Memory-map the .npy files that `build(folder, outdated)` writes, calling it only if they are missing.

    A key keeps one version. `build` may copy from the outdated one, which is then deleted.
    """
    slot = cache_folder() / "decoded" / f"{name}-{key_of(FORMAT, key)}"
    entry, partial = slot / key_of(version), slot / "partial"
    try:
        with locked(slot / "lock"):
            if not (arrays := _open(entry)):
                outdated = [path for path in slot.iterdir() if path.is_dir() and path != partial]
                outdated.sort(key=lambda path: path.stat().st_mtime, reverse=True)
                shutil.rmtree(partial, ignore_errors=True)
                partial.mkdir()
                try:
                    build(partial, _open(outdated[0]) if outdated else {})
                    _seal(partial)
                    for path in outdated:
                        _discard(path)
                    partial.rename(entry)
                finally:
                    shutil.rmtree(partial, ignore_errors=True)
                arrays = _open(entry)
            return arrays
    except OSError as error:
        raise UserError(
            f"Cannot keep decoded data in {cache_folder()}: {error}. "
            "Set GENEXP_CACHE to a folder that you can write to and that has room."
        ) from error


def cached(name: str, key: object, compute: Callable[[], Arrays], version: object = None) -> Arrays:
    """`cached_files`, for arrays that fit in memory."""
    return cached_files(name, key, version, lambda folder, _: save(folder, compute()))


def save(folder: Path, arrays: Arrays) -> None:
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array)


def to_json(value: object) -> np.ndarray:
    """Text and small records as an array to save. An array of strings would pad each to the longest."""
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def from_json(array: np.ndarray) -> Any:
    return json.loads(array.tobytes())


def write_rows(path: Path, blocks: Iterable[np.ndarray]) -> None:
    """Save blocks of rows as one array, without holding them in memory or knowing their number."""
    with path.open("wb") as file:
        header = npy.header_data_from_array_1_0(np.empty(0, np.uint8))
        file.seek(HEADER_BYTES)
        for block in blocks:
            shape = (header["shape"][0] + len(block), *block.shape[1:])
            header |= {"descr": block.dtype.str, "shape": shape}
            file.write(block.tobytes())
        file.seek(0)
        npy.write_array_header_1_0(file, header)
        assert file.tell() == HEADER_BYTES


def _discard(entry: Path) -> None:
    """A running job keeps its maps. Windows then refuses the rename, which leaves the entry whole."""
    with suppress(OSError):
        shutil.rmtree(entry.rename(entry.with_suffix(".discarded")))


def _seal(folder: Path) -> None:
    """List the arrays, so that a lost one is noticed, and put everything on the disk."""
    (folder / "contents").write_text(" ".join(file.stem for file in folder.glob("*.npy")))
    for path in filter(Path.is_file, folder.iterdir()):
        with path.open("rb+") as file:
            os.fsync(file.fileno())


def _open(entry: Path) -> Arrays:
    """A missing or damaged entry is empty."""
    try:
        names = (entry / "contents").read_text().split()
        return {name: np.asarray(np.load(entry / f"{name}.npy", mmap_mode="r")) for name in names}
    except (FileNotFoundError, ValueError, EOFError):
        return {}
    except OSError as error:
        if getattr(error, "winerror", None) == 8:  # "not enough memory", for a map longer than its file
            return {}
        raise
