"""Pictures or points from one file: a .npy, a .npz or a table."""

import math
import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import numpy as np
from rich.progress import track

from genexp.console import console
from genexp.data.assembly import Items
from genexp.data.cache import Arrays, cached_files, digests_of, from_json, save, stamp_of, to_json, write_rows
from genexp.data.io.archives import media_columns
from genexp.data.io.bit_depth import black_and_white, has_eight_bits, to_tones
from genexp.data.io.files import Unreadable, open_zip, reading, suffix_of
from genexp.data.io.image_options import MASKS_PROBED, ImageOptions, default_size
from genexp.data.io.tables import BINARY_TABLES, TABLE_SUFFIXES
from genexp.data.labels.attributes import Labels
from genexp.data.labels.labelling import LabelOptions, label
from genexp.data.labels.layout import SIDE_WORDS
from genexp.data.measurements import MOST_BANDS, extremes, fitted
from genexp.data.pictures import height_and_width, to_image, to_pixels
from genexp.data.released import as_format_1
from genexp.data.sources.columns import read_columns
from genexp.data.splits import TRAIN, UNUSED
from genexp.errors import UserError
from genexp.limits import require_disk

Kind = Literal["auto", "points", "pictures", "photos"]

NUMBERS_AT_ONCE = 2**22
LABEL_NAME = re.compile(r"(^|_)y($|_)|label|class|target", re.IGNORECASE)


def is_array(path: Path) -> bool:
    return suffix_of(path) in (".npy", ".npz") and path.is_file()


def is_table(path: Path) -> bool:
    suffix = suffix_of(path)
    return suffix in TABLE_SUFFIXES and path.is_file() and not (suffix == ".parquet" and media_columns(path))


def array_items(
    path: Path,
    options: ImageOptions,
    labelling: LabelOptions = LabelOptions(),  # noqa: B008 - frozen
    kind: Kind = "auto",
    columns: Sequence[str] = (),
    name: str = "x",
    holds_both: bool = False,
) -> Items:
    """With `holds_both`, the file has the pictures of two domains, and `name` says which to take."""
    labelling.refuse("an array or a table has no file names or folders", ("name_labels", "class_folders"))
    if isinstance(labelling.test_files, str) and suffix_of(Path(labelling.test_files)) not in TABLE_SUFFIXES:
        labelling.refuse("a pattern needs file names. In a .npz, name the test set x_test", ["test_files"])
    options.refuse("each row of the array is one picture", ["pages"])
    own = LabelOptions(encoding=labelling.encoding) if labelling.labels else labelling

    def items_in(scratch: Path) -> Items:
        if not is_array(path):
            return _of_table(path, columns, own)
        arrays = _map(path, scratch)
        return _of_arrays(_domain(arrays, name, path) if holds_both else arrays, path)

    def build(folder: Path, _: Arrays) -> None:
        # No variable holds the maps, since Windows cannot delete a mapped file. A traceback still may.
        with TemporaryDirectory(dir=folder, ignore_cleanup_errors=True) as scratch:
            _convert(items_in(Path(scratch)), path, options, kind, folder)

    table = () if is_array(path) else (list(columns), list(own.attributes), own.bins, own.encoding)
    key = (
        path.resolve(),
        options,
        kind.replace("photos", "pictures"),
        table,
        name * holds_both,
        as_format_1(),
    )
    arrays = cached_files("array", key, stamp_of(path), build)
    words, skipped, notes, found = from_json(arrays["text"])
    labels = {k: Labels(v, codes) for (k, v), codes in zip(words.items(), arrays["codes"], strict=True)}
    items = Items({name: arrays["x"]}, arrays["digests"], arrays["sides"], {}, (), skipped, notes)
    if arrays["x"].ndim == 2:
        options.refuse("this data is points")
        items.traits[name] = {"columns": tuple(found["columns"])}
    else:
        settled = replace(
            options, own_type=found["own_type"], mask=found["mask"], bands=tuple(found["bands"])
        )
        items.arrays[name], items.traits[name] = settled.described(arrays["x"], found["ends"], notes)
    if own.bins and not is_array(path) and not found["binned"]:
        own.refuse(f"no attribute has numbers of more than {own.bins} values", ["bins"])
    if suffix_of(path) in BINARY_TABLES and not (labelling.labels or labelling.test_files):
        own.refuse("no table is read from a text file", ["encoding"])
    items.strata = arrays["codes"].T if is_array(path) else None
    items.labels = {} if labelling.labels else labels
    label(items, labelling, path, has_own_table=not is_array(path))
    for attribute, values in items.labels.items():
        items.skip(values.among([""]), f"it has no {attribute}")
    return items


