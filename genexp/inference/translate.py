"""Users' own pictures, translated by a model."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, islice
from typing import Any, NamedTuple

import torch
from PIL import ExifTags, Image
from torch import Tensor

from genexp.data.animations import Animation, read_animation
from genexp.data.batches import to_model_range
from genexp.data.inputs import read_pixels
from genexp.data.io.files import File, Unreadable, reading
from genexp.data.measurements import Measurement
from genexp.inference.inputs import readable
from genexp.inference.writing import results_of
from genexp.models.protocols import OTHER, Domain
from genexp.networks.picture_layers import resized
from genexp.seeding import derive_seed

PIXELS_AT_ONCE, PICTURES_AT_ONCE = 2**18, 64
DATES = ("DateTimeOriginal", "DateTimeDigitized", "OffsetTime", "OffsetTimeOriginal", "OffsetTimeDigitized")


class Wanted(NamedTuple):
    file: File
    answer: int = 0  # which of several


Result = Image.Image | Measurement | Animation


def translated(
    model: Any,
    wanted: Iterable[Wanted],
    to: Domain,
    scale: float | None = None,
    seed: int = 0,
    may_be_empty: bool = False,
) -> Iterator[tuple[Wanted, Result]]:
    """Each readable file's translations, at the file's size. Neighbours of one size share a batch."""
    source = model.spec[OTHER[to]]
    answers = {file: list(group) for file, group in groupby(wanted, lambda each: each.file)}
    read = readable(answers, lambda f: read_animation(f, source) or read_pixels(f, source), may_be_empty)
    jobs = ((each, content) for file, content in read for each in answers[file])
    for is_animated, alike in groupby(jobs, lambda job: isinstance(job[1], Animation)):
        if not is_animated:
            yield from _of_stills(model, alike, to, scale, seed)
            continue
        for each, animation in alike:
            assert isinstance(animation, Animation)
            frames = _of_stills(model, ((each, frame) for frame in animation.frames), to, scale, seed)
            yield each, replace(animation, frames=[frame for _, frame in frames])


def _of_stills(
    model: Any, jobs: Iterable[tuple[Wanted, Any]], to: Domain, scale: float | None, seed: int
) -> Iterator[tuple[Wanted, Result]]:
    for (_, height, width), alike in groupby(jobs, lambda job: job[1].shape):
        size = max(1, min(PICTURES_AT_ONCE, PIXELS_AT_ONCE // (height * width)))
        while batch := list(islice(alike, size)):
            names, pixels = zip(*batch, strict=True)
            x = to_model_range(torch.stack([torch.from_numpy(each) for each in pixels]).to(model.device))
            options: dict[str, Any] = {} if scale is None else {"scale": scale}
            if count := getattr(model, "noise_size", 0):
                options["z"] = torch.stack([_noise(each, count, seed) for each in names])
            y = model.translate(x, to, **options)
            yield from zip(names, results_of(resized(y, (height, width)), model.spec[to]), strict=True)


def _noise(wanted: Wanted, size: int, seed: int) -> Tensor:
    """The same for all frames of a file, and whatever files lie beside it."""
    generator = torch.Generator().manual_seed(derive_seed(seed, wanted.file.name, wanted.answer))
    return torch.randn(size, generator=generator)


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
