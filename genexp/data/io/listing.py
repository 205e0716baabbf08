"""Which files a folder or a zip holds."""

import mimetypes
import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from genexp.data.cache import stamp_of
from genexp.data.io.audio import SOUND_SUFFIXES
from genexp.data.io.files import File, open_zip
from genexp.data.io.outputs import MARKER, output_test
from genexp.data.pictures import HEIC_SUFFIXES, picture_suffixes
from genexp.errors import UserError

JUNK = {"__macosx", "thumbs.db", "ehthumbs.db", "desktop.ini", "@eadir", "$recycle.bin", "icon\r"}
OWN_OUTPUT = ({"config.yaml", "metrics.json"}, {"report.json", "items"})  # of `train` and of `inspect`
CONTAINERS = {".zip", ".npy", ".npz"}
UNOPENED_ARCHIVES = {".tar", ".gz", ".tgz", ".bz2", ".xz", ".7z", ".rar"}
SIDECARS = {".xmp", ".aae", ".yaml", ".yml", ".md", ".jsonl", ".xlsx", ".asd", ".cue", ".m3u", ".log"}


@dataclass
class Listing:
    root: Path
    kind: str  # "picture" or "sound"
    files: list[File] = field(default_factory=list)
    skipped: list[dict[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    marked: list[str] = field(default_factory=list)  # the folders that hold output, as prefixes of names


def list_files(path: Path, kind: str) -> Listing:
    """Everything that may be of `kind`, in natural order. A file with an unknown suffix gets its chance."""
    listing = all_files(path, kind)
    pictures = picture_suffixes() | HEIC_SUFFIXES
    known = {*mimetypes.MimeTypes().types_map[True], *pictures, *SOUND_SUFFIXES}
    known |= CONTAINERS | UNOPENED_ARCHIVES | SIDECARS
    foreign = known - (SOUND_SUFFIXES if kind == "sound" else pictures)
    suffixes = ["." + file.name.rpartition(".")[2].lower() for file in listing.files]
    listing.files = [
        file for file, suffix in zip(listing.files, suffixes, strict=True) if suffix not in foreign
    ]

    _leave_out_output(listing)
    others = Counter(suffix for suffix in suffixes if suffix in foreign)
    counts = ", ".join(f"{count:,} {suffix}" for suffix, count in others.most_common(8))
    if not listing.files:
        found = f"only {counts}" if others else "; ".join(map(describe, listing.skipped[:5])) or "nothing"
        cure = " ".join([*listing.notes, f"Give the path of a folder or a zip of {kind} files."])
        if others.keys() & CONTAINERS and listing.root.is_dir():
            cure = "To use a .zip, .npy or .npz, give the path of that file itself."
        elif others.keys() & UNOPENED_ARCHIVES:
            cure = "Unpack the archive first: only a zip is read as it is."
        raise UserError(f"There are no {kind} files in {listing.root}: found {found}. {cure}")
    if others:
        listing.notes.append(f"Ignored what is not a {kind} file in {listing.root}: {counts}.")
    return listing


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
    elif root.suffix.lower() == ".zip":
        with open_zip(root) as archive:  # of members with one name, a zip gives the last
            members = {
                member.filename.replace("\\", "/").removeprefix("./").lstrip("/"): member
                for member in archive.infolist()
            }
        listing.files = [
            File(name, str(root), member.filename, (member.file_size, member.CRC))
            for name, member in members.items()
            if not name.endswith("/") and not any(map(_is_junk, name.split("/")))
        ]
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
    archive = next((up for up in path.parents if up.suffix.lower() == ".zip" and up.is_file()), None)
    members = all_files(archive, "file").files if archive else []
    return next((file for file in members if Path(str(file)) == path), None) or existing(path)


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
    if MARKER in names:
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
