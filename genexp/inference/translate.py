"""Users' own pictures, translated by a model."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import Any

import torch
from PIL import Image

from genexp.data.batches import to_model_range
from genexp.data.io.files import File
from genexp.data.pictures import read_picture
from genexp.evaluation.media import to_images
from genexp.inference.inputs import readable
from genexp.models.protocols import OTHER, Domain
from genexp.networks.picture_layers import resized

PIXELS_AT_ONCE, PICTURES_AT_ONCE = 2**18, 64


def translated(model: Any, files: Iterable[File], to: Domain) -> Iterator[tuple[File, Image.Image]]:
    """Each readable file's translation, at the file's size. Neighbours of one size share a batch."""
    source = model.spec[OTHER[to]]
    read = readable(files, lambda file: read_picture(file, source.shape[0], background=source.background))
    for (_, height, width), alike in groupby(read, lambda pair: pair[1].shape):
        size = max(1, min(PICTURES_AT_ONCE, PIXELS_AT_ONCE // (height * width)))
        while batch := dict(islice(alike, size)):
            x = torch.stack([torch.from_numpy(pixels) for pixels in batch.values()])
            y = model.translate(to_model_range(x.to(model.device)), to)
            yield from zip(batch, to_images(resized(y, (height, width))), strict=True)
