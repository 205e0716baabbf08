"""A torch Dataset of x, (x, label) or (a, b) as data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from PIL import Image
from pydantic import NonNegativeInt
from rich.progress import track
from torch import Tensor
from torch.utils.data import ConcatDataset, IterableDataset

from genexp.console import console
from genexp.data.assembly import Items, picture_set, point_set
from genexp.data.cache import digest, digests_of
from genexp.data.dataset import Dataset
from genexp.data.io.bit_depth import black_and_white, to_tones
from genexp.data.io.image_options import FILES_PROBED, Background, ImageOptions, Range, default_size
from genexp.data.io.tables import as_text
from genexp.data.labels.attributes import Labels, NoClasses, read_attributes
from genexp.data.measurements import extremes, fitted
from genexp.data.pictures import WHITE, Channels, Fit, Size, to_image, to_pixels
from genexp.data.splits import TEST, TRAIN, VAL, Share
from genexp.data.stream import Stream, StreamedRows
from genexp.errors import UserError
from genexp.limits import require_memory

MOST_DECODED_BYTES = 2**32  # not a share of this machine's memory, so that a run can move to another
ITEMS_AT_ONCE = 256
USUAL_RANGES = ((0, 1), (-1, 1), (0, 255))


def is_torch_dataset(data: object) -> bool:
    return isinstance(data, IterableDataset) or (hasattr(data, "__getitem__") and hasattr(data, "__len__"))


def from_torch(
    dataset: Any,
    val: Any = None,
    test: Any = None,
    size: Size | None = None,
    channels: Channels | None = None,
    fit: Fit = "crop",
    background: Background = WHITE,
    range: Range | None = None,
    held_out: Share = 0.1,
    stream: bool | Literal["auto"] = "auto",
    workers: NonNegativeInt = 0,
) -> Dataset:
    """docs/data.md explains the arguments."""
    given = {side: part for side, part in ((TRAIN, dataset), (VAL, val), (TEST, test)) if part is not None}
    for part in given.values():
        if isinstance(part, IterableDataset) or not is_torch_dataset(part) or not len(part):
            raise UserError(
                f"A torch Dataset needs __len__, __getitem__ and items: {type(part).__name__} lacks one."
            )
    sides = np.repeat(list(given), [len(part) for part in given.values()])
    items = Items({}, np.arange(len(sides), dtype=np.uint64), sides)
    source = Stream(ConcatDataset(given.values()), {}, workers)
    probed = np.arange(0, len(sides), 1 + len(sides) // FILES_PROBED)
    some = source.items(probed)
    is_paired = len(some[0]) > 1 and (isinstance(some[0][1], Image.Image) or np.ndim(some[0][1]) > 1)
    options = ImageOptions(size, channels, fit, background, range)
    converters = {
        name: _Converter.of([item[i] for item in some], options, items.notes)
        for i, name in enumerate("ab" if is_paired else "x")
    }
    source.converters |= converters

    first, second = (source[probed, seed][0] for seed in (0, 2**31))
    is_random = any(not np.array_equal(first[name], second[name], equal_nan=True) for name in first)
    needed = len(sides) * sum(rows[0].nbytes for rows in first.values())
    is_streamed = is_random or needed > MOST_DECODED_BYTES if stream == "auto" else stream
    if is_streamed:
        why = "its items are random" if is_random else f"it would fill {needed / 1e9:,.1f} GB"
        items.notes.append(f"The Dataset is read at each step{f', since {why}' * (stream == 'auto')}.")
        items.arrays = {
            k: StreamedRows(source, k, (len(sides), *rows.shape[1:])) for k, rows in first.items()
        }
        items.digests += np.uint64(digest(b"".join(rows.tobytes() for rows in first.values())) // 2)
        labels = _stated_labels(list(given.values()), probed, some)
        if labels is None:
            labels = _read_all(source, {}, len(sides)) if some[0][len(converters) :] else []
    else:
        require_memory(2 * needed, "Decoding the Dataset once", "Set data.stream=true, or lower data.size.")
        items.notes += ["Each random item is drawn once, and then stays as it is."] * is_random
        first = items.arrays = {k: np.empty((len(sides), *x.shape[1:]), x.dtype) for k, x in first.items()}
        labels = _read_all(source, items.arrays, len(sides))
        items.digests = sum(digests_of(rows) * np.uint64(2 * i + 1) for i, rows in enumerate(first.values()))  # type: ignore[assignment]
    if not is_paired:
        _label(items, labels, dataset)

    if len(first[next(iter(first))].shape) == 2:
        options.refuse("this data is points")
        data = point_set(items, held_out)
    else:
        for name, converter in converters.items():
            ends = extremes(first[name]) if converter.options.own_type else (0, 255)
            items.arrays[name], items.traits[name] = converter.options.described(
                items.arrays[name], ends, items.notes
            )
        data = picture_set(items, held_out=held_out, background=background, fit=fit)
    if is_streamed:
        data.tables[0].stream = source
    return data


def _read_all(source: Stream, into: dict[str, np.ndarray], count: int) -> list[Any]:
    """Fill the arrays, and return the labels."""
    blocks = np.array_split(np.arange(count), -(-count // ITEMS_AT_ONCE))
    batches = track(source.batches([(rows, 0) for rows in blocks]), "Reading", len(blocks), console=console)
    labels = []
    for (arrays, rest), rows in zip(batches, blocks, strict=True):
        labels += [[_plain(part) for part in parts] for parts in rest if parts]
        for name, array in into.items():
            array[rows] = arrays[name]
    return labels


def _stated_labels(parts: Sequence[Any], probed: np.ndarray, some: list[Any]) -> list[Any] | None:
    """torchvision's `targets`, which spare a pass over all the items, if the items bear them out."""
    labels = [[label] for part in parts for label in _plain(getattr(part, "targets", []))]
    agree = len(labels) == sum(map(len, parts)) and all(
        labels[row] == [_plain(label) for label in item[1:]] for row, item in zip(probed, some, strict=True)
    )
    return labels if agree else None


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, Tensor | np.ndarray | np.generic) else value


