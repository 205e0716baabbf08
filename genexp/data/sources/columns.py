"""A table of numbers as rows of points, with the names of its columns and its labels."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING
from unicodedata import normalize

import numpy as np

from genexp.data.io.files import File, Unreadable
from genexp.data.io.tables import Grid, as_text, grids
from genexp.data.labels.attributes import (
    NO_VALUE,
    NUMBER,
    ROW_NUMBERS,
    Attributes,
    NoClasses,
    read_attributes,
)
from genexp.errors import UserError, suggest

if TYPE_CHECKING:
    from pandas import Series

ROWS_PROBED = 100
ID_HEADING = re.compile(r"(?i:(.*[_ ])?id)|.*[a-z]I[dD]")
CLASS_HEADING = re.compile("label|class|target|category", re.IGNORECASE)
NAME_HEADING = re.compile(f"name|sample|{CLASS_HEADING.pattern}", re.IGNORECASE)  # as beside wavelengths
THOUSANDS = r"[1-9][0-9]{0,2},[0-9]{3}"


@dataclass
class Columns:
    numbers: np.ndarray  # (N, D) float32, NaN where a cell is blank
    names: tuple[str, ...]  # none, if the table has no header
    lines: np.ndarray  # each row's number in the file, from 1
    attributes: Attributes = field(default_factory=Attributes)


def read_columns(
    file: File | Path,
    columns: Sequence[str] = (),
    attributes: Sequence[str] = (),
    bins: int | None = None,
    encoding: str | None = None,
    may_count: bool = True,
) -> Columns:
    """By default, numbers are coordinates unless they are ids or classes, and words are labels.

    With `may_count`, a first row of 0, 1, 2 and so on above fractions is a header, as pandas writes it.
    """
    heads = [(grid, list(islice(grid.rows(), ROWS_PROBED))) for grid in grids(file, encoding)]
    grid, head = max(reversed(heads), key=lambda pair: _fitness(*pair))
    header, start = _header(grid, head, file, may_count)
    has_header = any(header)
    header = [
        name or f"column {i + 1}" if not (has_header and i == 0) else name for i, name in enumerate(header)
    ]
    body = grid.body(start, len(header)).reset_index(drop=True)
    body = body[~body.isin([""]).mask(body.isna(), True).all(axis=1)]
    lines = body.index.to_numpy() + start + 1

    labels = [_place(name, header, file, "attributes") for name in attributes]
    chosen = [_place(name, header, file, "columns") for name in columns]
    ids = [i for i, name in enumerate(header) if i not in chosen + labels and _is_id(i, name)]
    candidates = chosen or [i for i in range(len(header)) if i not in ids + labels]
    numbers = {i: _numbers(body[i], lines, header[i], file, insist=bool(chosen)) for i in candidates}
    found = {i: values for i, values in numbers.items() if values is not None}
    if not chosen:
        classes = [i for i in found if CLASS_HEADING.fullmatch(header[i]) and not np.nansum(found[i] % 1)]
        for i in classes or ([] if has_header else _class_beside_pixels(found)):
            del found[i]
    if not found:
        raise Unreadable(file, "no column of it holds numbers. For labels, give it as data.labels")

    rest = labels or [i for i in range(len(header)) if i not in found and i not in ids]
    if chosen and not labels:  # numbers that were not chosen are no labels either
        rest = [i for i in rest if CLASS_HEADING.fullmatch(header[i]) or body[i].dtype.kind not in "iuf"]
    table = Columns(np.stack(list(found.values()), 1), tuple(header[i] for i in found) * has_header, lines)
    named = header if has_header or attributes else [""] * len(header)
    cells = {i: [as_text(cell) for cell in body[i].tolist()] for i in rest}
    try:
        table.attributes = read_attributes(cells, named, attributes, bins, Path(file.name).name)
    except NoClasses:
        table.attributes = Attributes()
    if not attributes:  # labels that nobody asked for never cost a row
        table.attributes.values = {
            k: v for k, v in table.attributes.values.items() if all(v) and len(set(v)) > 1
        }
    used = set(table.attributes.values)
    unused = [header[i] or "(row numbers)" for i in ids + rest if header[i].lower() not in used]
    if unused and has_header and not chosen and not (table.attributes.sides and len(unused) == 1):
        table.attributes.notes = [note for note in table.attributes.notes if not note.startswith("Not used")]
        table.attributes.notes.append(
            f"Not used, being ids, text or labels with blanks: {', '.join(unused)}. "
            "Choose for yourself with data.columns and data.attributes."
        )
    return table


def _is_number(cell: str) -> bool:
    return bool(NUMBER.fullmatch(_plain(cell)))


def _plain(cell: str) -> str:
    """With ASCII's digits and minus."""
    return cell if cell.isascii() else normalize("NFKC", cell).replace("\u2212", "-")


