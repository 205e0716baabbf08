"""Users' own pictures, translated by a model."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import groupby, islice
from typing import Any

import torch
from PIL import ExifTags, Image

from genexp.data.batches import to_model_range
from genexp.data.inputs import read_pixels
from genexp.data.io.files import File, Unreadable, reading
from genexp.data.measurements import Measurement
from genexp.inference.inputs import readable
from genexp.inference.writing import results_of
from genexp.models.protocols import OTHER, Domain
from genexp.networks.picture_layers import resized

PIXELS_AT_ONCE, PICTURES_AT_ONCE = 2**18, 64
DATES = ("DateTimeOriginal", "DateTimeDigitized", "OffsetTime", "OffsetTimeOriginal", "OffsetTimeDigitized")


def translated(
    model: Any, files: Iterable[File], to: Domain, may_be_empty: bool = False
) -> Iterator[tuple[File, Image.Image | Measurement]]:
    """Each readable file's translation, at the file's size. Neighbours of one size share a batch."""
    source = model.spec[OTHER[to]]
    read = readable(
        files,
        lambda file: read_pixels(file, source),
        may_be_empty,
    )
    for (_, height, width), alike in groupby(read, lambda pair: pair[1].shape):
        size = max(1, min(PICTURES_AT_ONCE, PIXELS_AT_ONCE // (height * width)))
        while batch := dict(islice(alike, size)):
            x = torch.stack([torch.from_numpy(pixels) for pixels in batch.values()])
            y = model.translate(to_model_range(x.to(model.device)), to)
            yield from zip(batch, results_of(resized(y, (height, width)), model.spec[to]), strict=True)


def dates_of(file: File) -> bytes:
    """EXIF with the picture's dates, by which albums sort it, and nothing else: no place, no thumbnail."""
    kept = Image.Exif()
    with suppress(Unreadable), reading(file) as stream, Image.open(stream) as image:
        if image.format == "PNG" and "exif" not in image.info:  # Pillow would decode it to look further
            return b""
        exif = image.getexif()
        kept.update(_texts(exif, ["DateTime"]))
        if taken := _texts(exif.get_ifd(ExifTags.IFD.Exif), DATES):
            kept[ExifTags.IFD.Exif] = taken
    return kept.tobytes() if kept else b""


def _texts(tags: Mapping[int, Any], names: Iterable[str]) -> dict[int, str]:
    numbers = (int(ExifTags.Base[name]) for name in names)
    return {number: tags[number] for number in numbers if isinstance(tags.get(number), str)}
