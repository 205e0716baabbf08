"""The files inside a zip, a tar archive, or a Parquet shard of a Hugging Face data set."""

import json
import re
import tarfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from genexp.data.cache import (
    HEADER_BYTES,
    Arrays,
    cached_files,
    from_json,
    save,
    stamp_of,
    to_json,
    write_rows,
)
from genexp.data.io.files import LARGEST_ARCHIVE, LARGEST_MEMBER, File, Unreadable, open_zip, reading
from genexp.data.io.tables import as_text
from genexp.limits import require_disk

TARS = (".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
ARCHIVES = (".zip", ".parquet", *TARS)

Members = Iterator[tuple[str, bytes]]


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith(ARCHIVES) and path.is_file()


def members(path: Path) -> list[File]:
    """Of those with one name, the last."""
    if path.suffix.lower() == ".zip":
        with open_zip(path) as archive:
            infos = archive.infolist()
        found = [File(info.filename, str(path), info.filename, (info.file_size, info.CRC)) for info in infos]
    elif path.suffix.lower() == ".parquet":
        found = _unpacked(path, _of_parquet) if media_columns(path) else []
    elif path.suffix.lower() == ".tar" and _is_uncompressed(path):
        stamp = stamp_of(path)
        with reading(path) as stream, tarfile.open(fileobj=stream, mode="r:") as tar:
            found = [
                File(info.name, str(path), info.name, (info.size, *stamp), (str(path), info.offset_data))
                for info in tar
                if info.isfile()
            ]
    else:
        found = _unpacked(path, _of_tar)
    by_name = {file.name.replace("\\", "/").removeprefix("./").lstrip("/"): file for file in found}
    return [File(name, *file[1:]) for name, file in by_name.items() if not name.endswith("/")]


def media_columns(path: Path) -> list[str]:
    """Hugging Face stores a picture or a recording as a record of its `bytes` and its `path`."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    with reading(path) as stream:
        schema = pq.read_schema(stream)
    return [field.name for field in schema if pa.types.is_struct(field.type) and "bytes" in field.type.names]


def shard_folder(path: Path) -> str:
    """train-00001-of-00002.parquet is train/00001-of-00002.shard: a split, and a folder that is no class."""
    return re.sub(r"(?:^|[-_])([0-9].*)", r"/\1.shard", path.name.partition(".")[0], count=1).lstrip("/")


def _is_uncompressed(path: Path) -> bool:
    with reading(path) as stream:
        return stream.read(262).endswith(b"ustar")


def _unpacked(path: Path, read: Callable[[Path], Members]) -> list[File]:
    """What can only be read from its start is copied into one file in the cache."""

    def build(folder: Path, _: Arrays) -> None:
        require_disk(path.stat().st_size, folder, f"Unpacking {path}", "Set GENEXP_CACHE to a larger disk.")
        places = []

        def blocks() -> Iterator[np.ndarray]:
            start = HEADER_BYTES
            for name, content in read(path):
                places.append((name, start, len(content)))
                start += len(content)
                yield np.frombuffer(content, np.uint8)

        write_rows(folder / "content.npy", blocks())
        save(folder, {"places": to_json(places)})

    arrays = cached_files("archive", path.resolve(), stamp := stamp_of(path), build)
    copy = str(arrays["content"].base.filename)  # type: ignore[union-attr]
    return [
        File(name, str(path), name, (size, *stamp), (copy, start))
        for name, start, size in from_json(arrays["places"])
    ]


def _of_tar(path: Path) -> Members:
    with reading(path) as stream, tarfile.open(fileobj=stream) as tar:
        for info in tar:
            if info.size > LARGEST_MEMBER or info.offset_data > LARGEST_ARCHIVE:
                raise Unreadable(
                    path, "it unpacks to more than the limit. If you trust it, unpack it yourself"
                )
            if info.isfile() and (member := tar.extractfile(info)):
                yield info.name, member.read()


def _of_parquet(path: Path) -> Members:
    """As an image folder: the pictures or recordings of its rows, and a metadata file."""
    import pyarrow.parquet as pq

    columns, records = media_columns(path), []
    folder = shard_folder(path)
    with reading(path) as stream, pq.ParquetFile(stream) as shard:
        features = json.loads((shard.schema_arrow.metadata or {}).get(b"huggingface", b"{}"))
        classes = {
            k: v["names"] for k, v in features.get("info", {}).get("features", {}).items() if "names" in v
        }
        rows = (row for batch in shard.iter_batches(256) for row in batch.to_pylist())
        for number, row in enumerate(rows):
            for column in columns:
                media = row.pop(column) or {}
                name = f"{number}{Path(media.get('path') or '').suffix}"
                yield "/".join([column] * (len(columns) > 1) + [folder, name]), media.get("bytes") or b""
            # An unlabelled test set has the class -1.
            row |= {k: names[row[k]] if row[k] in range(len(names)) else "" for k, names in classes.items()}
            records.append(json.dumps({"file_name": name} | {k: as_text(v) for k, v in row.items()}))
    if len(columns) == 1 and records and row:
        yield f"{folder}/metadata.jsonl", "\n".join(records).encode()
