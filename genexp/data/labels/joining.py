"""Labels and splits from tables, matched to files by name."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from genexp.data.cache import Arrays, cached, from_json, key_of, stamp_of, to_json
from genexp.data.io.files import File
from genexp.data.labels.attributes import Labels, read_attributes
from genexp.data.labels.layout import SIDE_WORDS
from genexp.data.labels.matching import SEVERAL, Match
from genexp.data.labels.sheets import Sheet, best_sheet
from genexp.data.released import as_format_1
from genexp.data.splits import TEST, TRAIN, UNUSED, VAL

CELEBA_SIDES = {"0": TRAIN, "1": VAL, "2": TEST}

Tables = dict[str, File | Path]  # each speaks of the files whose names begin with its key


class Joined(NamedTuple):
    """Each array has a row for each file."""

    labels: dict[str, Labels]
    problems: Labels  # why a file has no labels, or ""
    sides: np.ndarray  # UNUSED where the table does not say
    notes: list[str]
    binned: bool


def join(
    tables: Tables,
    names: Sequence[str],
    root: str,
    wanted: Sequence[str],
    bins: int | None,
    encoding: str | None,
) -> Joined:
    def compute() -> Arrays:
        sheets = [_sheet_under(prefix, table, names, root, encoding) for prefix, table in tables.items()]
        found = _join(_merged(sheets), Path(next(iter(tables.values())).name).name, len(names), wanted, bins)
        columns = [*found.labels.values(), found.problems]
        text = [list(found.labels), [column.words for column in columns], found.notes, found.binned]
        return {
            "text": to_json(text),
            "codes": np.stack([column.codes for column in columns]),
            "sides": found.sides,
        }

    key = (list(map(str, tables.values())), root, names[0], list(wanted), bins, encoding, as_format_1())
    arrays = cached("labels", key, compute, _version(names, *tables.values()))
    attributes, words, notes, binned = from_json(arrays["text"])
    *columns, problems = map(Labels, words, arrays["codes"])
    return Joined(dict(zip(attributes, columns, strict=True)), problems, arrays["sides"], notes, binned)


def listed_sides(table: File | Path, names: Sequence[str], root: str, encoding: str | None) -> np.ndarray:
    """Each file's side by a table of splits, or TEST for each file of a plain list; UNUSED for the others."""

    def compute() -> Arrays:
        sheet = best_sheet(table, encoding, dict(enumerate(names)), root, least_width=1)
        matched = _matched(sheet)
        # A list of test files may give them classes, which may be numbered from 0 to 2 as well.
        numbered = CELEBA_SIDES if len(sheet.files) > 0.9 * len(names) else {}
        listed = [TEST] * len(matched)
        for column in set(range(len(sheet.header))) - {sheet.name_column}:
            cells = [row[column].lower() for _, row in matched]
            if set(cells) <= SIDE_WORDS.keys() or set(cells) == numbered.keys():
                listed = [(SIDE_WORDS | numbered)[cell] for cell in cells]
        sides = np.full(len(names), UNUSED)
        sides[[match.file for match, _ in matched]] = listed
        return {"sides": sides}

    return cached("sides", (str(table), root, encoding), compute, _version(names, table))["sides"]


def _version(names: Sequence[str], *tables: File | Path) -> str:
    return key_of(
        "\0".join(names), [stamp_of(table) if isinstance(table, Path) else table.stamp for table in tables]
    )


def _sheet_under(
    prefix: str, table: File | Path, names: Sequence[str], root: str, encoding: str | None
) -> Sheet:
    under = {file: name.removeprefix(prefix) for file, name in enumerate(names) if name.startswith(prefix)}
    return best_sheet(table, encoding, under, f"{root}/{prefix}".removesuffix("/"))


def _merged(sheets: list[Sheet]) -> Sheet:
    """All rows under the widest header, since a test set's table may lack the labels."""
    whole, *others = sorted(sheets, key=lambda sheet: -len(sheet.header))
    for sheet in others:
        places = {heading or number: number for number, heading in enumerate(sheet.header)}
        order = [places.get(heading or number) for number, heading in enumerate(whole.header)]
        order[whole.name_column] = sheet.name_column
        whole.rows += [["" if place is None else row[place] for place in order] for row in sheet.rows]
        whole.matches += sheet.matches
    return whole


def _matched(sheet: Sheet) -> list[tuple[Match, list[str]]]:
    pairs = zip(sheet.matches, sheet.rows, strict=True)
    return [(match, row) for match, row in pairs if match and match.file != SEVERAL]


def _join(sheet: Sheet, table: str, count: int, wanted: Sequence[str], bins: int | None) -> Joined:
    matched = _matched(sheet)
    columns = {
        column: [row[column] for _, row in matched]
        for column in range(len(sheet.header))
        if column != sheet.name_column
    }
    attributes = read_attributes(columns, sheet.header, wanted, bins, table)
    labels = {name: Labels.of([*values, ""]) for name, values in attributes.values.items()}

    row_of, problems = [-1] * count, [f"it has no row in {table}"] * count
    values = list(zip(*attributes.values.values(), strict=True)) or [()] * len(matched)
    for number, ((match, _), own) in enumerate(zip(matched, values, strict=True)):
        file, rival = match.file, row_of[match.file]
        if rival < 0 or match.looseness < matched[rival][0].looseness:
            row_of[file] = number
            problems[file] = f"its row in {table} has no {list(labels)[own.index('')]}" if "" in own else ""
        elif match.looseness == matched[rival][0].looseness and own != values[rival]:
            problems[file] = f"its rows in {table} disagree"

    for several, fault in ((False, "name no usable file"), (True, "fit several files, so add their folders")):
        pairs = zip(sheet.matches, sheet.rows, strict=True)
        lost = [
            row[sheet.name_column] or "(blank)"
            for match, row in pairs
            if (match and match.file == SEVERAL if several else not match)
        ]
        if lost:
            more = ", ..." if lost[10:] else "."
            attributes.notes.append(
                f"{len(lost):,} of the rows of {table} {fault}: {', '.join(lost[:10])}{more}"
            )
    rows = np.array(row_of)
    sides = np.array(
        [SIDE_WORDS.get(word, UNUSED) for word in attributes.sides or [""] * len(matched)] + [UNUSED]
    )
    labels = {name: column.at(rows) for name, column in labels.items()}
    return Joined(labels, Labels.of(problems), sides[rows], attributes.notes, attributes.binned)
