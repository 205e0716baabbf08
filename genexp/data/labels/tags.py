"""Cells that hold several labels: "aqua hair blue eyes", or a list of tags."""

import re
from collections import Counter
from collections.abc import Sequence

from PIL import ImageColor

COLOURS = {*ImageColor.colormap, "blond", "blonde"}
BETWEEN_TAGS, COUNT = re.compile(r"[\t;|,]"), re.compile(r":\s*[0-9]+\s*$")

Tags = list[set[str]]


def named_values(cells: Sequence[str]) -> dict[str, list[str]]:
    """Read cells such as "aqua hair blue eyes", if most of them name the same two or more attributes."""
    if not any(" " in cell or "," in cell or ";" in cell for cell in set(cells)):
        return {}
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


def tag_lists(cells: Sequence[str]) -> Tags:
    """Each cell's tags, if the cells are lists such as "red hair; hat; rain", perhaps with counts."""
    distinct = set(cells) - {""}
    if 2 * sum(bool(BETWEEN_TAGS.search(cell)) for cell in distinct) <= len(distinct):
        return []
    tags_of = {
        cell: {" ".join(COUNT.sub("", tag).lower().split()) for tag in BETWEEN_TAGS.split(cell)} - {""}
        for cell in distinct
    }
    rows = [tags_of.get(cell, set()) for cell in cells]
    if 2 * sum(bool(COUNT.search(cell)) for cell in distinct) > len(distinct):
        return rows
    is_regular = Counter(map(len, rows)).most_common(1)[0][1] > 0.9 * len(rows)
    # Tags recur in other company. The halves of "Paris, France" or of "1,5" hardly do.
    recur = len(words := set().union(*rows)) < len(distinct) and not "".join(words).isdigit()
    return rows if recur and not (is_regular and named_values(cells)) else []


def from_tags(rows: Tags, name: str) -> list[str]:
    """For a tag, yes or no. For the last word of tags, what comes before it, or "" unless just one has it."""
    counts = Counter(tag for tags in rows for tag in tags)
    values = {tag: tag.removesuffix(f" {name}") for tag in counts if tag.endswith(f" {name}")}
    if counts[name] > sum(counts[tag] for tag in values):
        return ["yes" if name in tags else "no" for tags in rows]
    if len(coloured := {tag: value for tag, value in values.items() if value in COLOURS}) > 1:
        values = coloured  # "long hair" is no rival of "red hair"
    found = ([values[tag] for tag in tags & values.keys()] for tags in rows)
    return [each[0] if len(each) == 1 else "" for each in found] if values else []


def likely_attributes(rows: Tags) -> list[str]:
    """The last words that several tags share, and then the commonest tags."""
    counts = Counter(tag for tags in rows for tag in sorted(tags))
    endings = Counter(tag.rpartition(" ")[2] for tag in counts if " " in tag)
    shared = [word for word, count in endings.most_common(2) if count > 1]
    return shared + [tag for tag, _ in counts.most_common(8)]