def _label(items: Items, labels: list[Any], dataset: Any) -> None:
    """Each of an item's labels is a number or a word, or a vector of them."""
    rows = [
        [cell for part in parts for cell in (part if isinstance(part, list) else [part])] for parts in labels
    ]
    widths = set(map(len, rows))
    if (
        len(widths) != 1
        or len(rows) != len(items.sides)
        or not all(isinstance(x, str | int | float) for x in rows[0])
    ):
        items.notes += ["The Dataset's labels are not used, since they are not numbers or words."] * bool(
            rows
        )
        return
    (width,), classes = widths, dict(enumerate(map(str, getattr(dataset, "classes", ()))))
    header = ["class"] if width == 1 else [name for name in getattr(dataset, "attr_names", ()) if name]
    if len(header) != width:
        header = [f"label {i + 1}" for i in range(width)]
    words = classes if width == 1 and len(set(classes.values())) == len(classes) else {}
    columns = {
        i: [words.get(x) or as_text(x) for x in cells] for i, cells in enumerate(zip(*rows, strict=True))
    }
    try:
        found = read_attributes(columns, header, ["class"] * bool(words), None, "the Dataset")
    except NoClasses:
        items.notes.append("The Dataset's labels are not used, since nearly every item has its own.")
        return
    items.notes += found.notes
    items.labels = {name: Labels.of(values) for name, values in found.values.items() if len(set(values)) > 1}


@dataclass
class _Converter:
    """One part of an item to a point, or to a picture of the data's size and channels."""

    options: ImageOptions
    shape: tuple[int, ...] = ()  # of a point
    black_and_white: tuple[float, float] = (0, 255)

    @classmethod
    def of(cls, some: list[Any], options: ImageOptions, notes: list[str]) -> "_Converter":
        arrays = list(map(_as_array, some))
        if arrays[0].ndim == 1:
            return cls(options, arrays[0].shape)
        options = replace(options, size=options.size or default_size([x.shape[1:] for x in arrays], notes))
        low, high = extremes(np.array([extremes(x) for x in arrays]))
        bands, dtype = max(map(len, arrays)), np.result_type(np.uint8, *arrays)
        ends = (0, 255) if dtype == np.uint8 and high > 1 else black_and_white(low, high)
        if options.range or ends not in USUAL_RANGES or (dtype.kind != "f" and dtype.itemsize > 1):
            return cls(options.measuring(dtype.name, bands, "the Dataset's"))
        if bands not in (1, 3, 4):
            raise UserError(f"The Dataset's pictures have {bands} channels. Give 1, 3 or 4.")
        return cls(replace(options, channels=options.channels or min(bands, 3)), (), ends)  # type: ignore[arg-type]

    def __call__(self, part: Any) -> np.ndarray:
        x, options = _as_array(part), self.options
        if x.ndim == 1 or self.shape:
            if x.shape != self.shape or not np.isfinite(x).all():
                raise UserError(f"An item of the Dataset is {x}. Give finite numbers, of one shape.")
            return x.astype(np.float32)
        if options.own_type:
            return fitted(x[list(options.bands)] if options.bands else x, options.size, options.fit, False)
        if (x.dtype, self.black_and_white) != (np.uint8, (0, 255)):
            black, white = self.black_and_white
            if not black - (white - black) / 2 <= x.min() <= x.max() <= white + (white - black) / 2:
                raise UserError(
                    f"Most of the Dataset's values run from {black} to {white}, but one item's run from "
                    f"{x.min():g} to {x.max():g}. Give the range to genexp.data.from_torch as data.range."
                )
            x = to_tones(x, black, white)
        if x.shape == (options.channels, *np.broadcast_to(options.size or 0, 2)):
            return x
        return to_pixels(to_image(x), options.channels or 3, options.size, options.background, options.fit)


def _as_array(part: Any) -> np.ndarray:
    """(D,), or (C, H, W)."""
    if isinstance(part, Image.Image):
        if part.mode[0] not in "IF":
            part = part.convert("RGBA" if part.has_transparency_data else "L" if part.mode in "1L" else "RGB")
        return np.atleast_3d(np.asarray(part)).transpose(2, 0, 1)
    x = np.atleast_1d(part.detach().numpy() if isinstance(part, Tensor) else part)
    if x.ndim > 3 or x.dtype.kind not in "biuf":
        raise UserError(
            "A torch Dataset must give x, (x, label) or (a, b), as PIL pictures, or as arrays or tensors of "
            f"shape (D,), (H, W), (C, H, W) or (H, W, C). "
            f"This one gives a {type(part).__name__} of shape {x.shape}."
        )
    if x.ndim == 3 and len(x) not in (1, 3, 4) and x.shape[2] < len(x):
        return x.transpose(2, 0, 1)
    return x[None] if x.ndim == 2 else x
