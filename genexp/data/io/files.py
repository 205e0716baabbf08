"""A file on the disk or inside an archive, and what happens when it cannot be read."""

import codecs
import errno
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import IO, NamedTuple
from zipfile import BadZipFile, ZipFile

import numpy as np

from genexp.data.cache import stamp_of
from genexp.errors import UserError
from genexp.shell import quoted

LARGEST_MEMBER, LARGEST_ARCHIVE = 4 * 2**30, 512 * 2**30  # unpacked
DRIVE_FAULTS = {errno.EIO, errno.ESTALE, errno.ETIMEDOUT, errno.ENOTCONN, errno.EMFILE}

_thread = threading.local()


class File(NamedTuple):
    name: str  # relative to the folder or the archive, with forward slashes
    path: str  # of the file, or of the archive
    member: str = ""  # its name as the archive spells it
    stamp: tuple[int, ...] = ()  # its size, then whatever else changes with its content
    place: tuple[str, int] | None = (
        None  # of a member that is not in a zip: the file with its bytes, and where
    )

    def __str__(self) -> str:
        return f"{self.path}/{self.name}" if self.member else self.path


Unit = tuple[File, ...]  # the files of one item: one, or a pair


class Content(NamedTuple):
    rows: np.ndarray
    facts: tuple[float, ...]  # what else its reader found out, as many for each item


class Unreadable(UserError):
    def __init__(self, file: File | Path, reason: str) -> None:
        super().__init__(f"Cannot read {file}: {reason}.")
        self.name, self.reason = file.name, reason


def suffix_of(file: File | Path) -> str:
    return "." + file.name.rpartition(".")[2].lower()


@contextmanager
def reading(file: File | Path) -> Iterator[IO[bytes]]:
    """Open a file. Any failure inside the block is `Unreadable`, since decoders raise all kinds."""
    try:
        with _open(file) as stream:
            if not stream.read(1):
                raise Unreadable(file, "it is empty")
            stream.seek(0)
            yield stream
    except (Unreadable, MemoryError):
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno in DRIVE_FAULTS:  # not the file's fault: never skip it
            raise UserError(
                f"Cannot read {file}: {error.strerror}. Check the drive and try again."
            ) from error
        reason = getattr(error, "strerror", None) or str(error) or type(error).__name__
        raise Unreadable(file, reason.strip().rstrip(".")) from error


def text_encoding(content: bytes, given: str | None = None) -> str:
    """Excel's "Unicode text" and PowerShell's output are UTF-16, and say so in their first bytes."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    return given if given and not content.startswith(codecs.BOM_UTF8) else "utf-8-sig"


def read_text(file: File | Path) -> str:
    with reading(file) as stream:
        try:
            return (content := stream.read()).decode(text_encoding(content))
        except UnicodeDecodeError:
            raise Unreadable(file, "it is not UTF-8 text. In Excel, save it as 'CSV UTF-8'") from None


def open_zip(path: Path) -> ZipFile:
    try:
        # macOS writes UTF-8 names without the flag that says so. A zip never names any other encoding,
        # and a wrong one would invent classes: in Shift-JIS and GBK, half a character can be a backslash.
        archive = ZipFile(path, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        raise UserError(
            f"The names in {path} are not UTF-8. Unpack it, and give the folder's path:\n"
            f"  python -m zipfile --metadata-encoding gbk -e {quoted(path)} FOLDER\n"
            "gbk is for simplified Chinese. Others are cp950 (traditional Chinese), cp932 (Japanese), "
            "cp949 (Korean), cp866 (Russian) and cp850 (western Europe)."
        ) from None
    except (BadZipFile, OSError, ValueError, NotImplementedError) as error:
        raise UserError(f"Cannot open {path}: {error}. Was it copied or downloaded whole?") from error
    if (size := sum(member.file_size for member in archive.infolist())) > LARGEST_ARCHIVE:
        archive.close()
        raise UserError(
            f"{path} unpacks to {size / 2**30:,.0f} GiB, and the limit is {LARGEST_ARCHIVE // 2**30} GiB. "
            "If you trust it, unpack it yourself."
        )
    return archive


def _open(file: File | Path) -> IO[bytes]:
    if isinstance(file, Path):
        return file.open("rb")
    if not file.member:
        return open(file.path, "rb")  # noqa: PTH123 - making a Path takes as long as opening
    if file.stamp[0] > LARGEST_MEMBER:
        raise Unreadable(file, f"it unpacks to more than {LARGEST_MEMBER // 2**30} GiB")
    if file.place:
        with Path(file.place[0]).open("rb") as archive:
            archive.seek(file.place[1])
            return BytesIO(archive.read(file.stamp[0]))
    # Opening a zip reads its whole index, so each thread keeps its last two open.
    if not hasattr(_thread, "archive"):
        _thread.archive = lru_cache(maxsize=2)(lambda path, *identity: open_zip(Path(path)))
    return _thread.archive(file.path, stamp_of(Path(file.path)), os.getpid()).open(file.member)
