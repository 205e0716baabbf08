"""Writes pictures, sounds and points as files, in bounded memory."""

import math
import re
import zlib
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from genexp.data.pictures import WHITE
from genexp.data.spec import Colour, Field
from genexp.evaluation.media import Media, Sound, sheet, show, to_images
from genexp.files import fresh_path
from genexp.models.conditions import words_for
from genexp.models.protocols import Samples

Blocks = Iterator[tuple[Tensor, Tensor | None]]

ITEMS_PER_GRID = 1024
THREADS_FROM = 2**13  # numbers in an item; a smaller one is written faster than it is handed to a thread
FORMATS: dict[str, dict[str, Any]] = {
    # Run lengths only: several times as fast as zlib's search, and about as small.
    ".png": {"format": "PNG", "compress_type": zlib.Z_RLE},
    ".webp": {"format": "WEBP", "lossless": True},
    ".bmp": {"format": "BMP"},
    **{suffix: {"format": "TIFF"} for suffix in (".tif", ".tiff")},
    **{suffix: {"format": "JPEG", "quality": 95, "subsampling": 0} for suffix in (".jpg", ".jpeg", ".jfif")},
}
OPAQUE = {".jpg", ".jpeg", ".jfif", ".bmp"}


def write(media: Media, path: Path, background: Colour = WHITE) -> None:
    """Save in the format of `path`'s suffix, under a fresh name if that one is taken."""
    if isinstance(media, Sound):
        media.save(fresh_path(path))
        return
    suffix = path.suffix.lower()
    if media.mode == "RGBA" and suffix in OPAQUE:
        media = Image.alpha_composite(Image.new("RGBA", media.size, background), media).convert("RGB")
    content = BytesIO()  # Pillow takes longer to open and close a file than to encode a small picture
    media.save(content, **FORMATS[suffix])
    fresh_path(path).write_bytes(content.getbuffer())


def write_samples(blocks: Blocks, n: int, model: Samples, out: Path, format: str, together: bool) -> None:
    blocks = chain([next(blocks)], blocks)  # a bad condition is refused before any folder is made
    out.mkdir(parents=True, exist_ok=True)
    field = model.spec["x"]
    suffix = "wav" if field.kind == "sound" else format
    if together:
        for grid in _grids(blocks, field):
            write(grid, out / f"grid.{suffix}", field.background)
    elif field.kind == "points":
        with fresh_path(out / "samples.csv").open("w") as file:
            for block, _ in blocks:
                np.savetxt(file, block.cpu().numpy(), fmt="%.9g", delimiter=",")
    else:
        _write_singly(blocks, max(5, len(str(n - 1))), model, out, suffix)


def _grids(blocks: Blocks, field: Field) -> Iterator[Media]:
    if field.kind == "picture":  # held as bytes, since a thousand large ones fill gigabytes as floats
        return map(sheet, _groups(to_images(block) for block, _ in blocks))
    return (show(torch.stack(items), field) for items in _groups(block.cpu() for block, _ in blocks))


def _groups(blocks: Iterable[Iterable[Any]]) -> Iterator[list[Any]]:
    items = chain.from_iterable(blocks)
    while group := list(islice(items, ITEMS_PER_GRID)):
        yield group


def _write_singly(blocks: Blocks, digits: int, model: Samples, out: Path, suffix: str) -> None:
    field, numbers = model.spec["x"], count()

    def write_one(media: Media, name: str) -> None:
        write(media, out / f"{name}.{suffix}", field.background)

    with ThreadPoolExecutor(torch.get_num_threads()) as pool:
        spread: Any = pool.map if math.prod(field.shape) >= THREADS_FROM else map
        for block, labels in blocks:
            names = [f"{number:0{digits}d}" for number in islice(numbers, len(block))]
            if labels is not None and model.condition_field:
                words = (
                    re.sub(r"\W+", "_", words_for(model.condition_field, row)) for row in labels.tolist()
                )
                names = [f"{name}_{text[:60]}" for name, text in zip(names, words, strict=True)]
            if field.kind == "sound":
                list(spread(write_one, [Sound(x[0], field.sample_rate) for x in block.cpu().numpy()], names))
            else:
                list(spread(write_one, to_images(block), names))
