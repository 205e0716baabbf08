"""The last steps of every source: vocabularies, splits, a palette, a spec and a fingerprint."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from genexp.data.cache import key_of
from genexp.data.dataset import Dataset, Table
from genexp.data.io.listing import describe, natural
from genexp.data.quantise import quantise
from genexp.data.spec import Colour, DataSpec, Field, Fit, Form
from genexp.data.splits import SPLITS, TEST, TRAIN, UNUSED, VAL, split
from genexp.errors import UserError


@dataclass
class Items:
    """Decoded rows that are not yet split."""

    arrays: dict[str, np.ndarray]
    digests: np.ndarray  # equal for exact copies
    sides: np.ndarray  # TRAIN, unless the source itself holds a row out or leaves it UNUSED
    labels: dict[str, np.ndarray] = field(default_factory=dict)  # attribute -> each row's value, as text
    names: Sequence[str] = ()
    skipped: list[dict[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def skip(self, rows: np.ndarray, reason: str) -> None:
        """Leave out the rows where a mask is true."""
        for row in np.flatnonzero(rows & (self.sides != UNUSED)).tolist():
            self.skipped.append({"name": self.names[row] if self.names else str(row), "reason": reason})
        self.sides = np.where(rows, UNUSED, self.sides)


def divide(
    items: Items, held_out: float, label: str = "label", fewest: int = 5
) -> tuple[Table, dict[str, Field]]:
    """Split the items. Also returns the field of their labels, if they have any.

    A held-out split of under `fewest` items is left empty, since a score on it would be noise.
    """
    if TRAIN not in items.sides:
        why = f"skipped, as was {describe(items.skipped[-1])}" if UNUSED in items.sides else "held out"
        raise UserError(f"Nothing is left to train on: every training item is {why}.")
    vocabularies, numbers = {}, np.zeros((len(items.sides), len(items.labels)), np.int64)
    for column, (attribute, values) in enumerate(items.labels.items()):
        words, word_of = np.unique(values, return_inverse=True)
        known = sorted(words[np.unique(word_of[items.sides == TRAIN])].tolist(), key=natural)
        number_of = {word: number for number, word in enumerate(known)}
        found = np.array([number_of.get(word, -1) for word in words.tolist()])[word_of]
        items.skip(found < 0, f"no training item has its {attribute}")
        vocabularies[attribute], numbers[:, column] = tuple(known), found.clip(0)

    for side, name in ((VAL, "validation"), (TEST, "test")):
        held = items.digests[items.sides == side]
        if items.names and len(held) and (n := np.isin(held, items.digests[items.sides == TRAIN]).sum()):
            items.notes.append(f"{n:,} of the {name} items have an exact copy among the training files.")
    sides = split(items.sides, items.names, items.digests, numbers, held_out, fewest)
    table = Table(
        {**items.arrays},
        {name: np.flatnonzero(sides == side) for name, side in SPLITS.items()},
        items.names,
        items.digests,
    )
    if not vocabularies:
        return table, {}
    table.arrays[label] = numbers
    return table, {label: Field("labels", (len(vocabularies),), vocabularies=vocabularies)}


def assemble(form: Form, fields: dict[str, Field], tables: list[Table], parts: Sequence[Items]) -> Dataset:
    spec = DataSpec(form, fields)
    content: list[object] = [spec.to_dict(), *(items.digests for items in parts)]
    for table in tables:
        content += table.splits.values()
        content += [array for name, array in table.arrays.items() if name.startswith("label")]
    skipped = [entry for items in parts for entry in items.skipped]
    notes = list(dict.fromkeys(note for items in parts for note in items.notes))
    return Dataset(spec, tables, key_of(*content), skipped, notes)


def picture_set(
    *parts: Items,
    colours: int | tuple[Colour, ...] | None = None,
    held_out: float = 0.1,
    background: Colour = (255, 255, 255),
    fit: Fit = "crop",
    source: object = None,
) -> Dataset:
    """A data set of one part, or of two unpaired ones. `colours` is a palette, or the size of one to find.

    `source` says where a user's pictures lie, so that after an edit their reduced copy replaces the old one.
    """
    fields, tables = {}, []
    for items in parts:
        table, labels = divide(items, held_out, f"label_{next(iter(items.arrays))}" if parts[1:] else "label")
        for name, pixels in items.arrays.items():
            if isinstance(colours, int):
                content = key_of(items.digests)
                key = (source or content, name, pixels.shape[1:], background, fit)
                table.arrays[name], palette = quantise(pixels, table.splits["train"], colours, key, content)
            else:
                palette = colours or ()
            fields[name] = Field("picture", pixels.shape[1:], palette, tuple(background), fit)
        fields |= labels
        tables.append(table)
    return assemble(
        "unpaired" if parts[1:] else "pictures" if "x" in fields else "paired", fields, tables, parts
    )
