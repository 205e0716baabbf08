"""Pictures whose numbers are measurements: deep, signed or float pixels, and bands that are not colours."""

from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from genexp.data.io.files import File, Unreadable, reading, suffix_of
from genexp.data.pictures import MOST_PIXELS, Size, chosen, height_and_width, opened, own_size, scaled_to
from genexp.data.spec import Field, Fit

TIFFS = {".tif", ".tiff"}
MOST_BANDS = 16  # in an array that does not name its axes
# EXIF's orientations, as (transpose, step down, step across)
TURNS = {
    2: (0, 1, -1),
    3: (0, -1, -1),
    4: (0, -1, 1),
    5: (1, 1, 1),
    6: (1, 1, -1),
    7: (1, -1, -1),
    8: (1, -1, 1),
}


class Header(NamedTuple):
    size: tuple[int, ...]
    bands: int
    dtype: str
    is_measurement: bool


def header_of(file: File | Path) -> Header:
    """What a file holds. Only an array has to be read for this."""
    if suffix_of(file) == ".npy":
        stack = read_stack(file)
        return Header(stack.shape[2:], stack.shape[1], stack.dtype.name, True)
    if suffix_of(file) in TIFFS:
        from tifffile import EXTRASAMPLE, TiffFile

        with reading(file) as stream, TiffFile(stream) as tiff:
            series = tiff.series[0]
            page, axes = series.keyframe, _named(series.axes, series.shape)
            bands, *size = _as_stack(np.broadcast_to(False, series.shape), axes).shape[1:]
            is_deep = series.dtype.name not in ("uint8", "bool")
            if is_deep or axes != series.axes or "C" in axes or EXTRASAMPLE.UNSPECIFIED in page.extrasamples:
                turned = page.tags.valueof("Orientation", 1) > 4
                return Header(tuple(size[::-1] if turned else size), bands, series.dtype.name, True)
    with opened(file) as image:
        bands, dtype = Image.getmodebands(_plain_mode(image)), _deep_type(image)
    return Header(own_size(file), bands, dtype or "uint8", bool(dtype))


def read_stack(file: File | Path, pages: Sequence[int] = ()) -> np.ndarray:
    """(pages, bands, H, W), upright, with the numbers and the type that are stored."""
    turn = 1
    if suffix_of(file) == ".npy":
        with reading(file) as stream:
            array = np.load(stream)
            if array.ndim not in (2, 3) or array.dtype.kind not in "biuf" or not array.size:
                raise Unreadable(file, f"it holds {array.dtype} {array.shape}, which is not a picture")
        first = "S" if array.ndim == 3 and len(array) <= MOST_BANDS else "Q"
        stack = _as_stack(array, _named(f"{first}YX"[-array.ndim :], array.shape))
    elif suffix_of(file) in TIFFS:
        from tifffile import TiffFile

        with reading(file) as stream, TiffFile(stream) as tiff:
            parts = [part for i, part in enumerate(tiff.series) if not (i and part.keyframe.is_reduced)]
            if sum(part.size for part in parts) > 4 * MOST_PIXELS:
                raise Unreadable(file, f"it holds more than {4 * MOST_PIXELS // 10**6:,} million numbers")
            stacks = [_as_stack(part.asarray(), _named(part.axes, part.shape)) for part in parts]
            if len({stack.shape[1:] for stack in stacks}) > 1:
                raise Unreadable(file, "its pages differ in size or bands. Save each kind as a file")
            stack, turn = np.concatenate(stacks), parts[0].keyframe.tags.valueof("Orientation", 1)
    else:
        with opened(file) as image:
            dtype = _deep_type(image)
            if dtype and image.mode == "RGB":  # Pillow would keep 8 of its 16 bits
                from imagecodecs import png_decode

                with reading(file) as stream:
                    array = png_decode(stream.read())[..., :3]
            else:
                array = (
                    np.asarray(image).astype(dtype)
                    if dtype
                    else np.asarray(image.convert(_plain_mode(image)))
                )
            stack, turn = _as_stack(np.atleast_3d(array), "YXS"), image.getexif().get(0x112, 1)
    transposed, down, across = TURNS.get(turn, (0, 1, 1))
    stack = (stack.swapaxes(2, 3) if transposed else stack)[..., ::down, ::across]
    return stack[chosen(pages, len(stack), "page", file)] if pages else stack


