"""The files that a user gives to a trained model."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from genexp.console import log
from genexp.data.batches import to_model_range
from genexp.data.io.audio import read_sound
from genexp.data.io.files import File, Unreadable, read_text
from genexp.data.io.listing import describe, list_files
from genexp.data.pictures import read_picture
from genexp.data.quantise import snap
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
    pixels = read_picture(file, field.shape[0], field.shape[1:], field.background, field.fit)
    return to_model_range(torch.tensor(in_palette(pixels, field)))


def in_palette(pixels: np.ndarray, field: Field) -> np.ndarray:
    """A uint8 (C, H, W) picture in the colours that training reduced its pictures to."""
    return snap(pixels[None], np.array(field.palette, np.uint8))[0] if field.palette else pixels


def read_items(path: Path, field: Field, out: Path | None = None) -> Iterator[tuple[str, Tensor]]:
    """Each item's name and value."""
    if field.kind == "points":
        return _read_points(path, field.shape[0])
    items = readable(inputs_in(path, field.kind, out), lambda file: read_item(file, field))
    return ((file.name, item) for file, item in items)


def _read_points(path: Path, size: int) -> Iterator[tuple[str, Tensor]]:
    cure = f"This model takes points: give a text file with {size} numbers on each line."
    if path.is_dir():
        raise UserError(f"{path} is a folder. {cure}")
    for number, line in enumerate(read_text(path).strip().splitlines() or [""], 1):
        try:
            point = torch.tensor([float(word) for word in line.replace(",", " ").split()])
        except ValueError:
            point = torch.empty(0)
        if len(point) != size or not point.isfinite().all():
            raise UserError(f"Line {number} of {path} is not a point. {cure}")
        yield f"{path.name}:{number}", point
