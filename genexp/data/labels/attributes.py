"""The columns of a table as attributes."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Annotated, NamedTuple
from unicodedata import normalize

import numpy as np
from annotated_types import Interval

from genexp.data.labels.layout import SIDE_WORDS
from genexp.data.labels.tags import from_tags, likely_attributes, named_values, tag_lists
from genexp.data.released import as_format_1
from genexp.errors import UserError, suggest

Column = list[str]
Bins = Annotated[int, Interval(ge=0, le=1000)]

ROW_NUMBERS = ("", "#", "index", "row", "unnamed: 0")  # their headings
NO_VALUE = re.compile(r"|#?n/a|nan|null|#[a-z/0]+[!?]")  # as people, pandas and Excel write it
WHOLE_NUMBER = re.compile(r"-?[0-9]+(\.00?|(\.[0-9]+)?e\+[0-9]+)?")
NUMBER = re.compile(r"[-+]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][-+]?[0-9]{1,3})?")
FEW_VALUES, DEFAULT_BINS = 13, 5


class Labels(NamedTuple):
    """One attribute: its values, and each row's index among them."""

    words: list[str]
    codes: np.ndarray

    @classmethod
    def of(cls, values: Iterable[str]) -> "Labels":
        index: dict[str, int] = {}
        codes = np.fromiter((index.setdefault(value, len(index)) for value in values), np.int32)
        return cls(list(index), codes)

    def at(self, rows: np.ndarray | slice) -> "Labels":
        return Labels(self.words, self.codes[rows])

    def among(self, words: Iterable[str]) -> np.ndarray:
        wanted = set(words)
        return np.array([word in wanted for word in self.words], bool)[self.codes]


@dataclass
class Attributes:
    values: dict[str, Column] = field(default_factory=dict)  # "" where a row has none
    sides: Column = field(default_factory=list)  # a column of train, val and test, if there is one
    notes: list[str] = field(default_factory=list)
    binned: bool = False


class NoClasses(UserError):
    """The table is readable, but nothing in it can serve as a label unless the user says how."""


def read_attributes(
    columns: dict[int, Column], header: Sequence[str], wanted: Sequence[str], bins: int | None, table: str
) -> Attributes:
    wanted, found = [" ".join(name.lower().split()) for name in wanted], Attributes()
    columns = {number: cells for number, cells in columns.items() if any(cells)}
    if any(header) and header[0].lower() in ROW_NUMBERS and len(columns) > 1:
        columns.pop(0, None)
    attributes: dict[str, Column] = {}
    tagged: set[str] = set()
    suggested: list[str] = []
    for number, cells in columns.items():
        heading = " ".join(header[number].lower().split()) or (
            "label" if len(columns) == 1 else f"column {number + 1}"
        )
        tidy = {cell: " ".join(normalize("NFC", cell).split()) for cell in set(cells)}
        words = {word.lower() for word in tidy.values()} - {""}
        if not as_format_1() and heading not in wanted and len(words) > 1 and words <= SIDE_WORDS.keys():
            found.sides = [tidy[cell].lower() for cell in cells]
            found.notes.append(f"The column '{heading}' of {table} gives the splits.")
            continue
        if not as_format_1() and heading not in wanted and (lists := tag_lists(cells)):
            suggested += likely_attributes(lists)
            tags = {name: values for name in wanted if (values := from_tags(lists, name))}
        else:
            tags = named_values(cells := [tidy[cell] for cell in cells])
            lists = []
        tagged.update(tags)
        for name, values in (tags or ({} if lists else {heading: cells})).items():
            attributes[f"{name} {number + 1}" if name in attributes else name] = _one_spelling(values)

    for name in wanted:
        if name not in attributes:
            raise UserError(f"{table} has no attribute '{name}'. {suggest(name, [*attributes, *suggested])}")
    quantities = {} if as_format_1() else _quantities(attributes, bins)
    classes = [k for k, v in attributes.items() if k in tagged or (k not in quantities and _is_class(v))]
    chosen = wanted or [name for name in attributes if name in classes or (bins and name in quantities)]
    if suggested and not wanted:
        advice = f"Choose with data.attributes, as in data.attributes=[{','.join(map(repr, suggested[:2]))}]."
        if not chosen:
            raise NoClasses(f"{table} holds lists of tags, such as {', '.join(suggested[2:])}. {advice}")
        found.notes.append(f"The lists of tags in {table} are not used as labels. {advice}")
    chosen = chosen or list(quantities) or _last_resort(attributes, table, bool(found.sides))
    if not wanted and (rest := [name for name in attributes if name not in chosen]):
        found.notes.append(
            f"Not used as labels, being mostly blank, constant, continuous or nearly all different in "
            f"{table}: {', '.join(rest)}. Choose for yourself with data.attributes."
        )
    for name in chosen:
        found.values[name] = attributes[name]
        if name in quantities:
            found.values[name], found.binned = _binned(quantities[name], bins or DEFAULT_BINS), True
            found.notes.append(
                f"The numbers of '{name}' are put into {len(set(found.values[name]) - {''})} bins of about "
                "equal counts. data.bins sets how many, and 0 makes each number a class."
            )
    return found


