"""Finds, in a table as people write it, the header and the column that names the files."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress, islice
from operator import itemgetter
from pathlib import Path

from genexp.data.io.files import File
from genexp.data.io.tables import Grid, grids
from genexp.data.labels.attributes import ROW_NUMBERS
from genexp.data.labels.matching import SEVERAL, Finder, Match
from genexp.data.released import as_format_1
from genexp.errors import UserError

NAME_HEADINGS = re.compile("file|image|img|path|name|picture|photo|audio|clip", re.IGNORECASE)
FILE_HEADING = re.compile(
    r"(file|image|img|picture|photo|audio|clip)?[ _]?(name|path|id|file)?s?", re.IGNORECASE
)
ROWS_ABOVE = 20  # the most that are looked at for a header


@dataclass
class Sheet:
    header: list[str]  # blank where the table has none
    rows: list[list[str]]  # at least as long as the header
    name_column: int
    matches: list[Match | None]  # one for each row

    @property
    def files(self) -> set[int]:
        return {match.file for match in self.matches if match} - {SEVERAL}


def best_sheet(
    table: File | Path, encoding: str | None, names: Mapping[int, str], root: str, least_width: int = 2
) -> Sheet:
    """The delimiter or worksheet, and the column, under which the table names the most files."""
    finder, readings = Finder(names, root), grids(table, encoding)
    sheets: list[Sheet] = []
    for grid in readings:
        if not (sheets and grid.delimiter == " ") or least_width == 1:
            rows = [row for row in grid.rows() if any(row) and not row[0].startswith("sep=")]
            lengths = [len(row) for row in rows]
            # One row with a long unquoted remark must not widen all the others.
            width = min(max(lengths), sorted(lengths)[len(rows) * 99 // 100] + 1) if rows else 0
            for row in rows:
                row += [""] * (width - len(row))
            found = [
                sheet
                for column in range(width if width >= least_width else 0)
                if (sheet := _sheet(rows, lengths, width, column, finder, grid, table))
            ]
            if _most_files(found) > _most_files(sheets):
                sheets = found
    if not sheets:
        start = " / ".join(",".join(row) for row in islice(filter(any, readings[0].rows()), 2))[:120]
        raise UserError(
            f"No row of {table} names exactly one of the files. Each row needs a file's name, "
            f"such as {next(iter(names.values()))}, and its labels. "
            f"The table begins: {start or '(it is empty)'}"
        )
    return _likeliest(sheets, table)


def _likeliest(sheets: list[Sheet], table: File | Path) -> Sheet:
    """Row numbers and numeric labels can fit files that are named by number, and so pass for their names."""
    if len(sheets) == 1:
        return sheets[0]
    least = _most_files(sheets) / 20
    rivals = sheets
    for sign in (
        lambda sheet: len(sheet.files) > least,
        lambda sheet: 2 * len(sheet.files) >= sum(map(bool, sheet.matches)),  # labels repeat; names do not
        lambda sheet: any(match and match.spelling < 2 for match in sheet.matches),  # spelt with the suffix
        lambda sheet: NAME_HEADINGS.search(sheet.header[sheet.name_column]),
        lambda sheet: sheet.header[sheet.name_column].lower() not in ROW_NUMBERS,
        lambda sheet: sheet.name_column == 0 and len(sheet.header) == 2,
    ):
        rivals = list(filter(sign, rivals)) or rivals
    rivals = [rival for rival in rivals if 2 * len(rival.files) > _most_files(rivals)]
    if any(rival.matches != rivals[0].matches for rival in rivals):
        first, second = (rival.name_column + 1 for rival in rivals[:2])
        raise UserError(
            f"Columns {first} and {second} of {table} could both name the files. "
            "Give the right one, and no other, the heading 'file'."
        )
    return rivals[0]


def _most_files(sheets: list[Sheet]) -> int:
    return max((len(sheet.files) for sheet in sheets), default=0)


def _sheet(
    rows: list[list[str]],
    lengths: Sequence[int],
    width: int,
    column: int,
    finder: Finder,
    grid: Grid,
    table: File | Path,
) -> Sheet | None:
    """The table as it reads if `column` names the files. `lengths` are the rows' before they were padded."""
    match_of = {cell: finder.find(cell) for cell in {row[column] for row in rows} - {""}}
    matches = [match_of.get(row[column]) for row in rows]
    if lengths[0] == 1 < width - 1 and not as_format_1():
        matches[0] = None  # CelebA begins with its count, which is its last file's number too
    first = next((i for i, match in enumerate(matches) if match and match.file != SEVERAL), None)
    if first is None:
        return None
    if grid.has_header:
        return Sheet(rows[0], rows[1:], column, matches[1:])
    # Above the first match lie titles, the header, and rows whose files are missing.
    matched = list(compress(rows, matches))
    usual = Counter(compress(lengths, matches)).most_common(1)[0][0]
    above = [row[:width] for row in rows[: min(first, ROWS_ABOVE)]]
    for i, row in enumerate(above):
        # R and CelebA give the first column no heading.
        is_short = (
            lengths[i] == usual - 1 and any(cells[usual - 1] for cells in matched) and not as_format_1()
        )
        if is_short and not (
            finder.names_a_file(row[0]) or (row[column] and FILE_HEADING.fullmatch(row[column]))
        ):
            if usual > 2 and NAME_HEADINGS.search(row[column]):
                raise UserError(
                    f"The header of {table} has a cell fewer than its rows. Give each column a heading."
                )
            above[i] = ["", *row[:-1]]
    headers = [
        i
        for i, row in enumerate(above)
        if any(cell for other, cell in enumerate(row) if other != column)
        and not finder.looks_like_a_file(row[column])
        and not any(cell and cell in map(itemgetter(k), matched) for k, cell in enumerate(row))
    ]
    start = max(headers[::-1], key=lambda i: sum(map(bool, above[i]))) + 1 if headers else 0
    return Sheet(above[start - 1] if start else [""] * width, rows[start:], column, matches[start:])
