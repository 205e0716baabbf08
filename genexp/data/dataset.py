"""A decoded data set: arrays, their splits, and what was left out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, Protocol

import numpy as np

from genexp.data.spec import DataSpec

if TYPE_CHECKING:
    from genexp.data.stream import Stream

Split = Literal["train", "val", "test"]


class Rows(Protocol):
    """An array, a memory map, or anything else that turns a 1-D array of row numbers into a new array.

    Pictures are (N, C, H, W), as uint8 or as float32 in [-1, 1]. Points and sound are float32, and
    labels and lengths int64.
    """

    def __len__(self) -> int: ...

    def __getitem__(self, rows: Any, /) -> np.ndarray: ...


@dataclass
class Table:
    """Fields whose rows belong together. Each table is shuffled on its own."""

    arrays: dict[str, Rows]
    splits: dict[Split, np.ndarray]  # row numbers; with too little data, `val` and `test` are empty
    names: Sequence[str] = ()  # each row's file, where it came from one
    digests: np.ndarray | None = None  # of each row's file, to tell which ones have changed
    stream: "Stream | None" = None  # if given, training draws the items anew at each step

    def read(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        return {name: array[rows] for name, array in self.arrays.items()}


@dataclass
class Dataset:
    """Unpaired domains have a table each; every other data set has one."""

    spec: DataSpec
    tables: list[Table]
    fingerprint: str  # changes with the content, labels, preprocessing or split; not with the location
    skipped: list[dict[str, str]] = field(default_factory=list)  # each has a `name` and a `reason`
    notes: list[str] = field(default_factory=list)  # sentences for the user, shown before training

    def table_of(self, field: str) -> Table:
        return next(table for table in self.tables if field in table.arrays)

    def count(self, split: Split) -> int:
        """How many items the split has in its smallest table."""
        return min(len(table.splits[split]) for table in self.tables)
