"""What a user is told about a data set before it is used."""

import numpy as np

from genexp.console import log
from genexp.data.dataset import Dataset, Table
from genexp.data.io.listing import describe

MOST_LISTED = 20
MOST_VALUES = 12


def announce(data: Dataset) -> None:
    """Log the data's shape, splits and labels, its notes, and the files that were skipped."""
    for table in data.tables:
        fields = {name: data.spec[name] for name in table.arrays if name in data.spec}
        shapes = [
            ("" if name == "x" else f"{name} ")
            + ("x".join(map(str, field.shape)) + " numbers" * (field.kind == "points"))
            + (f" in {len(field.palette)} colours" if field.palette else "")
            for name, field in fields.items()
            if field.kind != "labels"
        ]
        counts = ", ".join(f"{len(rows):,} {split}" for split, rows in table.splits.items())
        log.info(f"Data: {', '.join(shapes)}; {counts}{' windows' if data.spec.form == 'sound' else ''}.")
        for field in fields.values():
            for attribute, values in field.vocabularies.items():
                more = f", ... ({len(values):,} in all)" if values[MOST_VALUES:] else ""
                log.info(f"  {attribute}: {', '.join(values[:MOST_VALUES])}{more}")
    for note in data.notes:
        log.info(note)
    if data.skipped:
        lines = [f"Skipped {len(data.skipped):,}:", *map(describe, data.skipped[:MOST_LISTED])]
        if data.skipped[MOST_LISTED:]:
            lines.append("... `genexp inspect` lists them all in its report.json.")
        log.warning("\n  ".join(lines))


def item_rows(table: Table) -> np.ndarray:
    """The rows in use, in the source's order. A recording counts once, by its first window."""
    rows = np.sort(np.concatenate(list(table.splits.values())))
    if table.names:
        return rows[np.sort(np.unique(np.array(table.names, object)[rows], return_index=True)[1])]
    return rows
