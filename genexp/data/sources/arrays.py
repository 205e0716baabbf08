"""Pictures or points from a .npy or .npz file."""

import math
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from rich.progress import track

from genexp.console import console
from genexp.data.assembly import Items
from genexp.data.cache import Arrays, cached_files, digests_of, save, stamp_of, write_rows
from genexp.data.io.bit_depth import black_and_white, to_tones
from genexp.data.io.files import Unreadable, open_zip, reading
from genexp.data.io.image_options import ImageOptions, default_size
from genexp.data.labels.layout import SIDE_WORDS
from genexp.data.pictures import height_and_width, to_image, to_pixels
from genexp.data.splits import TRAIN

NUMBERS_AT_ONCE = 2**22
LABEL_NAME = re.compile(r"(^|_)y($|_)|label|class|target", re.IGNORECASE)


def array_items(path: Path, look: ImageOptions) -> Items:
    def build(folder: Path, _: Arrays) -> None:
        with TemporaryDirectory(dir=folder) as scratch:
            _convert(_map(path, Path(scratch)), path, look, folder)

    arrays = cached_files("array", (path.resolve(), look), stamp_of(path), build)
    labels = {"class": arrays["labels"]} if "labels" in arrays else {}
    return Items(
        {"x": arrays["x"]}, arrays["digests"], arrays["sides"], labels, notes=arrays["notes"].tolist()
    )


def _map(path: Path, scratch: Path) -> Arrays:
    """Memory maps, so that a file may be larger than memory."""
    files = _unpack(path, scratch) if path.suffix.lower() == ".npz" else {"x": str(path)}
    with reading(path):
        try:
            return {name: np.lib.format.open_memmap(file, "r") for name, file in files.items()}
        except ValueError as error:
            raise Unreadable(
                path, f"it must hold whole arrays of numbers, as numpy.save writes them ({error})"
            ) from None


def _unpack(path: Path, scratch: Path) -> dict[str, str]:
    with open_zip(path) as archive, reading(path):
        members = archive.infolist()
        if sum(member.file_size for member in members) > shutil.disk_usage(scratch).free:
            raise Unreadable(
                path, "the cache's disk has no room to unpack it. Set GENEXP_CACHE to a larger one"
            )
        return {Path(member.filename).stem: archive.extract(member, scratch) for member in members}


def _convert(arrays: Arrays, path: Path, look: ImageOptions, folder: Path) -> None:
    sides, parts, labels, notes = _choose(arrays, path)
    shape = parts[0].shape[1:]
    side = math.isqrt(shape[0])
    if len(shape) == 1 and side >= 8 and side * side == shape[0]:
        parts = [part.reshape(-1, side, side) for part in parts]
        notes.append(f"Each row of {shape[0]} numbers is read as a picture of {side}x{side}.")
    if not all(np.isfinite(block).all() for block in _blocks(parts)):
        raise Unreadable(path, "it holds NaN or infinite values. Remove or replace them")
    if parts[0].ndim == 2:
        notes.append(
            f"Each row is read as a point of {shape[0]} numbers. kind=points picks the defaults for points."
        )
        write_rows(folder / "x.npy", (block.astype(np.float32) for block in _blocks(parts)))
    else:
        write_rows(folder / "x.npy", _pictures([_channels_first(part, path) for part in parts], look, notes))
    digests = np.concatenate([digests_of(block) for block in _blocks(parts)])
    save(
        folder,
        {
            "digests": digests,
            "sides": np.repeat(sides, [len(part) for part in parts]),
            "notes": np.array(notes, str),
        },
    )
    if labels:
        save(folder, {"labels": np.concatenate(labels)})


