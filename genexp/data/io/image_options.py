"""The size and channels that a user's pictures are brought to."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, TypeVar

import numpy as np
from annotated_types import Interval
from PIL import ImageColor
from pydantic import BeforeValidator

from genexp.data.io.decoding import Decoded
from genexp.data.io.files import File, Unreadable
from genexp.data.pictures import (
    WHITE,
    Channels,
    Fit,
    Size,
    height_and_width,
    own_size,
    read_panels,
)

DEFAULT_SIDE, LARGEST_OWN_SIDE = 64, 128
FILES_PROBED = 32

Byte = Annotated[int, Interval(ge=0, le=255)]
Background = Annotated[
    tuple[Byte, Byte, Byte],
    BeforeValidator(lambda colour: ImageColor.getrgb(colour) if isinstance(colour, str) else colour),
]
T = TypeVar("T")


@dataclass(frozen=True)
class ImageOptions:
    size: Size | None = None
    channels: Channels | None = None
    fit: Fit = "crop"
    background: Background = WHITE

    def suited_to(self, files: Sequence[File], notes: list[str], panels: int = 1) -> "ImageOptions":
        """With a size, if it has none yet."""
        if self.size:
            return self
        sizes = [(height, max(1, width // panels)) for height, width in probe(files, own_size)]
        return replace(self, size=default_size(sizes, notes))

    def reader(self, panels: int = 1) -> partial[np.ndarray]:
        assert self.size
        size, background = height_and_width(self.size), tuple(self.background)
        return partial(
            read_panels,
            count=panels,
            channels=self.channels or 3,
            size=size,
            background=background,
            fit=self.fit,
        )

    def pixels(self, *parts: Decoded) -> list[np.ndarray]:
        """Unless `channels` is given, pictures have one if none of them has any colour."""
        grey = self.channels is None and all(part.grey for part in parts)
        return [part.rows[:, :1] if grey else part.rows for part in parts]


def probe(files: Sequence[File], measure: Callable[[File], T]) -> list[T]:
    """Measure a few files from all over the list."""
    measures = []
    for file in files[:: 1 + len(files) // FILES_PROBED]:
        with suppress(Unreadable):
            measures.append(measure(file))
    return measures


def default_size(sizes: Sequence[tuple[int, ...]], notes: list[str]) -> tuple[int, int]:
    """Small pictures that mostly share a size keep it."""
    for size, count in Counter(sizes).most_common(1):
        if 2 * count > len(sizes) and max(size) <= LARGEST_OWN_SIDE:
            return height_and_width(size)
    notes.append(f"Pictures are resized to {DEFAULT_SIDE}x{DEFAULT_SIDE}. Set data.size for another size.")
    return DEFAULT_SIDE, DEFAULT_SIDE
