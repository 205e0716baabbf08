"""Where a user's items get their labels, and which of them are held out."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any, Literal
from unicodedata import normalize

import numpy as np
from pydantic import AfterValidator, BeforeValidator

from genexp.data.assembly import Items
from genexp.data.io.decoding import Decoded
from genexp.data.io.files import File, suffix_of
from genexp.data.io.listing import METADATA, Listing, locate
from genexp.data.io.tables import BINARY_TABLES, TABLE_SUFFIXES
from genexp.data.labels.attributes import Labels
from genexp.data.labels.joining import Joined, Tables, join, listed_sides
from genexp.data.labels.layout import are_storage_folders, read_layout
from genexp.data.released import as_format_1
from genexp.data.splits import TEST, TRAIN, UNUSED
from genexp.errors import UserError
from genexp.unused import no_effect


def _as_list(names: Any) -> Any:
    return [str(name) for name in (names if isinstance(names, list | tuple) else [names])]


def _table_or_pattern(text: str | Path) -> str | Path:
    is_table = Path(text).suffix.lower() in TABLE_SUFFIXES
    return Path(text) if is_table else str(text)


ClassFolders = bool | Literal["auto"]
Names = Annotated[tuple[str, ...], BeforeValidator(_as_list)]
TestFiles = Annotated[str | Path, AfterValidator(_table_or_pattern)]

CELEBA_SPLITS = re.compile(r"(.*/)?list_eval_partition\.(txt|csv)")


@dataclass(frozen=True)
class LabelOptions:
    labels: Path | None = None
    attributes: Sequence[str] = ()
    name_labels: Sequence[str] = ()
    class_folders: ClassFolders = "auto"
    test_files: str | Path | None = None
    encoding: str | None = None
    bins: int | None = None

    def refuse(self, reason: str, keys: Iterable[str]) -> None:
        for key in keys:
            if getattr(self, key) not in (getattr(LabelOptions, key), []):
                no_effect(f"data.{key}", reason)


def items_of(decoded: Decoded, listing: Listing, options: LabelOptions) -> Items:
    """Items with their sides and labels, but no arrays yet."""
    sides, folders = read_layout(decoded.names)
    items = Items({}, decoded.digests, sides, {}, decoded.names, [*decoded.skipped], [*listing.notes])
    classes = Labels.of(folders.tolist())
    if not as_format_1() and options.class_folders is not True and are_storage_folders(decoded.names):
        classes = Labels([""], classes.codes * 0)
    items.strata = classes.codes[:, None][:, : len(classes.words) - 1]
    label(items, options, listing.root, listing.tables, classes)
    return items


def label(
    items: Items,
    options: LabelOptions,
    root: Path,
    beside: Sequence[File] = (),
    classes: Labels | None = None,
    has_own_table: bool = False,
) -> None:
    """Set the items' sides and labels. `beside` are the tables among their files, `classes` their folders."""
    beside = () if as_format_1() else beside
    names = items.names or [str(row) for row in range(len(items.sides))]
    read = _hold_out(items, names, options, root, beside)
    joined, tables = _from_tables(items, names, options, root, beside)
    if not tables and not has_own_table:
        options.refuse("it applies to a table of labels, and data.labels names none", ("attributes", "bins"))
    elif joined and options.bins and not joined.binned:
        options.refuse(f"no attribute has numbers of more than {options.bins} values", ["bins"])
    if all(suffix_of(table) in BINARY_TABLES for table in (*read, *tables.values())) and not has_own_table:
        options.refuse("no table is read from a text file", ["encoding"])

    if joined:
        items.sides = np.where((joined.sides == UNUSED) | (items.sides != TRAIN), items.sides, joined.sides)
        items.notes += joined.notes
    items.unlabelled_sides = None if as_format_1() else items.sides
    by_folder = options.class_folders == "auto" and not (joined and joined.labels) and not options.name_labels
    if classes and (by_folder or options.class_folders is True):
        _label_by_folder(items, classes, insist=options.class_folders is True)
    _label_by_name(items, options.name_labels)
    if joined and joined.labels:
        for problem in sorted(set(joined.problems.words) - {""}):
            items.skip(joined.problems.among([problem]), problem)
        items.labels |= joined.labels