def _of_table(path: Path, columns: Sequence[str], labelling: LabelOptions) -> Items:
    table = read_columns(path, columns, labelling.attributes, labelling.bins, labelling.encoding)
    numbers, attributes = table.numbers, table.attributes
    sides = np.array([SIDE_WORDS.get(word, TRAIN) for word in attributes.sides] or [TRAIN] * len(numbers))
    items = Items(
        {"x": [np.nan_to_num(numbers, posinf=0, neginf=0)]}, np.empty(0), sides, notes=attributes.notes
    )
    items.labels = {name: Labels.of(values) for name, values in attributes.values.items()}
    items.traits["x"] = {"columns": table.names, "binned": attributes.binned}
    for row in np.flatnonzero(~np.isfinite(numbers).all(1)).tolist():
        column = int(np.isfinite(numbers[row]).argmin())
        reason = f"it has no number for {table.names[column] if table.names else f'column {column + 1}'}"
        items.skipped.append({"name": f"row {table.lines[row]}", "reason": reason})
        sides[row] = UNUSED
    return items


def _domain(arrays: Arrays, name: str, path: Path) -> Arrays:
    """Those named like trainA and b_test; or of just two arrays, the first or the second."""
    letters = {
        key: re.sub(f"{'|'.join(sorted(SIDE_WORDS)[::-1])}|images|x|_", "", key.lower()) for key in arrays
    }
    if {"a", "b"} <= set(letters.values()):
        return {
            key[::-1].replace(name.upper(), "_", 1)[::-1]: arrays[key]
            for key in arrays
            if letters[key] == name
        }
    if len(arrays) != 2:
        raise Unreadable(
            path, "two domains need two arrays, or arrays named like trainA, trainB, testA and testB"
        )
    return dict([list(arrays.items())["ab".index(name)]])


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


def _of_arrays(arrays: Arrays, path: Path) -> Items:
    """Its `x` is a list of parts, one for each side."""
    sides, parts, labels, notes = _choose(arrays, path)
    items = Items({"x": parts}, np.empty(0), np.repeat(sides, [len(part) for part in parts]), notes=notes)
    items.labels = {"class": Labels.of(np.concatenate(labels).tolist())} if labels else {}
    return items


def _convert(items: Items, path: Path, options: ImageOptions, kind: Kind, folder: Path) -> None:
    parts, notes, found = items.arrays["x"], items.notes, {"columns": (), **items.traits.get("x", {})}
    if parts[0].ndim == 2 and (shape := _picture_shape(parts[0], options, kind, path)):
        notes.append(
            f"Each row of {parts[0].shape[1]} numbers is read as a picture of {shape[0]}x{shape[1]}. "
            "kind=points keeps them as points."
        )
        parts = [part.reshape(-1, *shape) for part in parts]
    elif kind == "points":
        parts = [part.reshape(len(part), -1) for part in parts]
    if not all(np.isfinite(block).all() for block in _blocks(parts)):
        raise Unreadable(path, "it holds NaN or infinite values. Remove or replace them")
    if parts[0].ndim == 2:
        names = f": {', '.join(found['columns'][:20])}{', ...' * (len(found['columns']) > 20)}"
        notes.append(f"Each row is a point of {parts[0].shape[1]} numbers{names * bool(found['columns'])}.")
        write_rows(folder / "x.npy", (block.astype(np.float32) for block in _blocks(parts)))
    else:
        found |= _write_pictures(
            [_channels_first(part, path) for part in parts], options, notes, path, folder
        )
    words = {name: labels.words for name, labels in items.labels.items()}
    codes = np.array([labels.codes for labels in items.labels.values()], np.int32).reshape(
        -1, len(items.sides)
    )
    save(folder, {"digests": np.concatenate([digests_of(block) for block in _blocks(parts)])})
    save(
        folder, {"sides": items.sides, "codes": codes, "text": to_json([words, items.skipped, notes, found])}
    )


