"""Samples as files, in bounded memory."""

import math
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from typing import Any

import torch
from torch import Tensor

from genexp.data.measurements import suffixes_for
from genexp.data.sources.palette import COLOUR_MAP, PIXELS
from genexp.data.spec import Field
from genexp.evaluation.captions import captioned
from genexp.evaluation.media import Media, Sound, sheet, show, to_images
from genexp.inference.output import Output
from genexp.inference.palette_lines import colours_of, to_lines
from genexp.inference.writing import lines_file, media_file, results_of, table_file
from genexp.limits import require_disk
from genexp.models.conditions import words_for
from genexp.models.protocols import Samples

Blocks = Iterator[tuple[Tensor, Tensor | None]]
Draw = Callable[[int], Blocks]  # the items from this number on

ITEMS_PER_GRID = 1024
THREADS_FROM = 2**13  # numbers in an item; a smaller one is written faster than it is handed to a thread
SMALLEST_FILE = 512  # bytes of a disk


def next_seed(output: Output) -> int:
    """That of this command's unfinished draw, or else one that the folder has not seen."""
    if (unfinished := output.notes.get(output.work)) is not None:
        return unfinished
    files = sum(not path.name.startswith(".") for path in output.folder.glob("*"))
    return max(files, output.notes.get("largest_seed", -1) + 1)


def write_samples(
    output: Output, model: Samples, draw: Draw, n: int, seed: int, suffix: str, together: bool
) -> None:
    field = model.spec["x"]
    colours = colours_of(field) if suffix == "txt" else None
    is_table = colours is not None or (field.kind == "points" and not together)
    least = math.prod(field.shape) * (0.05 if field.kind == "picture" else 2)
    size = least if together or is_table else least + SMALLEST_FILE
    require_disk(n * size, output.folder, f"{n:,} samples", "Lower -n.")

    step = n if is_table else ITEMS_PER_GRID if together else 1  # items in a file

    def item(start: int) -> tuple[int, ...]:
        return seed, start, min(n, start + step)

    first = next((start for start in range(0, n, step) if not output.has(item(start))), None)
    if first is not None:
        blocks = draw(first)
        blocks = chain([next(blocks)], blocks)  # a bad setting is refused before any folder is made
        output.note(**{output.work: seed, "largest_seed": max(seed, output.notes.get("largest_seed", seed))})
        if colours is not None:
            lines = (line for x, _ in blocks for line in to_lines(x, colours))
            output.write([lines_file("colours", COLOUR_MAP, torch.tensor(field.palette))])
            output.write([lines_file(item(0), PIXELS, lines)])
        elif is_table:
            rows = chain(filter(None, [field.columns]), (row for x, _ in blocks for row in x.tolist()))
            output.write([table_file(item(0), "samples.csv", rows)])
        elif together:
            for start, media in zip(range(first, n, step), _grids(model, blocks), strict=True):
                output.write([media_file(item(start), f"grid.{suffix}", media, field.background)])
        else:
            _write_singly(output, model, blocks, iter(range(first, n)), item, max(5, len(str(n - 1))), suffix)
    output.note(**{output.work: None})


def _words(model: Samples, labels: Tensor | None, count: int) -> list[str]:
    if labels is None or model.condition_field is None:
        return [""] * count
    return [words_for(model.condition_field, row) for row in labels.tolist()]


def _grids(model: Samples, blocks: Blocks) -> Iterator[Media]:
    field = model.spec["x"]
    # Pictures are held as bytes, since a thousand large ones fill gigabytes as floats.
    items: Iterator[tuple[Any, str]] = chain.from_iterable(
        zip(to_images(x) if field.kind == "picture" else x.cpu(), _words(model, labels, len(x)), strict=True)
        for x, labels in blocks
    )
    while group := list(islice(items, ITEMS_PER_GRID)):
        shown, words = map(list, zip(*group, strict=True))
        if field.kind == "picture":
            yield sheet(captioned(shown, words) if len(set(words)) > 1 else shown)
        else:
            yield show(torch.stack(shown), field)


def _write_singly(
    output: Output,
    model: Samples,
    blocks: Blocks,
    numbers: Iterator[int],
    item: Callable[[int], object],
    digits: int,
    suffix: str,
) -> None:
    field = model.spec["x"]
    with ThreadPoolExecutor(torch.get_num_threads()) as pool:
        spread: Any = pool.map if math.prod(field.shape) >= THREADS_FROM else map
        for x, labels in blocks:
            pieces = []
            for media, words, number in zip(
                _each(x, field, suffix), _words(model, labels, len(x)), numbers, strict=False
            ):
                tag = re.sub(r"[^\w+.-]+", "_", f" {words}")[:61] if words else ""
                pieces.append(
                    media_file(item(number), f"{number:0{digits}d}{tag}.{suffix}", media, field.background)
                )
            output.write(pieces, spread)


def _each(x: Tensor, field: Field, suffix: str) -> list[Any]:
    if field.kind == "sound":
        return [Sound(clip[0], field.sample_rate) for clip in x.cpu().numpy()]
    keeps_units = f".{suffix}" in suffixes_for(field.own_type, field.shape[0])
    return list(results_of(x, field) if keeps_units else to_images(x))