def _last_resort(attributes: dict[str, Column], table: str, may_be_empty: bool) -> list[str]:
    """Where no column looks like classes, those with few values will do."""
    few = [name for name, values in attributes.items() if as_format_1() or len(set(values)) < FEW_VALUES]
    if few or may_be_empty:
        return few
    if not attributes:
        raise NoClasses(f"{table} names the files but gives them no labels. Add a column of labels.")
    raise NoClasses(
        f"{table} has no column of classes: nearly every row has its own {', '.join(attributes)}, or none. "
        "To use one all the same, name it in data.attributes."
    )


def _one_spelling(values: Column) -> Column:
    """Cat, cat and CAT are one class, under its commonest spelling. So are 1 and 1.0."""
    counts = Counter(values)
    if len(counts) > 27 and all(len(value) < 2 for value in counts):
        return values  # letters, where the case is the label
    meaning = {value: normalize("NFKC", value).casefold().removesuffix(".") for value in counts}
    spelling = {meaning[value]: value for value in sorted(counts, key=lambda value: (counts[value], value))}
    for text in spelling:
        if NO_VALUE.fullmatch(text):
            spelling[text] = ""
    filled = [text for text in spelling if spelling[text]]
    if all(WHOLE_NUMBER.fullmatch(text) for text in filled):
        spelling |= {text: text if text.isdigit() else f"{float(text):.15g}" for text in filled}
    return [spelling[meaning[value]] for value in values]


def _is_class(values: Column) -> bool:
    """Ids, dates and remarks are not."""
    filled = [value for value in values if value]
    return 2 * len(filled) > len(values) and 1 < len(set(filled)) < max(0.9 * len(filled), FEW_VALUES)


def _quantities(attributes: dict[str, Column], bins: int | None) -> dict[str, np.ndarray]:
    """The columns to bin, with NaN for a blank. By default, whole numbers that recur are classes."""
    found = {}
    for name, values in attributes.items():
        words = set(values) - {""}
        if bins != 0 and len(words) > (bins or FEW_VALUES) and all(map(NUMBER.fullmatch, words)):
            numbers = np.array([value.replace(",", ".") or "nan" for value in values], float)
            if bins or np.nansum(numbers % 1) or 3 * len(words) > len(values):
                found[name] = numbers
    return found


def _binned(numbers: np.ndarray, bins: int) -> Column:
    """Named by their edges, such as 18..31: from the first up to the second."""
    edges = np.unique(np.nanquantile(numbers, np.linspace(0, 1, bins + 1), method="inverted_cdf"))
    names = [f"{low:.8g}..{high:.8g}" for low, high in pairwise(edges)]
    places = np.searchsorted(edges[1:-1], numbers, side="right")
    return [
        "" if is_blank else names[place] for place, is_blank in zip(places, np.isnan(numbers), strict=True)
    ]