def _picture_shape(rows: np.ndarray, options: ImageOptions, kind: Kind, path: Path) -> tuple[int, ...]:
    """The height and width of the grey pictures that these rows are, if they are."""
    length, side = rows.shape[1], math.isqrt(rows.shape[1])
    if kind in ("pictures", "photos"):
        for shape in (height_and_width(options.size or side), (side, side)):
            if math.prod(shape) == length:
                return shape
        raise UserError(
            f"The rows of {path} have {length} numbers, which is no square. "
            "Give data.size=[HEIGHT,WIDTH] for pictures, or kind=points for points."
        )
    if kind == "points" or side < 8 or side * side != length:
        return ()
    some = np.asarray(rows[:: 1 + len(rows) // 200], np.float64)
    are_bytes = not (some % 1).any() and 0 <= some.min() <= some.max() <= 255
    # In a picture, a pixel is more like the one below it than like a far one.
    below, far = (np.abs(some - np.roll(some, step, 1)).mean() for step in (side, length // 3 + side // 2))
    return (
        (side, side) if as_format_1() or are_bytes or (np.abs(some).max() <= 1 and below < 0.8 * far) else ()
    )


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
    for few in ((1, 3, 4), range(MOST_BANDS + 1)):
        if part.shape[3] in few and (few == (1, 3, 4) or part.shape[3] < part.shape[1]):
            return part.transpose(0, 3, 1, 2)
        if part.shape[1] in few:
            return part
    raise Unreadable(path, f"its shape is {part.shape}, but pictures have few channels, first or last")


def _write_pictures(
    parts: list[np.ndarray], options: ImageOptions, notes: list[str], path: Path, folder: Path
) -> dict[str, Any]:
    """As bytes if that loses nothing, and else as measurements."""
    low, high = extremes(np.array([(part.min(), part.max()) for part in parts]))
    black, white = (0, 255) if parts[0].dtype == np.uint8 and high > 1 else black_and_white(low, high)
    bands, *own_size = parts[0].shape[1:]
    size = height_and_width(options.size or default_size([tuple(own_size)], notes))
    some = parts[0][:: 1 + len(parts[0]) // MASKS_PROBED]
    if not as_format_1():
        options = options.masking(some[:, :4], notes, path.name)
        if options.range or options.bands or bands not in (1, 3, 4) or not has_eight_bits(some, black, white):
            options = options.measuring(np.result_type(np.uint8, *parts).name, bands, path.name)
    if options.bands:
        low, high = extremes(np.array([extremes(block[:, options.bands]) for block in _blocks(parts)]))
    if (black, white) != (0, 255) and not options.own_type:
        notes.append(
            f"The values run from {low:g} to {high:g}: {black:g} is read as black, and {white:g} as white."
        )
    channels, is_mask = options.channels or min(bands, 3), bool(options.mask)
    needed = sum(map(len, parts)) * channels * math.prod(size) * (4 if options.own_type else 1)
    require_disk(
        needed, folder, f"Converting {path.name}", "Lower data.size, or set GENEXP_CACHE to a larger disk."
    )
    if bands == 4 and channels < 4 and not options.own_type:
        notes.append(
            "The fourth channel is taken for transparency. If it is a band, set data.bands=[0,1,2,3]."
        )

    def converted(block: np.ndarray) -> np.ndarray:
        if options.own_type:
            return fitted(block[:, options.bands] if options.bands else block, size, options.fit, is_mask)
        tones = to_tones(block, black, white)
        if (channels, *size) == block.shape[1:]:
            return tones
        images = map(to_image, tones)
        return np.stack(
            [to_pixels(x, channels, size, options.background, options.fit, None, is_mask) for x in images]
        )

    write_rows(
        folder / "x.npy", map(converted, track(list(_blocks(parts, size)), "Converting", console=console))
    )
    return {"own_type": options.own_type, "mask": is_mask, "bands": options.bands, "ends": (low, high)}


def _blocks(parts: list[np.ndarray], size: Sequence[int] = ()) -> Iterator[np.ndarray]:
    step = max(1, NUMBERS_AT_ONCE // max(parts[0][0].size, math.prod(size), 4096))
    return (np.asarray(part[start : start + step]) for part in parts for start in range(0, len(part), step))
