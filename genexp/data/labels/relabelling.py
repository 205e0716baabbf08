"""Labels for data that has already been split."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from genexp.data.assembly import Items, numbered
from genexp.data.cache import key_of
from genexp.data.dataset import Dataset
from genexp.data.labels.attributes import Labels
from genexp.data.labels.labelling import LabelOptions, label
from genexp.data.spec import DataSpec, Field
from genexp.data.splits import SPLITS, UNUSED


def relabelled(data: Dataset, options: LabelOptions, root: Path) -> Dataset:
    """Every item stays in its split. Those that get no label are left out."""
    (table,) = data.tables
    count = len(table.arrays["x"])
    files = (
        Labels.of(table.names) if table.names else Labels([], np.arange(count))
    )  # a recording has many rows
    sides = np.full(files.codes.max() + 1, UNUSED)
    for split, rows in table.splits.items():
        sides[files.codes[rows]] = SPLITS[split]
    items = Items({}, np.empty(0), sides, names=files.words)
    label(items, options, root)
    vocabularies, numbers = numbered(items)
    used = (items.sides != UNUSED)[files.codes]
    splits = {split: rows[used[rows]] for split, rows in table.splits.items()}
    table = replace(table, arrays=table.arrays | {"label": numbers[files.codes]}, splits=splits)
    fields = data.spec.fields | {"label": Field("labels", (len(vocabularies),), vocabularies=vocabularies)}
    fingerprint = key_of(data.fingerprint, vocabularies, numbers, used)
    return Dataset(DataSpec(data.spec.form, fields), [table], fingerprint, items.skipped, items.notes)
