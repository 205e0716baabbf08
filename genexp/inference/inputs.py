"""The files that a user gives to a trained model."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import torch
from torch import Tensor

from genexp.console import log
from genexp.data.batches import to_model_range
from genexp.data.inputs import read_pixels, read_points
from genexp.data.io.audio import read_sound
from genexp.data.io.files import File, Unreadable
from genexp.data.io.listing import describe, list_files
from genexp.data.spec import Field
from genexp.errors import UserError

T = TypeVar("T")


def inputs_in(path: Path, kind: str, out: Path | None = None) -> list[File]:
    """The files of `kind`, without the earlier results that an `out` inside the input folder would hold."""
    listing = list_files(path, kind)
    for line in (*listing.notes, *(f"Skipped {describe(skipped)}" for skipped in listing.skipped)):
        log.warning("%s", line)
    root = listing.root.resolve()
    if out is None or root not in (out := out.resolve()).parents:
        return listing.files
    return [file for file in listing.files if out not in (root / file.name).parents]


def identity(file: File) -> tuple[object, ...]:
    """Changes with the file's content, as far as its size and date tell, and not when its folder is moved."""
    return file.name, *file.stamp[:2]


def readable(
    files: Iterable[File], read: Callable[[File], T], may_be_empty: bool = False
) -> Iterator[tuple[File, T]]:
    """Each file and what `read` makes of it. One that cannot be read is named and skipped."""
    found = may_be_empty
    for file in files:
        try:
            content = read(file)
        except Unreadable as error:
            log.warning("%s Skipped it.", error)
        else:
            found = True
            yield file, content
    if not found:
        raise UserError("No input file could be read. Give files like those that the model was trained on.")


def read_item(file: File | Path, field: Field) -> Tensor:
    """A picture, fitted to the size and palette of `field`; or a whole recording."""
    if field.kind == "sound":
        return torch.tensor(read_sound(file, field.sample_rate))[None]
    return to_model_range(torch.tensor(read_pixels(file, field, field.shape[1:])))


def read_items(path: Path, field: Field, out: Path | None = None) -> Iterator[tuple[str, Tensor]]:
    """Each item's name and value."""
    if field.kind == "points":
        names, points = read_points(path, field)
        return zip(names, torch.from_numpy(points), strict=True)
    items = readable(inputs_in(path, field.kind, out), lambda file: read_item(file, field))
    return ((file.name, item) for file, item in items)