def _fitness(grid: Grid, head: list[list[str]]) -> tuple[int, int]:
    """The right delimiter gives the most numbers, and the fewest other cells."""
    counts = Counter(_is_number(cell) for row in head for cell in row if cell)
    # Between commas, the halves of 1,5;2,5 pass for numbers.
    halves = grid.delimiter == "," and any(
        re.fullmatch(r"\d+[;\t| ]+-?\d+", cell) for cell in head[-1] if head
    )
    return 0 if halves else counts[True], -counts[False]


def _header(grid: Grid, head: list[list[str]], file: File | Path, may_count: bool) -> tuple[list[str], int]:
    """The names of the columns, blank if there are none; and the first row of numbers."""
    if grid.has_header:
        return head[0], 1
    filled = [row for row in head if any(row)]
    votes = Counter(i for row in filled[len(filled) // 3 :] for i, cell in enumerate(row) if _is_number(cell))
    numeric = [i for i, count in votes.items() if 3 * count >= len(filled)]
    if not numeric:
        raise Unreadable(file, "no column of it holds numbers. For labels, give it as data.labels")
    usual = Counter(map(len, filled)).most_common(1)[0][0]

    def is_data(row: list[str]) -> bool:
        cells = [row[i] for i in numeric if i < len(row)]
        counted = [
            str(i) for i in range(len(row) - (row[:1] == [""]))
        ]  # pandas' names for an array's columns
        is_counted = row[-len(counted) :] == counted and not all(cell.isdigit() for cell in filled[-1])
        is_named = any(
            ID_HEADING.fullmatch(cell) or NAME_HEADING.fullmatch(cell) for cell in row[:1] + row[-1:]
        )
        return 2 * sum(map(_is_number, cells)) >= len(numeric) and not (
            (may_count and is_counted) or is_named
        )

    start = next((i for i, row in enumerate(head) if is_data(row)), 0)
    header = max([[], *head[:start]], key=lambda row: sum(map(bool, row)))
    if header[:1] == ["#"] and len(header) > usual:  # as numpy.savetxt writes it
        header = header[1:]
    if 2 * sum(map(bool, header)) < len(numeric) or header[0].startswith("sep="):  # a title
        header = []
    header = [""] * (len(header) == usual - 1) + [
        name.removeprefix("# ") for name in header
    ]  # as R writes it
    return header + [""] * (max(map(len, head[start:])) - len(header)), start


def _is_id(place: int, name: str) -> bool:
    return bool(ID_HEADING.fullmatch(name)) or (place == 0 and name.lower() in ROW_NUMBERS)


def _place(name: str, header: list[str], file: File | Path, key: str) -> int:
    for spellings in (header, [heading.lower() for heading in header]):
        for spelling in (name, name.lower()):
            if spelling in spellings:
                return spellings.index(spelling)
    raise UserError(f"{file} has no column '{name}' for data.{key}. {suggest(name, header[:100])}")


def _numbers(
    cells: "Series", lines: np.ndarray, name: str, file: File | Path, insist: bool
) -> np.ndarray | None:
    """None for a column of words, or of nothing."""
    import pandas as pd

    if cells.dtype.kind not in "iuf":
        text = pd.Series([_plain(as_text(cell)) for cell in cells.tolist()], dtype="string")
        blank = text.str.lower().str.fullmatch(f"na|-|\\?|{NO_VALUE.pattern}").to_numpy(bool)
        with_commas = text[text.str.contains(",")]
        # The comma may mark thousands if other cells have a point or it always has three digits behind.
        if not (
            text.str.contains(".", regex=False).any() or with_commas.str.fullmatch(f"-?{THOUSANDS}").all()
        ):
            text = text.str.replace(",", ".")
        cells = pd.to_numeric(text, errors="coerce")
        wrong = cells.isna().to_numpy() & ~blank
        digits = text[wrong].str.fullmatch(r"[-+(]?\W?\s?[0-9][0-9., '\xa0\u202f]*\W?\)?").sum()
        if not insist and 2 * (wrong.sum() - digits) >= (~blank).sum():
            return None
        if wrong.any():
            raise Unreadable(
                file,
                f"row {lines[wrong.argmax()]} has '{text[wrong].iloc[0][:40]}' for {name}. "
                "Write a plain number, with no unit and no mark for thousands, "
                "or choose other columns with data.columns",
            )
    values = cells.to_numpy(np.float32, na_value=np.nan)
    return None if np.isnan(values).all() and not insist else values


def _class_beside_pixels(columns: dict[int, np.ndarray]) -> list[int]:
    """MNIST as a CSV with no header has 784 pixels and a digit. A corner's pixel hardly ever changes."""
    count = len(columns) - 1
    if count < 64 or math.isqrt(count) ** 2 != count or any(np.nansum(x % 1) for x in columns.values()):
        return []
    return [min(min(columns), max(columns), key=lambda i: np.unique(columns[i], return_counts=True)[1].max())]
