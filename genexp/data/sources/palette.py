"""Pictures in a palette: the lecture's two text files, or any pictures with their colours clustered."""

import math
import re
from collections import Counter
from pathlib import Path

import numpy as np

from genexp.data.assembly import Items, picture_set
from genexp.data.cache import Arrays, cached, digests_of
from genexp.data.dataset import Dataset
from genexp.data.io.files import File, read_text
from genexp.data.io.image_options import Background, ImageOptions
from genexp.data.io.listing import all_files, existing
from genexp.data.io.tables import Encoding
from genexp.data.labels.attributes import Bins
from genexp.data.labels.labelling import LabelOptions, Names, label
from genexp.data.pictures import WHITE, Colours, Fit, Size, height_and_width, resize
from genexp.data.quantise import snap
from genexp.data.sources.folder import folder
from genexp.data.splits import TRAIN, Share
from genexp.errors import UserError

LECTURE_COLOURS = 167
PIXELS, COLOUR_MAP = "pixel_color.txt", "colormap.txt"


def palette(
    path: Path,
    colours: Colours | None = None,
    size: Size | None = None,
    fit: Fit = "crop",
    background: Background = WHITE,
    labels: Path | None = None,
    attributes: Names = (),
    held_out: Share = 0.1,
    encoding: Encoding | None = None,
    bins: Bins | None = None,
) -> Dataset:
    """conf/data/palette.yaml explains the arguments."""
    if not (files := _text_files(existing(path))):
        colours = colours or LECTURE_COLOURS
        return folder(
            path,
            size,
            None,
            fit,
            background,
            colours,
            labels,
            attributes,
            held_out=held_out,
            encoding=encoding,
            bins=bins,
        )
    source, look = [str(file) for file in files], ImageOptions(size, None, fit, background)
    if not size:
        look.refuse(f"the pictures of {PIXELS} are not resized", ("fit", "background"))
    found = cached("sprites", (source, look), lambda: _read(*files, look), [file.stamp for file in files])
    skipped = [{"name": name, "reason": reason} for name, reason in found["skipped"].tolist()]
    items = Items(
        {"x": found["pixels"]}, found["digests"], np.full(len(found["pixels"]), TRAIN), skipped=skipped
    )
    items.names = found["names"].tolist()
    label(items, LabelOptions(labels, attributes, encoding=encoding, bins=bins), Path())
    given = tuple(map(tuple, found["palette"].tolist()))
    return picture_set(
        items, colours=colours or given, held_out=held_out, background=background, fit=fit, source=source
    )


def _text_files(path: Path) -> tuple[File, File] | None:
    """The pixels and the colour map, if the path is or holds them."""
    is_text = path.suffix.lower() == ".txt" and path.is_file()
    files = all_files(path.parent if is_text else path, "picture").files
    files.sort(key=lambda file: -file.name.count("/"))  # the outermost ones win
    by_name = {file.name.rpartition("/")[2].lower(): file for file in files}
    if is_text and path.name.lower() != COLOUR_MAP:
        by_name[PIXELS] = all_files(path, "picture").files[0]
    missing = [name for name in (PIXELS, COLOUR_MAP) if name not in by_name]
    if len(missing) == 1:
        raise UserError(f"There is no {missing[0]} at {path}. {PIXELS} and {COLOUR_MAP} belong side by side.")
    return None if missing else (by_name[PIXELS], by_name[COLOUR_MAP])


def _read(pixel_file: File, colour_file: File, look: ImageOptions) -> Arrays:
    size, colours = look.size, read_numbers(colour_file)
    for line, colour in colours.items():
        if len(colour) != 3 or colour.max() > 255:
            raise UserError(f"Line {line} of {colour_file} must be one colour: R G B, each from 0 to 255.")
    table = np.array(list(colours.values()), np.uint8)

    rows = read_numbers(pixel_file)
    for line, row in rows.items():
        if row.max() >= len(table):
            raise UserError(
                f"Line {line} of {pixel_file} uses colour {row.max()}, but {COLOUR_MAP} has "
                f"{len(table)} colours, numbered from 0 to {len(table) - 1}. Do the files belong together?"
            )
    area = Counter(map(len, rows.values())).most_common(1)[0][0]
    shape = height_and_width(size if size and math.prod(height_and_width(size)) == area else math.isqrt(area))
    if math.prod(shape) != area:
        raise UserError(
            f"The lines of {pixel_file} have {area} pixels, which is no square. Set data.size=[HEIGHT,WIDTH]."
        )
    whole = {str(number): row for number, row in enumerate(rows.values()) if len(row) == area}
    pixels = np.moveaxis(table[np.stack(list(whole.values())).reshape(-1, *shape)], -1, 1)
    skipped = [
        (f"{PIXELS}, line {line}", f"it has {len(row)} pixels, not {area}")
        for line, row in rows.items()
        if len(row) != area
    ]
    return {
        "pixels": np.ascontiguousarray(
            snap(resize(pixels, size, look.background, look.fit), table) if size else pixels
        ),
        "digests": digests_of(pixels),
        "names": np.array(list(whole)),
        "palette": table,
        "skipped": np.array(skipped, str),
    }


def read_numbers(file: File | Path) -> dict[int, np.ndarray]:
    """The whole numbers of each line that is not blank, by line number."""
    rows = {}
    for line, text in enumerate(read_text(file).splitlines(), 1):
        words = re.findall(r"[^\s,;\"]+", text)
        if wrong := next((word for word in words if not re.fullmatch(r"[0-9]{1,9}(\.0*)?", word)), None):
            raise UserError(
                f"Line {line} of {file} has {wrong[:30]!r}. It must hold only whole numbers from 0 up."
            )
        if words:
            rows[line] = np.array(words, float).astype(np.int32)
    if not rows:
        raise UserError(f"{file} holds no numbers.")
    return rows
