"""Decode each file once, on all cores, into one array on the disk."""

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
from genexp.data.cache import Arrays, cached_files, digest, from_json, key_of, save, to_json, write_rows
from genexp.data.io.files import Content, Unit, Unreadable
from genexp.data.io.listing import Listing, describe
from genexp.data.io.parallel import core_count, workers
from genexp.data.pictures import picture_suffixes
from genexp.errors import UserError
from genexp.limits import require_disk

FILES_FOR_PROCESSES = 4000  # threads start at once, but on many small files they wait for each other
MOST_FILES_IN_TASK, MOST_BYTES_IN_TASK = 128, 2**23

Reader = Callable[[Unit], Content]
Outcome = tuple[np.ndarray, int, Sequence[float]] | dict[str, str]  # (rows, digest, facts), or a skipped file


@dataclass
class Decoded:
    """The readable items. The i-th one is `rows[offsets[i] : offsets[i + 1]]`."""

    names: list[str]
    rows: np.ndarray
    offsets: np.ndarray
    digests: np.ndarray
    facts: np.ndarray
    skipped: list[dict[str, str]]


def decode(
    listing: Listing, read: partial[Content], units: Sequence[Unit] = (), part: str = "", row_bytes: int = 0
) -> Decoded:
    """Apply `read` to the files that are new or changed since the last time.

    `part` tells apart the sets that come from one folder. `row_bytes` is an item's least size.
    """
    units = units or [(file,) for file in listing.files]
    files = list(chain.from_iterable(units))
    stamps = np.fromiter(chain.from_iterable(file.stamp for file in files), np.int64)
    version = key_of("\0".join(file.name for file in files), stamps)
    key = (listing.root.resolve(), part, read.func.__name__, read.keywords, sorted(picture_suffixes()))
    arrays = cached_files(listing.kind, key, version, partial(_build, units, read, row_bytes))

    skipped = listing.skipped + from_json(arrays["skipped"])
    usable = np.flatnonzero(arrays["lengths"])
    if not len(usable):
        examples = "".join(f"\n  {describe(entry)}" for entry in skipped[:10])
        raise UserError(
            f"None of the {len(skipped):,} files in {listing.root} can be read as a {listing.kind}:{examples}"
        )
    names = [units[i][0].name for i in usable.tolist()]
    offsets = np.concatenate([[0], arrays["lengths"][usable].cumsum()])
    return Decoded(
        names, arrays["rows"], offsets, arrays["digests"][usable], arrays["facts"][usable], skipped
    )


def _build(units: Sequence[Unit], read: Reader, row_bytes: int, folder: Path, old: Arrays) -> None:
    identities = [digest(ascii([(file.name, file.stamp) for file in unit]).encode()) for unit in units]
    known = {}
    if old:
        ends = old["lengths"].cumsum()
        known = {identity: i for i, identity in enumerate(old["identities"].tolist()) if old["lengths"][i]}
    lengths, digests = (np.zeros(len(units), kind) for kind in (np.int64, np.uint64))
    skipped, facts = [], []

    def reuse(j: int) -> Outcome:
        return old["rows"][ends[j] - old["lengths"][j] : ends[j]], old["digests"][j], old["facts"][j]

    def blocks(fresh: Iterator[Outcome]) -> Iterator[np.ndarray]:
        for i, identity in enumerate(identities):
            outcome = reuse(known[identity]) if identity in known else next(fresh)
            if isinstance(outcome, dict):
                skipped.append(outcome)
            else:
                rows, digests[i], found = outcome
                facts.append(found)
                lengths[i] = len(rows)
                yield rows
        next(fresh, None)  # lets the workers finish

    new = [unit for unit, identity in zip(units, identities, strict=True) if identity not in known]
    what, cure = f"Decoding {len(units):,} files", "Lower data.size, or set GENEXP_CACHE to a larger disk."
    require_disk(len(units) * row_bytes, folder, what, cure)
    with closing(_in_parallel(read, new, row_bytes, folder)) as fresh:
        write_rows(folder / "rows.npy", blocks(fresh))
    save(folder, {"identities": np.array(identities, np.uint64), "lengths": lengths, "digests": digests})
    all_facts = np.zeros((len(units), len(facts[0]) if facts else 0))
    all_facts[lengths > 0] = facts
    save(folder, {"facts": all_facts, "skipped": to_json(skipped)})


def _in_parallel(
    read: Reader, units: list[Unit], row_bytes: int, folder: Path
) -> Generator[Outcome, None, None]:
    if not units:
        return
    mean_bytes = 1 + max(row_bytes, sum(file.stamp[0] for unit in units for file in unit) // len(units))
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
    try:
        rows, facts = read(unit)
    except Unreadable as error:
        return {"name": error.name, "reason": error.reason}
    return rows, digest(rows), facts
