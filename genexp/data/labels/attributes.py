"""The columns of a label table as attributes."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from unicodedata import normalize

from genexp.errors import UserError, suggest

Column = list[str]

ROW_NUMBERS = ("", "#", "index", "row", "unnamed: 0")  # their headings
NO_VALUE = re.compile(r"|#?n/a|nan|null|#[a-z/0]+[!?]")  # as people, pandas and Excel write it
WHOLE_NUMBER = re.compile(r"-?[0-9]+(\.00?|(\.[0-9]+)?e\+[0-9]+)?")


def read_attributes(
    columns: dict[int, Column], header: Sequence[str], wanted: Sequence[str], table: Path
) -> tuple[dict[str, Column], list[str]]:
    """Each attribute's value in each row, "" where it has none; and notes for the user."""
    columns = {number: cells for number, cells in columns.items() if any(cells)}
    if any(header) and header[0].lower() in ROW_NUMBERS and len(columns) > 1:
        columns.pop(0, None)
    attributes: dict[str, Column] = {}
    tagged: set[str] = set()
    for number, cells in columns.items():
        cells = [" ".join(normalize("NFC", cell).split()) for cell in cells]
        heading = " ".join(header[number].lower().split()) or (
            "label" if len(columns) == 1 else f"column {number + 1}"
        )
        tagged.update(tags := _split_tags(cells))
        for name, values in (tags or {heading: cells}).items():
            attributes[f"{name} {number + 1}" if name in attributes else name] = _one_spelling(values)
    if not attributes:
        raise UserError(f"{table} names the files but gives them no labels. Add a column of labels.")

    for name in wanted:
        if name.lower() not in attributes:
            raise UserError(f"{table} has no attribute '{name}'. {suggest(name, attributes)}")
    classes = [name for name, values in attributes.items() if name in tagged or _is_class(values)]
    chosen = [name.lower() for name in wanted] or classes
    notes = []
    if chosen and not wanted and (rest := [name for name in attributes if name not in chosen]):
        notes.append(
            f"Not used as labels, being mostly blank, constant or nearly all different in {table.name}: "
            f"{', '.join(rest)}. Choose for yourself with data.attributes."
        )
    return {name: attributes[name] for name in chosen or attributes}, notes


def _split_tags(cells: Column) -> dict[str, Column]:
    """Read cells such as "aqua hair blue eyes", if most of them name the same two or more attributes."""
    rows = [re.findall(r"[^\s,;]+", cell.lower()) for cell in cells]
    shapes = Counter(tuple(words[1::2]) for words in rows if words and len(words) % 2 == 0)
    names = max(shapes, key=shapes.__getitem__, default=())
    if len(set(names)) < 2 or 2 * sum(set(names) <= set(words) for words in rows) <= sum(map(bool, rows)):
        return {}
    tags = {name: [""] * len(rows) for name in names}
    for row, words in enumerate(rows):
        start = 0
        for end, word in enumerate(words):
            if word in tags:
                tags[word][row], start = " ".join(filter(None, [tags[word][row], *words[start:end]])), end + 1
    return tags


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
    return 2 * len(filled) > len(values) and 1 < len(set(filled)) < max(0.9 * len(filled), 13)
