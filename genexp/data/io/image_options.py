"""What a user's pictures are brought to: their size, channels and range of values."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from statistics import mode
from typing import Annotated, Any, TypeVar

import numpy as np
from annotated_types import Interval
from PIL import ImageColor
from pydantic import AfterValidator, BeforeValidator, FiniteFloat, NonNegativeInt

from genexp.data.io.files import File, Unreadable, suffix_of
from genexp.data.measurements import TIFFS, Header, Scaled, header_of, looks_like_a_mask, read_stack
from genexp.data.pictures import WHITE, Channels, Fit, Size, height_and_width, own_size
from genexp.data.released import as_format_1
from genexp.errors import UserError
from genexp.unused import no_effect

DEFAULT_SIDE, LARGEST_OWN_SIDE = 64, 128
FILES_PROBED, MASKS_PROBED = 32, 8
LOSSLESS = {".png", ".bmp", ".gif", ".pgm", ".ppm", ".npy", *TIFFS}


def _rising(ends: tuple[float, float]) -> tuple[float, float]:
    if ends[0] >= ends[1]:
        raise ValueError("the lowest value comes first, and then a higher one")
    return ends


Byte = Annotated[int, Interval(ge=0, le=255)]
Background = Annotated[
    tuple[Byte, Byte, Byte],
    BeforeValidator(lambda colour: ImageColor.getrgb(colour) if isinstance(colour, str) else colour),
]
Range = Annotated[tuple[FiniteFloat, FiniteFloat], AfterValidator(_rising)]
Numbers = Annotated[tuple[NonNegativeInt, ...], BeforeValidator(lambda n: [n] if isinstance(n, int) else n)]
T = TypeVar("T")


@dataclass(frozen=True)
class ImageOptions:
    """The keys of one domain. None and () leave the choice to the pictures."""

    size: Size | None = None
    channels: Channels | None = None
    fit: Fit = "crop"
    background: Background = WHITE
    range: Range | None = None
    mask: bool | None = None
    bands: Numbers = ()
    pages: Numbers = ()
    own_type: str = ""  # no key: the type of measurements, once the files have been seen

    def refuse(self, reason: str, keys: Iterable[str] = ()) -> None:
        """For data to which these keys, by default all, cannot apply."""
        for key in keys or vars(self):
            if getattr(self, key) != getattr(ImageOptions, key):
                no_effect(f"data.{key}", reason)

    def suited_to(self, files: Sequence[File], notes: list[str], panels: int = 1) -> "ImageOptions":
        """With every choice made but that between grey and colour, which takes all the pictures."""
        options = self.sized_for(files, notes, panels)
        if as_format_1():
            return replace(options, mask=False, pages=(0,))
        if self.pages and not any(suffix_of(file) in {".npy", *TIFFS} for file in files):
            self.refuse("only TIFF files and arrays have pages", ["pages"])
        headers, example = probe(files, header_of), f"such as {files[0].name}"
        if headers and (self.range or self.bands or are_measurements(headers)):
            headers = [header for header in headers if header.is_measurement] or headers
            own_type = np.result_type(np.uint8, *(header.dtype for header in headers)).name
            options = options.measuring(own_type, mode(header.bands for header in headers), example)
        return options.masking(_some_pictures(files), notes, example)

    def sized_for(self, files: Sequence[File], notes: list[str], panels: int = 1) -> "ImageOptions":
        if self.size:
            return self
        sizes = probe(files, own_size if as_format_1() else lambda file: header_of(file).size)
        return replace(
            self, size=default_size([(high, max(1, wide // panels)) for high, wide in sizes], notes)
        )

    def measuring(self, own_type: str, bands: int, example: str) -> "ImageOptions":
        """For measurements of this type and number of bands."""
        self.refuse(
            "measurements have no transparency, and are padded with their lowest value", ["background"]
        )
        chosen = self.bands or ((0, 0, 0) if (bands, self.channels) == (1, 3) else ())
        count = len(chosen) or bands
        if count not in (1, 3, 4) or self.channels not in (None, count) or max(chosen, default=0) >= bands:
            raise UserError(
                f"The pictures ({example}) have {bands} bands, numbered from 0, and a model takes "
                f"{self.channels or '1, 3 or 4'}. Choose them with data.bands, as in "
                f"data.bands=[{','.join(map(str, range(self.channels or (3 if bands > 2 else 1))))}]."
            )
        return replace(self, own_type=own_type, bands=chosen, channels=count)  # type: ignore[arg-type]

    def masking(self, pictures: Iterable[np.ndarray], notes: list[str], example: str) -> "ImageOptions":
        if self.mask is not None:
            return self
        is_mask = False
        for verdict in map(looks_like_a_mask, pictures):
            if verdict is False:
                return replace(self, mask=False)
            is_mask |= bool(verdict)
        if is_mask:
            notes.append(
                f"The pictures ({example}) are taken for masks, so resizing keeps their values. "
                "data.mask=false smooths them."
            )
        return replace(self, mask=is_mask)

    def described(self, rows: Any, extent: Sequence[float], notes: list[str]) -> tuple[Any, dict]:
        """Rows as a table holds them, and what their `Field` says. `extent` is their lowest and highest."""
        low, high = extent
        traits: dict[str, Any] = {"mask": bool(self.mask), "bands": self.bands}
        if not self.own_type:
            return rows, traits
        if low > high:
            raise UserError(
                "The pictures hold nothing but NaN or infinite values. Check how they were saved."
            )
        ends = self.range or (
            (0, 255) if self.own_type == "uint8" else (low, high if high > low else low + 1)
        )
        own_range = tuple(map(float, ends))
        clipped = "; the rest is clipped" if low < ends[0] or high > ends[1] else ""
        notes.append(
            f"The values are {self.own_type}, from {low:g} to {high:g}. A model sees {ends[0]:g} to "
            f"{ends[1]:g}{clipped} (data.range), and its results come back in the same units."
        )
        return Scaled(rows, own_range), traits | {"own_range": own_range, "own_type": self.own_type}


def are_measurements(headers: Sequence[Header]) -> bool:
    return 2 * sum(header.is_measurement for header in headers) > len(headers)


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


def _some_pictures(files: Sequence[File]) -> Iterator[np.ndarray]:
    """None if one is a JPEG or the like, which cannot hold a mask's values."""
    some = files[:: 1 + len(files) // MASKS_PROBED]
    for file in some if all(suffix_of(file) in LOSSLESS for file in some) else ():
        with suppress(Unreadable):
            stack = read_stack(file)
            step = 1 + max(stack.shape[2:]) // 1024
            yield stack[len(stack) // 2, :4, ::step, ::step]
