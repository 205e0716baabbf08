"""Which files a folder or an archive holds."""

import mimetypes
import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from genexp.data.cache import stamp_of
from genexp.data.io.archives import TARS, is_archive, members, shard_folder
from genexp.data.io.audio import SOUND_SUFFIXES
from genexp.data.io.files import File, suffix_of
from genexp.data.io.outputs import is_marked, output_test
from genexp.data.io.tables import TABLE_SUFFIXES
from genexp.data.pictures import HEIC_SUFFIXES, picture_suffixes
from genexp.data.released import as_format_1
from genexp.errors import UserError

JUNK = {"__macosx", "thumbs.db", "ehthumbs.db", "desktop.ini", "@eadir", "$recycle.bin", "icon\r"}
OWN_OUTPUT = ({"config.yaml", "metrics.json"}, {"report.json", "items"})  # of `train` and of `inspect`
WHOLE_SETS = {".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".npy", ".npz", ".csv", ".parquet"}
UNOPENED_ARCHIVES = {".7z", ".rar"}
METADATA = re.compile(r"(.*/)?(metadata\.(csv|jsonl|parquet)|dataset\.json)")  # Hugging Face's, StyleGAN's
SIDECARS = {".xmp", ".aae", ".yaml", ".yml", ".md", ".asd", ".cue", ".m3u", ".log"}


@dataclass
class Listing:
    root: Path
    kind: str  # "picture" or "sound"
    files: list[File] = field(default_factory=list)
    skipped: list[dict[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    tables: list[File] = field(default_factory=list)  # that lie among the files
    marked: list[str] = field(default_factory=list)  # the folders that hold output, as prefixes of names


def list_files(path: Path, kind: str) -> Listing:
    """Everything that may be of `kind`, in natural order. A file with an unknown suffix gets its chance."""
    listing = all_files(path, kind)
    pictures = picture_suffixes() | HEIC_SUFFIXES
    known = {*mimetypes.MimeTypes().types_map[True], *pictures, *SOUND_SUFFIXES}
    known |= WHOLE_SETS | UNOPENED_ARCHIVES | SIDECARS | TABLE_SUFFIXES
    foreign = known - (SOUND_SUFFIXES if kind == "sound" else pictures)
    if (
        all(suffix_of(file) in foreign or "." not in file.name for file in listing.files)
        and not as_format_1()
    ):
        _open_shards(listing)
        arrays = [file.name.rpartition("/")[2] for file in listing.files if suffix_of(file) == ".npy"]
        if (
            kind == "picture" and arrays and all(re.search("[0-9]", name) for name in arrays)
        ):  # not x_train.npy
            foreign.remove(".npy")
    files, listing.files, others = listing.files, [], Counter[str]()
    for file in files:
        if (suffix := suffix_of(file)) not in foreign:
            listing.files.append(file)
        elif not METADATA.fullmatch(file.name):
            others[suffix] += 1
        if suffix in TABLE_SUFFIXES:
            listing.tables.append(file)

    _leave_out_output(listing)
    counts = ", ".join(f"{count:,} {suffix}" for suffix, count in others.most_common(8))
    if not listing.files:
        found = f"only {counts}" if others else "; ".join(map(describe, listing.skipped[:5])) or "nothing"
        cure = " ".join([*listing.notes, f"Give the path of a folder or an archive of {kind} files."])
        if others.keys() & WHOLE_SETS and listing.root.is_dir():
            cure = "To use an archive, an array or a table, give the path of that file itself."
        elif others.keys() & UNOPENED_ARCHIVES:
            cure = "Unpack the archive first: only zip and tar are read as they are."
        raise UserError(f"There are no {kind} files in {listing.root}: found {found}. {cure}")
    if others:
        listing.notes.append(f"Ignored what is not a {kind} file in {listing.root}: {counts}.")
    return listing


def _open_shards(listing: Listing) -> None:
    """A folder of nothing but Parquet files or numbered tar archives holds what is in them."""
    files = []
    for file in listing.files:
        name = file.name.rpartition("/")[2].lower()
        is_shard = name.endswith(".parquet") or (name.endswith(TARS) and re.search("[0-9]{3}", name))
        inside = _members(Path(file.path)) if is_shard and not file.member else []
        folder = file.name.removesuffix(Path(file.path).name)
        if inside and not name.endswith(".parquet"):  # whose members are in that folder already
            folder += f"{shard_folder(Path(file.path))}/"
        files += [member._replace(name=folder + member.name) for member in inside] or [file]
    listing.files = sorted(files, key=lambda file: natural(file.name))


def _members(archive: Path) -> list[File]:
    return [file for file in members(archive) if not any(map(_is_junk, file.name.split("/")))]


def _leave_out_output(listing: Listing) -> None:
    for prefix in reversed(listing.marked):
        is_output = output_test(folder := listing.root / prefix)
        kept = [
            file
            for file in listing.files
            if not (file.name.startswith(prefix) and is_output(file.name[len(prefix) :]))
        ]
        # A folder of nothing but output is read if the user names it.
        if (kept or prefix) and (count := len(listing.files) - len(kept)):
            listing.notes.append(f"Ignored {count:,} of the files in {folder}, which genexp wrote.")
            listing.files = kept


def all_files(path: Path, kind: str) -> Listing:
    """Every file but hidden ones and what operating systems leave behind."""
    listing = Listing(existing(path), kind)
    root = listing.root
    if root.is_dir():
        listing.files += _walk(str(root), "", (), listing)
    elif is_archive(root):
        listing.files = _members(root)
    else:
        listing.files = [File(root.name, str(root), "", stamp_of(root))]
    listing.files.sort(key=lambda file: natural(file.name))
    return listing


def existing(path: Path) -> Path:
    path = Path(path).expanduser().absolute()
    if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises without permission
        raise UserError(f"{path} does not exist. Check the path, and put it in quotes if it has spaces.")
    return path


def locate(path: Path) -> File | Path:
    """A file on the disk, or one such as faces.zip/tags.csv."""
    archive = next(filter(is_archive, path.parents), None)
    inside = _members(archive) if archive else []
    return next((file for file in inside if Path(file.path, file.name) == path), None) or existing(path)


def natural(text: str, _digits: re.Pattern[str] = re.compile("([0-9]{1,18})")) -> str:
    """A sort key that puts 2 before 10."""
    parts = _digits.split(text)
    for i in range(1, len(parts), 2):
        parts[i] = parts[i].zfill(18)
    return f"{''.join(parts)}\0{text}"


def describe(skipped: dict[str, str]) -> str:
    return f"{skipped['name']}: {skipped['reason']}"


def _is_junk(name: str) -> bool:
    return name.startswith(".") or name.lower() in JUNK


def _walk(folder: str, prefix: str, above: tuple[str, ...], listing: Listing) -> Iterator[File]:
    if (real := os.path.realpath(folder)) in above:  # a link back up
        return
    try:
        entries = list(os.scandir(folder))
    except OSError as error:
        listing.skipped.append({"name": prefix or folder, "reason": str(error.strerror)})
        return
    names = {entry.name for entry in entries}
    if above and any(marks <= names for marks in OWN_OUTPUT):
        listing.notes.append(f"Ignored {folder}, which genexp wrote.")
        return
    if is_marked(real, names):
        listing.marked.append(prefix)
    for entry in (entry for entry in entries if not _is_junk(entry.name)):
        try:
            if entry.is_dir():
                yield from _walk(entry.path, f"{prefix}{entry.name}/", (*above, real), listing)
            elif (stamp := stamp_of(entry)) and entry.is_file():
                yield File(prefix + entry.name, entry.path, "", stamp)
        except OSError as error:
            reason = "it is a broken link" if entry.is_symlink() else str(error.strerror)
            listing.skipped.append({"name": prefix + entry.name, "reason": reason})
