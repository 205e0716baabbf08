"""The last steps of every source: vocabularies, splits, a palette, a spec and a fingerprint."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from genexp.data.cache import key_of
from genexp.data.dataset import Dataset, Table
from genexp.data.io.bit_depth import to_tones
from genexp.data.io.listing import describe, natural
from genexp.data.labels.attributes import Labels
from genexp.data.quantise import quantise
from genexp.data.spec import Colour, DataSpec, Field, Fit, Form
from genexp.data.splits import SPLITS, TEST, TRAIN, UNUSED, VAL, split
from genexp.errors import UserError
from genexp.unused import no_effect

HELD_OUT, FEWEST_STACKS = 0.1, 6
NEW_TRAITS = ("columns", "own_range", "own_type", "bands", "mask", "extent")


@dataclass
class Items:
    """Decoded rows that are not yet split."""

    arrays: dict[str, Any]  # `Rows` that have a `shape`
    digests: np.ndarray  # equal for exact copies
    sides: np.ndarray  # TRAIN, unless the source itself holds a row out or leaves it UNUSED
    labels: dict[str, Labels] = field(default_factory=dict)
    names: Sequence[str] = ()
    skipped: list[dict[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    traits: dict[str, dict[str, Any]] = field(default_factory=dict)  # what else each array's `Field` says
    # A user's data is split as it is before any table labels it: by these sides, and by its own classes.
    unlabelled_sides: np.ndarray | None = None
    strata: np.ndarray | None = None  # (N, 1), or (N, 0) if it has no classes
    fewest: int = 5  # a held-out split of fewer is left empty, since a score on it would be noise

    def paginate(self, pages: np.ndarray) -> None:
        """Turn each file into a row for each page. With enough files, each stays whole on one side."""
        file = np.repeat(np.arange(len(pages)), pages)
        page = np.arange(len(file)) - (pages.cumsum() - pages)[file]
        self.names = [f"{self.names[i]}[{n}]" for i, n in zip(file.tolist(), page.tolist(), strict=True)]
        self.digests, self.sides = self.digests[file], self.sides[file]
        self.labels = {name: labels.at(file) for name, labels in self.labels.items()}
        if self.unlabelled_sides is not None and self.strata is not None:
            self.unlabelled_sides, self.strata = self.unlabelled_sides[file], self.strata[file]
        if len(pages) >= FEWEST_STACKS:
            self.fewest = 1
        else:
            self.digests = self.digests + page.astype(np.uint64)
            self.notes.append("With so few files, held-out pages are neighbours of training pages.")

    def skip(self, rows: np.ndarray, reason: str) -> None:
        """Leave out the rows where a mask is true."""
        for row in np.flatnonzero(rows & (self.sides != UNUSED)).tolist():
            self.skipped.append({"name": self.names[row] if self.names else str(row), "reason": reason})
        self.sides = np.where(rows, UNUSED, self.sides)


def divide(items: Items, held_out: float, label: str = "label") -> tuple[Table, dict[str, Field]]:
    """Split the items. Also returns the field of their labels, if they have any."""
    if TRAIN not in items.sides:
        why = f"skipped, as was {describe(items.skipped[-1])}" if UNUSED in items.sides else "held out"
        raise UserError(f"Nothing is left to train on: every training item is {why}.")
    if held_out != HELD_OUT and VAL in items.sides and TEST in items.sides:
        no_effect("data.held_out", "the data brings its own validation and test splits")
    vocabularies, numbers = numbered(items)
    for side, name in ((VAL, "validation"), (TEST, "test")):
        held = items.digests[items.sides == side]
        if items.names and len(held) and (n := np.isin(held, items.digests[items.sides == TRAIN]).sum()):
            items.notes.append(f"{n:,} of the {name} items have an exact copy among the training files.")
    sides = _sides(items, numbers, held_out)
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


def numbered(items: Items) -> tuple[dict[str, tuple[str, ...]], np.ndarray]:
    """The training items' vocabularies, and (N, attributes) indices into them. Other values are skipped."""
    vocabularies, numbers = {}, np.zeros((len(items.sides), len(items.labels)), np.int64)
    for column, (attribute, (words, word_of)) in enumerate(items.labels.items()):
        known = sorted({words[code] for code in np.unique(word_of[items.sides == TRAIN])}, key=natural)
        number_of = {word: number for number, word in enumerate(known)}
        found = np.array([number_of.get(word, -1) for word in words])[word_of]
        items.skip(found < 0, f"no training item has its {attribute}")
        vocabularies[attribute], numbers[:, column] = tuple(known), found.clip(0)
    return vocabularies, numbers


def _sides(items: Items, labels: np.ndarray, share: float) -> np.ndarray:
    """The same with labels as without, unless they leave out most items or a class would go untrained."""
    given, used = items.unlabelled_sides, items.sides != UNUSED
    if given is None or 2 * used.sum() < (given != UNUSED).sum():
        return split(items.sides, items.names, items.digests, labels, share, items.fewest)
    strata = labels[:, :0] if items.strata is None else items.strata
    sides = split(given, items.names, items.digests, strata, share, items.fewest)
    sides[~used], free = UNUSED, items.sides == TRAIN
    for values in labels.T:
        lost = np.flatnonzero(free & ~np.isin(values, values[sides == TRAIN]))
        if len(lost):
            needed = lost[np.unique(values[lost], return_index=True)[1]]
            sides[free & np.isin(items.digests, items.digests[needed])] = TRAIN
    return sides


def assemble(form: Form, fields: dict[str, Field], tables: list[Table], parts: Sequence[Items]) -> Dataset:
    spec = DataSpec(form, fields)
    plain = spec.to_dict()
    for name, described in plain["fields"].items():  # so that what format 1 could read keeps its fingerprint
        plain["fields"][name] = {
            key: value for key, value in described.items() if value or key not in NEW_TRAITS
        }
    content: list[object] = [plain, *(items.digests for items in parts)]
    for table in tables:
        content += table.splits.values()
        content += [array for name, array in table.arrays.items() if name.startswith("label")]
    skipped = [entry for items in parts for entry in items.skipped]
    notes = list(dict.fromkeys(note for items in parts for note in items.notes))
    return Dataset(spec, tables, key_of(*content), skipped, notes)


def point_set(items: Items, held_out: float = HELD_OUT) -> Dataset:
    table, labels = divide(items, held_out)
    x = Field("points", items.arrays["x"].shape[1:], **items.traits.get("x", {}))
    return assemble("points", {"x": x, **labels}, [table], [items])


def picture_set(
    *parts: Items,
    colours: int | tuple[Colour, ...] | None = None,
    held_out: float = HELD_OUT,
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
            traits = items.traits.get(name, {})
            if isinstance(colours, int):
                if traits.get("own_range"):
                    pixels = to_tones(pixels[:], -1, 1)
                content = key_of(items.digests, traits)
                key = (source or content, name, pixels.shape[1:], background, fit)
                table.arrays[name], palette = quantise(pixels, table.splits["train"], colours, key, content)
            else:
                palette = colours or ()
            fields[name] = Field("picture", pixels.shape[1:], palette, tuple(background), fit, **traits)
        fields |= labels
        tables.append(table)
    return assemble(
        "unpaired" if parts[1:] else "pictures" if "x" in fields else "paired", fields, tables, parts
    )