def _hold_out(
    items: Items, names: Sequence[str], options: LabelOptions, root: Path, beside: Sequence[File]
) -> list[File | Path]:
    """Apply `test_files`, or else CelebA's list. Returns the table that was read, if any."""
    given = options.test_files and _table_or_pattern(options.test_files)
    if isinstance(given, str) and given:
        chosen = np.array([fnmatchcase(name, given) or fnmatchcase(name, f"*/{given}") for name in names])
        if not chosen.any():
            raise UserError(f"data.test_files={given} fits no file. Their names look like {names[0]}.")
        items.sides = np.where(chosen, TEST, items.sides)
        return []
    tables = [_located(Path(given))] if given else [t for t in beside if CELEBA_SPLITS.fullmatch(t.name)][:1]
    for table in tables:
        sides = listed_sides(table, names, root.name, options.encoding)
        items.sides = np.where(sides == UNUSED, items.sides, sides)
        items.notes.append(f"{table.name} gives the split of {(sides != UNUSED).sum():,} of the items.")
    return list(tables)


def _from_tables(
    items: Items, names: Sequence[str], options: LabelOptions, root: Path, beside: Sequence[File]
) -> tuple[Joined | None, Tables]:
    """`labels`, with its namesakes in the other splits; or else the metadata files that a layout has."""

    def joined(tables: Tables) -> Joined:
        return join(tables, names, root.name, options.attributes, options.bins, options.encoding)

    def by_folder(tables: Iterable[File]) -> Tables:
        folders = {table.name.removesuffix(Path(table.name).name): table for table in tables}
        return {key: table for key, table in folders.items() if any(name.startswith(key) for name in names)}

    if options.labels:
        given = _located(options.labels)
        tables = by_folder(table for table in beside if Path(table.name).name == Path(given.name).name)
        among = any(os.path.realpath(str(table)) == os.path.realpath(str(given)) for table in tables.values())
        if not (among and (len(tables) > 1 or METADATA.fullmatch(given.name))):
            tables = {"": given}
        return joined(tables), tables

    if options.name_labels or options.class_folders is True:
        return None, {}
    if not (tables := by_folder(table for table in beside if METADATA.fullmatch(table.name))):
        return None, {}
    name = Path(next(iter(tables.values())).name).name
    if options.attributes or options.bins is not None:
        return joined(tables), tables
    try:
        found = joined(tables)
    except UserError as error:
        items.notes.append(f"{name} is not used. {error}")
        return None, tables
    if lost := int((~found.problems.among([""])).sum()):  # labels that nobody asked for never cost a file
        items.notes.append(
            f"{name} is not used, since {lost:,} of the files have no labels in it. "
            "To skip those, give it as data.labels, or name its columns in data.attributes."
        )
        return None, tables
    items.notes.append(f"The labels come from {name}.")
    return found, tables


def _located(table: Path) -> File | Path:
    return locate(Path(table).expanduser().absolute())


def _label_by_name(items: Items, attributes: Sequence[str]) -> None:
    """Take labels from the parts of names such as 7_jackson_32.wav. The attribute "_" passes a part over."""
    parts = [re.split(r"[_. -]+", normalize("NFC", Path(name).stem)) for name in items.names if attributes]
    for position, attribute in enumerate(attributes):
        if attribute != "_":
            items.labels[attribute] = values = Labels.of("".join(part[position:][:1]) for part in parts)
            if not any(values.words):
                raise UserError(
                    f"data.name_labels takes {attribute} from part {position + 1} of a file's name, but "
                    f"{items.names[0]} has fewer. Parts are separated by _, -, a dot or a space."
                )
            items.skip(values.among([""]), f"its name has no part for {attribute}")


def _label_by_folder(items: Items, classes: Labels, insist: bool) -> None:
    """Unless the user insists, labels never cost a file."""
    trained = {classes.words[code] for code in np.unique(classes.codes[items.sides == TRAIN])} - {""}
    outside = ~classes.among(trained)
    if len(trained) < 2:
        if insist:
            raise UserError("data.class_folders=true needs at least two sub-folders of training files.")
        return
    if outside.any() and not insist:
        items.notes.append(
            f"Folders are not used as classes, since {outside.sum():,} of the files, such as "
            f"{items.names[int(outside.argmax())]}, are in none of the training classes. "
            "Move those away or, with data=folder or audio, skip them with data.class_folders=true."
        )
        return
    items.skip(outside, "it is in none of the training classes' folders")
    items.labels["class"] = classes
