"""Decode each file once, on all cores, into one array on the disk."""

import json
import pickle
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from rich.progress import MofNCompleteColumn, Progress

from genexp.console import console
from genexp.data.cache import Arrays, cached_files, digest, key_of, save, write_rows
from genexp.data.io.files import File, Unreadable
from genexp.data.io.listing import Listing, describe
from genexp.data.io.parallel import core_count, workers
from genexp.data.pictures import picture_suffixes
from genexp.errors import UserError

FILES_FOR_PROCESSES = 4000  # threads start at once, but on many small files they wait for each other
MOST_FILES_IN_TASK, MOST_BYTES_IN_TASK = 128, 2**23

Reader = Callable[[File], np.ndarray]
Unit = tuple[File, ...]  # the files of one item: one, or a pair
Outcome = tuple[np.ndarray, int, bool] | dict[str, str]  # (rows, digest, grey), or a skipped file


@dataclass
class Decoded:
    """The readable items. The i-th one is `rows[offsets[i] : offsets[i + 1]]`."""

    names: list[str]
    rows: np.ndarray
    offsets: np.ndarray
    digests: np.ndarray
    grey: bool  # whether they are pictures without any colour
    skipped: list[dict[str, str]]


def decode(
    listing: Listing, read: partial[np.ndarray], units: Sequence[Unit] = (), part: str = ""
) -> Decoded:
    """Apply `read` to the files that are new or changed since the last time.

    `part` tells apart the sets that come from one folder.
    """
    units = units or [(file,) for file in listing.files]
    files = list(chain.from_iterable(units))
    stamps = np.fromiter(chain.from_iterable(file.stamp for file in files), np.int64)
    version = key_of("\0".join(file.name for file in files), stamps)
    key = (listing.root.resolve(), part, read.func.__name__, read.keywords, sorted(picture_suffixes()))
    arrays = cached_files(listing.kind, key, version, partial(_build, units, read))

    skipped = listing.skipped + json.loads(arrays["skipped"].tobytes())
    usable = np.flatnonzero(arrays["lengths"])
    if not len(usable):
        examples = "".join(f"\n  {describe(entry)}" for entry in skipped[:10])
        raise UserError(
            f"None of the {len(skipped):,} files in {listing.root} can be read as a {listing.kind}:{examples}"
        )
    names = [units[i][0].name for i in usable.tolist()]
    offsets = np.concatenate([[0], arrays["lengths"][usable].cumsum()])
    return Decoded(
        names, arrays["rows"], offsets, arrays["digests"][usable], bool(arrays["grey"][usable].all()), skipped
    )


def _build(units: Sequence[Unit], read: Reader, folder: Path, old: Arrays) -> None:
    identities = [digest(ascii([(file.name, file.stamp) for file in unit]).encode()) for unit in units]
    known = {}
    if old:
        ends = old["lengths"].cumsum()
        known = {identity: i for i, identity in enumerate(old["identities"].tolist()) if old["lengths"][i]}
    lengths, digests, grey = (np.zeros(len(units), kind) for kind in (np.int64, np.uint64, bool))
    skipped = []

    def reuse(j: int) -> Outcome:
        return old["rows"][ends[j] - old["lengths"][j] : ends[j]], old["digests"][j], old["grey"][j]

    def blocks(fresh: Iterator[Outcome]) -> Iterator[np.ndarray]:
        for i, identity in enumerate(identities):
            outcome = reuse(known[identity]) if identity in known else next(fresh)
            if isinstance(outcome, dict):
                skipped.append(outcome)
            else:
                rows, digests[i], grey[i] = outcome
                lengths[i] = len(rows)
                yield rows
        next(fresh, None)  # lets the workers finish

    new = [unit for unit, identity in zip(units, identities, strict=True) if identity not in known]
    with closing(_in_parallel(read, new, folder)) as fresh:
        write_rows(folder / "rows.npy", blocks(fresh))
    save(folder, {"identities": np.array(identities, np.uint64), "lengths": lengths, "digests": digests})
    save(folder, {"grey": grey, "skipped": np.frombuffer(json.dumps(skipped).encode(), np.uint8)})


def _in_parallel(read: Reader, units: list[Unit], folder: Path) -> Generator[Outcome, None, None]:
    if not units:
        return
    mean_bytes = 1 + sum(file.stamp[0] for unit in units for file in unit) // len(units)
    size = max(1, min(MOST_FILES_IN_TASK, MOST_BYTES_IN_TASK // mean_bytes, len(units) // core_count() // 8))
    tasks = [units[start : start + size] for start in range(0, len(units), size)]
    with (
        TemporaryDirectory(dir=folder) as scratch,
        workers(processes=len(units) >= FILES_FOR_PROCESSES) as pool,
        Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=console) as progress,
    ):
        bar = progress.add_task("Decoding", total=len(units))
        answers = [pool.submit(_task, read, task, Path(scratch, str(i))) for i, task in enumerate(tasks)]
        try:
            for answer in answers:
                outcomes = pickle.loads(answer.result().read_bytes())
                answer.result().unlink()
                progress.advance(bar, len(outcomes))
                yield from outcomes
        finally:
            for answer in answers:
                answer.cancel()


def _task(read: Reader, units: list[Unit], file: Path) -> Path:
    """Answers through a file, since answers that wait for their turn could fill the memory."""
    file.write_bytes(pickle.dumps([_read(read, unit) for unit in units]))
    return file


def _read(read: Reader, unit: Unit) -> Outcome:
    parts = []
    for file in unit:
        try:
            parts.append(read(file))
        except Unreadable as error:
            return {"name": file.name, "reason": error.reason}
    rows = np.concatenate(parts) if parts[1:] else parts[0]
    return rows, digest(rows), rows.ndim == 4 and bool((rows == rows[:, :1]).all())
