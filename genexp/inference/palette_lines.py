"""Pictures as lines of palette indices, the form of the course's pixel_color.txt."""

from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from rich.progress import track
from torch import Tensor

from genexp.console import console
from genexp.data.batches import to_model_range
from genexp.data.cache import key_of
from genexp.data.quantise import nearest_colour
from genexp.data.sources.palette import read_numbers
from genexp.data.spec import Field
from genexp.errors import UserError
from genexp.evaluation.media import sheet, to_images
from genexp.inference.complete import ITEMS_AT_ONCE
from genexp.inference.output import Output
from genexp.inference.writing import lines_file, media_file
from genexp.limits import require_disk, require_memory
from genexp.models.conditions import Condition, labels_for
from genexp.models.protocols import kept_count
from genexp.seeding import seeded

MOST_SHOWN = 1024


def colours_of(field: Field) -> Tensor:
    if not field.palette:
        raise UserError(
            "Lines of palette indices need a model with a palette: train with data=palette or data.colours=N."
        )
    return to_model_range(torch.tensor(field.palette, dtype=torch.uint8))


def to_lines(pictures: Tensor, colours: Tensor) -> Tensor:
    return nearest_colour(pictures.cpu(), colours).flatten(1)


def to_pictures(lines: Tensor, field: Field) -> Tensor:
    return colours_of(field)[lines].mT.unflatten(2, field.shape[1:])


def read_beginnings(path: Path, field: Field, keep: float | None) -> tuple[Tensor, Tensor]:
    """The kept part of each line, padded with zeros to a whole picture; and its number of rows.

    One bad line refuses the file: skipping it would shift all later answers.
    """
    classes, (_, height, width) = len(colours_of(field)), field.shape
    asked, found = kept_count(0.5 if keep is None else keep, height), read_numbers(path)
    require_memory(16 * len(found) * height * width, f"{len(found):,} lines", "Split the file.")
    lines, rows = np.zeros((len(found), height * width), np.int64), []
    for padded, (number, line) in zip(lines, found.items(), strict=True):
        has = f"Line {number} of {path} has {len(line):,} indices"
        if len(line) > len(padded):
            raise UserError(f"{has}, but this model's pictures have {height} x {width} pixels.")
        kept = len(line) if keep is None and len(line) < len(padded) else asked * width
        if kept == len(padded):
            raise UserError(f"--keep leaves none of this model's {height} rows to draw: lower it.")
        if kept > len(line):
            raise UserError(f"{has}, and --keep {keep} needs {kept:,}. Leave --keep out to keep them all.")
        if kept % width:
            raise UserError(f"{has}, which are not whole rows of {width}. Give --keep to keep fewer.")
        if (largest := line[:kept].max(initial=0)) >= classes:
            raise UserError(
                f"Line {number} of {path} uses colour {largest}, but this model's go from 0 to {classes - 1}."
            )
        padded[:kept] = line[:kept]
        rows.append(kept // width)
    return torch.from_numpy(lines), torch.tensor(rows)


def write_endings(
    output: Output,
    model: Any,
    path: Path,
    keep: float | None,
    count: int,
    seed: int,
    condition: Condition,
    **options: Any,
) -> None:
    """Each of `count` files has a whole line for each line of `path`, and a picture of them beside it."""
    field = model.spec["x"]
    lines, rows = read_beginnings(path, field, keep)
    require_disk(2 * count * lines.numel(), output.folder, f"{count:,} files of endings", "Lower -n.")
    labels_at = labels_for(getattr(model, "condition_field", None), condition, seed)

    def finished(block: Tensor, number: int) -> Tensor:
        given, share = lines[block], int(rows[block[0]]) / field.shape[1]
        first = (number - 1) * len(lines) + int(block[0])
        labels = None if condition is None else labels_at(range(first, first + len(block)))
        with seeded(model.device, seed, "complete", first), torch.no_grad():
            x = to_pictures(given, field).to(model.device)
            x = model.complete(x, share, None if labels is None else labels.to(x.device), **options)
        # The given indices stand, even where two of the palette's colours are the same.
        is_kept = torch.arange(given.shape[1]) < rows[block, None] * field.shape[2]
        return torch.where(is_kept, given, to_lines(x, colours_of(field)))

    blocks = list(chain(*((rows == each).nonzero()[:, 0].split(ITEMS_AT_ONCE) for each in rows.unique())))
    source = key_of(path.name, lines.numpy(), rows.numpy())
    for number in track(range(1, count + 1), "Drawing", console=console, transient=True):
        item, name = (source, number), f"{path.stem}_{number}"
        if not output.has(item):
            whole = torch.empty_like(lines)
            for block in blocks:
                whole[block] = finished(block, number)
            shown = sheet(to_images(to_pictures(whole[:MOST_SHOWN], field)))
            output.write(
                [media_file((*item, "png"), f"{name}.png", shown), lines_file(item, f"{name}.txt", whole)]
            )