def _choose(arrays: Arrays, path: Path) -> tuple[list[int], list[np.ndarray], list[np.ndarray], list[str]]:
    """Among names such as x_train and test_labels, each side's largest array, and its labels."""
    side_of = {
        name: next(
            (SIDE_WORDS[word] for word in re.findall("[a-z]+", name.lower()) if word in SIDE_WORDS), TRAIN
        )
        for name in arrays
    }
    numeric = [
        name
        for name, array in arrays.items()
        if array.ndim in (2, 3, 4) and array.size and array.dtype.kind in "biuf"
    ]
    # One-hot labels can be larger than the points that they label.
    numeric.sort(
        key=lambda name: (arrays[name].ndim == 2 and bool(LABEL_NAME.search(name)), -arrays[name].size)
    )
    chosen = {side_of[name]: name for name in reversed(numeric)}
    if len({arrays[name].shape[1:] for name in chosen.values()}) != 1:
        found = ", ".join(f"{array.dtype} {array.shape}" for array in arrays.values()) or "nothing"
        raise Unreadable(
            path,
            f"it holds {found}. Save numbers of one shape: (N, H, W), (N, H, W, C), (N, C, H, W) or (N, D)",
        )
    sides = sorted(chosen)
    label_of = {
        side: name
        for side in sides
        for name, array in arrays.items()
        if side_of[name] == side
        and name != chosen[side]
        and array.shape[:1] == arrays[chosen[side]].shape[:1]
        if (LABEL_NAME.search(name) or len(arrays) == 2) and _classes(array) is not None
    }
    if len(label_of) < len(sides):
        label_of = {}
    unused = [name for name in arrays if name not in (*chosen.values(), *label_of.values())]
    notes = [f"Ignored these arrays of {path.name}: {', '.join(unused)}."] if unused else []
    labels = [np.asarray(_classes(arrays[name])) for name in label_of.values()]
    return [TRAIN] if len(sides) == 1 else sides, [arrays[chosen[side]] for side in sides], labels, notes


def _classes(array: np.ndarray) -> np.ndarray | None:
    """Whole numbers, words or one-hot rows, as text."""
    if array.size == len(array) and array.dtype.kind in "US":
        return np.char.decode(array.ravel(), errors="replace") if array.dtype.kind == "S" else array.ravel()
    if array.ndim > 2 or array.dtype.kind not in "biuf" or (array % 1).any():
        return None
    if array.size == len(array):
        return array.ravel().astype(np.int64).astype(str)
    return array.argmax(1).astype(str) if (np.abs(array).sum(1) == 1).all() else None


def _channels_first(part: np.ndarray, path: Path) -> np.ndarray:
    if part.ndim == 3:
        if part.shape[2] in (3, 4) and part.shape[1] > 4:
            raise Unreadable(
                path, f"its shape, {part.shape}, is one picture's. Stack all pictures in one array"
            )
        return part[:, None]
    if part.shape[3] in (1, 3, 4):
        return part.transpose(0, 3, 1, 2)
    if part.shape[1] not in (1, 3, 4):
        raise Unreadable(
            path, f"its shape is {part.shape}, but pictures have 1, 3 or 4 channels, first or last"
        )
    return part


def _pictures(parts: list[np.ndarray], look: ImageOptions, notes: list[str]) -> Iterator[np.ndarray]:
    low, high = (float(pick(pick(part.min(), part.max()) for part in parts)) for pick in (min, max))
    black, white = (0, 255) if parts[0].dtype == np.uint8 and high > 1 else black_and_white(low, high)
    if (black, white) != (0, 255):
        notes.append(
            f"The values run from {low:g} to {high:g}: {black:g} is read as black, and {white:g} as white."
        )
    own_channels, *own_size = parts[0].shape[1:]
    channels, size = (
        look.channels or min(own_channels, 3),
        look.size or default_size([tuple(own_size)], notes),
    )
    for block in track(list(_blocks(parts)), "Converting", console=console):
        tones = to_tones(block, black, white)
        if (channels, *height_and_width(size)) != block.shape[1:]:
            tones = np.stack(
                [to_pixels(to_image(item), channels, size, look.background, look.fit) for item in tones]
            )
        yield tones


def _blocks(parts: list[np.ndarray]) -> Iterator[np.ndarray]:
    step = max(1, NUMBERS_AT_ONCE // max(parts[0][0].size, 4096))
    return (np.asarray(part[start : start + step]) for part in parts for start in range(0, len(part), step))
