"""Where a user's items get their labels, and which of them are held out."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Literal
from unicodedata import normalize

import numpy as np
from pydantic import BeforeValidator

from genexp.data.assembly import Items
from genexp.data.io.decoding import Decoded
from genexp.data.labels.layout import read_layout
from genexp.data.labels.tables import label_by_table
from genexp.data.splits import TEST, TRAIN
from genexp.errors import UserError

ClassFolders = bool | Literal["auto"]
Names = Annotated[
    tuple[str, ...], BeforeValidator(lambda names: [names] if isinstance(names, str) else names)
]


def items_of(
    decoded: Decoded,
    notes: Sequence[str],
    root: Path,
    labels: Path | None = None,
    attributes: Sequence[str] = (),
    name_labels: Sequence[str] = (),
    class_folders: ClassFolders = "auto",
    test_files: str | None = None,
) -> Items:
    """Items with their sides and labels, but no arrays yet."""
    sides, classes = read_layout(decoded.names)
    items = Items({}, decoded.digests, sides, {}, decoded.names, [*decoded.skipped], [*notes])
    if test_files:
        _hold_out(items, test_files)
    if class_folders is True or (class_folders and not labels and not name_labels):
        _label_by_folder(items, classes, insist=class_folders is True)
    if name_labels:
        _label_by_name(items, name_labels)
    if labels:
        label_by_table(items, labels, root.name, attributes)
    return items


def _hold_out(items: Items, pattern: str) -> None:
    """Make the files whose path or name fits a shell pattern the test split."""
    chosen = np.array(
        [fnmatchcase(name, pattern) or fnmatchcase(name, f"*/{pattern}") for name in items.names]
    )
    if not chosen.any():
        raise UserError(f"data.test_files={pattern} fits no file. Their names look like {items.names[0]}.")
    items.sides = np.where(chosen, TEST, items.sides)


def _label_by_name(items: Items, attributes: Sequence[str]) -> None:
    """Take labels from the parts of names such as 7_jackson_32.wav. The attribute "_" passes a part over."""
    parts = [re.split(r"[_. -]+", normalize("NFC", Path(name).stem)) for name in items.names]
    for position, attribute in enumerate(attributes):
        if attribute != "_":
            items.labels[attribute] = np.array(["".join(part[position:][:1]) for part in parts])
            if not any(items.labels[attribute]):
                raise UserError(
                    f"data.name_labels takes {attribute} from part {position + 1} of a file's name, but "
                    f"{items.names[0]} has fewer. Parts are separated by _, -, a dot or a space."
                )
            items.skip(items.labels[attribute] == "", f"its name has no part for {attribute}")


def _label_by_folder(items: Items, classes: np.ndarray, insist: bool) -> None:
    """Unless the user insists, labels never cost a file."""
    trained = set(classes[items.sides == TRAIN].tolist()) - {""}
    outside = ~np.isin(classes, list(trained))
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
