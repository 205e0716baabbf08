"""Labels from a table, matched to files by name."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np

from genexp.data.assembly import Items
from genexp.data.cache import Arrays, cached, key_of
from genexp.data.io.files import read_text
from genexp.data.io.listing import locate
from genexp.data.labels.attributes import ROW_NUMBERS, read_attributes
from genexp.data.labels.matching import SEVERAL, Finder, Match
from genexp.errors import UserError

DELIMITERS = ",;\t| "
NAME_HEADINGS = re.compile("file|image|img|path|name|picture|photo|audio|clip", re.IGNORECASE)


@dataclass
class Sheet:
    header: list[str]  # blank where the table has none
    rows: list[list[str]]
    name_column: int
    matches: list[Match | None]  # one for each row

    @property
    def files(self) -> set[int]:
        return {match.file for match in self.matches if match} - {SEVERAL}


def label_by_table(items: Items, table: Path, root: str, wanted: Sequence[str] = ()) -> None:
    """Add the table's attributes to the items, and skip those that it gives no labels."""
    table = Path(table).expanduser().absolute()
    text = read_text(locate(table))
    names = items.names or [str(row) for row in range(len(items.sides))]
    key, version = (table, root, list(wanted), names[0]), key_of(text, names)
    found = cached("labels", key, lambda: _join(text, table, names, root, wanted), version)
    for problem in np.unique(found["problems"][found["problem_of"]]):
        if problem:
            items.skip(found["problems"][found["problem_of"]] == problem, str(problem))
    for attribute, numbers in zip(found["attributes"].tolist(), found["numbers"], strict=True):
        items.labels[attribute] = found["words"][numbers]
    items.notes += found["notes"].tolist()


def _join(text: str, table: Path, names: Sequence[str], root: str, wanted: Sequence[str]) -> Arrays:
    sheet = _best_sheet(text, table, names, root)
    matched = [
        (match, row)
        for match, row in zip(sheet.matches, sheet.rows, strict=True)
        if match and match.file != SEVERAL
    ]
    columns = {
        column: [row[column] for _, row in matched]
        for column in range(len(sheet.header))
        if column != sheet.name_column
    }
    attributes, notes = read_attributes(columns, sheet.header, wanted, table)

    values = np.full((len(attributes), len(names)), "", object)
    best: dict[int, tuple[int, ...]] = {}
    problems = np.full(len(names), f"it has no row in {table.name}", object)
    for (match, _), *labels in zip(matched, *attributes.values(), strict=True):
        file, looseness = match.file, match.looseness
        if file not in best or looseness < best[file]:
            values[:, file], best[file] = labels, looseness
            blank = [attribute for attribute, label in zip(attributes, labels, strict=True) if not label]
            problems[file] = f"its row in {table.name} has no {blank[0]}" if blank else ""
        elif looseness == best[file] and labels != values[:, file].tolist():
            problems[file] = f"its rows in {table.name} disagree"

    for several, fault in ((False, "name no usable file"), (True, "fit several files, so add their folders")):
        pairs = zip(sheet.matches, sheet.rows, strict=True)
        lost = [
            row[sheet.name_column] or "(blank)"
            for match, row in pairs
            if (match and match.file == SEVERAL if several else not match)
        ]
        if lost:
            more = ", ..." if lost[10:] else "."
            notes.append(f"{len(lost):,} of the rows of {table.name} {fault}: {', '.join(lost[:10])}{more}")
    words, numbers = np.unique(values.astype(str), return_inverse=True)
    kinds, problem_of = np.unique(problems.astype(str), return_inverse=True)
    texts = {
        "attributes": np.array(list(attributes)),
        "notes": np.array(notes, str),
        "words": words,
        "problems": kinds,
    }
    return {**texts, "numbers": numbers, "problem_of": problem_of}


def _best_sheet(text: str, table: Path, names: Sequence[str], root: str) -> Sheet:
    """The delimiter and the column under which the table names the most files."""
    finder = Finder(names, root)
    sheets: list[Sheet] = []
    for delimiter in DELIMITERS:
        if delimiter in text and not (sheets and delimiter == " "):
            rows = _parse(text, delimiter, table)
            found = [
                sheet
                for column in range(len(rows[0]) if rows else 0)
                if (sheet := _sheet(rows, column, finder))
            ]
            if _most_files(found) > _most_files(sheets):
                sheets = found
    if not sheets:
        start = " / ".join(text.strip().splitlines()[:2])[:120]
        raise UserError(
            f"No row of {table} names exactly one of the files. Each row needs a file's name, "
            f"such as {names[0]}, and its labels. The table begins: {start or '(it is empty)'}"
        )

    return _likeliest(sheets, table)


def _likeliest(sheets: list[Sheet], table: Path) -> Sheet:
    """Row numbers and numeric labels can fit files that are named by number, and so pass for their names."""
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
            f"Accumulator {first} and {second} of {table} could both name the files. "
            "Give the right one, and no other, the heading 'file'."
        )
    return rivals[0]


def _most_files(sheets: list[Sheet]) -> int:
    return max((len(sheet.files) for sheet in sheets), default=0)


def _parse(text: str, delimiter: str, table: Path) -> list[list[str]]:
    """Rows of equal length with stripped cells; none unless some row has two."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [cells for row in reader if any(cells := [cell.strip() for cell in row])]
    except csv.Error as error:
        raise UserError(
            f"Cannot read line {reader.line_num} of {table}: {error}. Is a quote left open?"
        ) from error
    width = max(map(len, rows), default=0)
    return [row + [""] * (width - len(row)) for row in rows] if width > 1 else []


def _sheet(rows: list[list[str]], column: int, finder: Finder) -> Sheet | None:
    """The table as it reads if `column` names the files."""
    match_of = {cell: finder.find(cell) for cell in {row[column] for row in rows} - {""}}
    matches = [match_of.get(row[column]) for row in rows]
    first = next((i for i, match in enumerate(matches) if match and match.file != SEVERAL), None)
    if first is None:
        return None
    # Above the first match lie titles, the header, and rows whose files are missing.
    below = [set(cells) - {""} for cells in zip(*compress(rows, matches), strict=True)]
    headers = [
        i
        for i, row in enumerate(rows[: min(first, 20)])
        if any(cell for other, cell in enumerate(row) if other != column)
        and not finder.looks_like_a_file(row[column])
        and not any(cell in cells for cell, cells in zip(row, below, strict=True))
    ]
    start = max(headers[::-1], key=lambda i: sum(map(bool, rows[i]))) + 1 if headers else 0
    return Sheet(rows[start - 1] if start else [""] * len(below), rows[start:], column, matches[start:])
