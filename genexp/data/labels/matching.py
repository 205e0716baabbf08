"""Finding the file that a table's cell names."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from unicodedata import normalize

from genexp.data.io.audio import SOUND_SUFFIXES
from genexp.data.pictures import HEIC_SUFFIXES, picture_suffixes

SEVERAL = -1
NUMBER = re.compile(r"([0-9]+|[1-9][0-9]{0,2}(?:[., ][0-9]{3})+)(?:[.,]00?)?")  # 007, 7.0 or 1,592


class Match(NamedTuple):
    file: int  # or SEVERAL
    cut: bool  # whether the cell's first folders were passed over
    parts: int  # how many parts of its path fit
    spelling: int  # 0: exact, 1: in another letter case, 2: without the suffix, 3: as a number

    @property
    def looseness(self) -> tuple[int, ...]:
        """Of the rows that fit a file, the least loose one labels it."""
        return (1, -self.parts, self.spelling) if self.cut else (0, self.spelling)


class Finder:
    """People name a file with or without its folders and suffix, and Excel drops an id's leading zeros."""

    def __init__(self, names: Mapping[int, str], root: str) -> None:
        self.suffixes = picture_suffixes() | HEIC_SUFFIXES | SOUND_SUFFIXES
        self.by_ending: dict[tuple[int, str], int] = {}  # (spelling, text) -> file
        self.by_whole_name: dict[tuple[int, str], int] = {}
        self.folders = {
            normalize("NFC", folder) for name in names.values() for folder in name.split("/")[:-1]
        }
        for file, name in names.items():
            for ending in _endings(f"{root}/{name}"):
                keys = list(self._spellings(ending))
                for index in (self.by_ending, self.by_whole_name)[: 1 + (ending == name)]:
                    for key in keys:
                        index[key] = file if index.get(key, file) == file else SEVERAL

    def find(self, cell: str) -> Match | None:
        """A cell may begin with folders that the files lack, as a path from another machine does."""
        parts = cell.replace("\\", "/").removeprefix("./").split("/")
        for cut in range(len(parts)):
            # dogs/1.jpg may be 1.jpg seen from above, but it is never cats/1.jpg.
            index = self.by_whole_name if 0 < cut == len(parts) - 1 else self.by_ending
            for spelling, text in self._spellings("/".join(parts[cut:])):
                if (spelling, text) in index:
                    elsewhere = cut and normalize("NFC", parts[cut - 1]) in self.folders
                    return (
                        None
                        if elsewhere
                        else Match(index[spelling, text], cut > 0, len(parts) - cut, spelling)
                    )
        return None

    def looks_like_a_file(self, cell: str) -> bool:
        return self._stem(cell.lower()) != cell.lower() or any(map(str.isdigit, cell))

    def names_a_file(self, cell: str) -> bool:
        """Stricter than `looks_like_a_file`: 5_o_Clock_Shadow does not."""
        return self._stem(cell.lower()) != cell.lower() or bool(NUMBER.fullmatch(cell))

    def _spellings(self, name: str) -> Iterator[tuple[int, str]]:
        name = normalize("NFC", name)
        stem = self._stem(normalize("NFKC", name).casefold())
        spellings = [name, name.casefold(), stem]
        if number := NUMBER.fullmatch(stem):
            spellings.append(re.sub(r"\D", "", number[1]).lstrip("0"))
        return enumerate(spellings)

    def _stem(self, name: str) -> str:
        stem, _, suffix = name.rpartition(".")
        return stem if stem and f".{suffix}" in self.suffixes else name


def _endings(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]