def fitted(stack: np.ndarray, size: Size | Sequence[int] | None, fit: Fit, is_mask: bool) -> np.ndarray:
    """float32 (..., H, W) at another size. Padding is NaN, and no value overshoots its neighbours."""
    target = height_and_width(size) if size else stack.shape[-2:]
    if stack.shape[-2:] == target:
        return stack.astype(np.float32, order="C")
    result = np.full((*stack.shape[:-2], *target), np.nan, np.float32)
    resample = Image.Resampling.NEAREST if is_mask else Image.Resampling.BILINEAR
    for index in np.ndindex(stack.shape[:-2]):
        band = Image.fromarray(np.ascontiguousarray(stack[index], np.float32))
        inner = np.asarray(scaled_to(band, (target[1], target[0]), fit, resample))
        top, left = ((whole - part) // 2 for whole, part in zip(target, inner.shape, strict=True))
        result[index][top : top + inner.shape[0], left : left + inner.shape[1]] = inner
    return result


def extremes(values: np.ndarray) -> tuple[float, float]:
    """Of the finite ones."""
    finite = values[np.isfinite(values)] if values.dtype.kind == "f" else values
    return (float(finite.min()), float(finite.max())) if finite.size else (np.inf, -np.inf)


def looks_like_a_mask(picture: np.ndarray) -> bool | None:
    """Whether (C, H, W) whole numbers are regions of one value each. None if they are all one region."""
    if picture.dtype.kind == "f":
        return False
    codes = (picture.astype(np.int64) << 8 * np.arange(len(picture))[:, None, None]).sum(0)
    values, counts = np.unique(codes[:-1, :-1], return_counts=True)
    if len(values) < 2:
        return None
    inside = (codes[:-1, :-1] == codes[1:, :-1]) & (codes[:-1, :-1] == codes[:-1, 1:])
    # A line drawing has flat paper too, but nothing else that is flat.
    is_flat = inside[codes[:-1, :-1] != values[counts.argmax()]].mean() > 0.8
    return bool(is_flat and (len(values) <= 64 or picture.itemsize > 1))


def from_own_units(values: np.ndarray, own_range: Sequence[float]) -> np.ndarray:
    """float32 in [-1, 1]. A missing value is the lowest."""
    low, high = own_range
    scaled = (values.astype(np.float32) - low) * np.float32(2 / (high - low)) - 1
    return np.nan_to_num(scaled, copy=False, nan=-1).clip(-1, 1)


def to_own_units(pictures: np.ndarray, field: Field) -> np.ndarray:
    """The inverse of `from_own_units`, in the type of the files that the data came from."""
    low, high = field.own_range
    values = low + (pictures.astype(np.float64).clip(-1, 1) + 1) * ((high - low) / 2)
    if np.dtype(field.own_type).kind in "iu":
        values = values.round().clip(np.iinfo(field.own_type).min, np.iinfo(field.own_type).max)
    return values.astype(field.own_type)


@dataclass
class Scaled:
    """Rows in their own units, brought to [-1, 1] as they are asked for."""

    values: Any  # `Rows` that have a `shape`
    own_range: tuple[float, ...]

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Any, /) -> np.ndarray:
        return from_own_units(self.values[rows], self.own_range)


@dataclass(frozen=True)
class Measurement:
    """A picture in its own units and type, to be saved."""

    values: np.ndarray  # (bands, H, W)

    @property
    def suffixes(self) -> tuple[str, ...]:
        return suffixes_for(self.values.dtype.name, len(self.values))

    def encoded(self, suffix: str) -> bytes:
        stream, bands = BytesIO(), len(self.values)
        array = self.values[0] if bands == 1 else self.values.transpose(1, 2, 0)
        if suffix == ".png":
            Image.fromarray(array).save(stream, "PNG")
        elif suffix == ".npy":
            np.save(stream, array)
        else:
            from tifffile import imwrite

            colours = "rgb" if bands > 1 else "minisblack"
            imwrite(stream, array, photometric=colours, extrasamples=["unspecified"] * (bands - 3) or None)
        return stream.getvalue()


def suffixes_for(dtype: str, bands: int) -> tuple[str, ...]:
    """Of the formats that can hold such a picture, the usual one first."""
    fits_png = (dtype, bands) in (("uint8", 1), ("uint8", 3), ("uint16", 1))
    return (".png",) * fits_png + (".tif", ".tiff", ".npy")


def _plain_mode(image: Image.Image) -> str:
    return "L" if Image.getmodebase(image.mode) == "L" else "RGB"


def _deep_type(image: Image.Image) -> str:
    """Of a picture that is not yet loaded; "" if it has 8 bits, or transparency."""
    if image.has_transparency_data:
        return ""
    if image.format == "PNG" and image.tile[0].args == "RGB;16B":  # type: ignore[attr-defined]
        return "uint16"
    if image.mode.startswith("I;16") or (image.mode, image.format) == ("I", "PPM"):
        return "uint16"
    return {"I": "int32", "F": "float32"}.get(image.mode, "")


def _named(axes: str, shape: Sequence[int]) -> str:
    """An array of (H, W, bands) that was saved with no word about its axes looks like H thin pages."""
    return "YXS" if axes in ("QYX", "SYX") and shape[2] <= MOST_BANDS and shape[2] < shape[0] else axes


def _as_stack(array: np.ndarray, axes: str) -> np.ndarray:
    """`axes` are tifffile's letters: samples and channels are bands, and all but they, Y and X are pages."""
    bands = [i for i, axis in enumerate(axes) if axis in "CS"]
    picture = [*bands, axes.index("Y"), axes.index("X")]
    array = np.moveaxis(array, picture, range(-len(picture), 0))
    return array.reshape(-1, int(np.prod(array.shape[-len(picture) : -2])), *array.shape[-2:])
