"""A user's files, read for a trained model as its training data was."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from genexp.console import log
from genexp.data.io.bit_depth import to_tones
from genexp.data.io.files import File, Unreadable, read_text, reading, suffix_of
from genexp.data.io.tables import BINARY_TABLES, JSON, grids
from genexp.data.measurements import TIFFS, fitted, from_own_units, read_stack
from genexp.data.pictures import chosen, read_picture
from genexp.data.quantise import snap
from genexp.data.sources.columns import read_columns
from genexp.data.spec import Field
from genexp.errors import UserError


def read_pixels(file: File | Path, field: Field, size: Sequence[int] | None = None) -> np.ndarray:
    """(C, H, W) as a `Table` would hold it: on the field's scale, and in its palette."""
    if suffix_of(file) in TIFFS and (pages := _page_count(file)) > 1:
        log.warning(
            f"Only the first of the {pages:,} pages of {file} is used. Save each as a file for the rest."
        )
    if not field.own_range:
        pixels = read_picture(file, field.shape[0], size, field.background, field.fit, field.mask)
    else:
        values = read_stack(file, pages=(0,))[0]
        if values.itemsize == 1 < np.dtype(field.own_type).itemsize and not field.mask:
            raise Unreadable(file, f"it has 8 bits, and this model learned from {field.own_type} values")
        # genexp's own results hold only the chosen bands.
        if field.bands and (len(values) > max(field.bands) or len(values) != field.shape[0]):
            values = values[chosen(field.bands, len(values), "band", file)]
        if len(values) != field.shape[0]:
            raise Unreadable(file, f"it has {len(values)} bands, and this model takes {field.shape[0]}")
        pixels = from_own_units(fitted(values, size, field.fit, field.mask), field.own_range)
        pixels = to_tones(pixels, -1, 1) if field.palette else pixels
    return snap(pixels[None], np.array(field.palette, np.uint8))[0] if field.palette else pixels


def read_points(path: Path, field: Field) -> tuple[list[str], np.ndarray]:
    """Each row's name, and (N, D) points. Columns are found by name, if model and file have names."""
    cure = f"This model takes points: give a table with {field.shape[0]} numbers in each row"
    cure += f" ({', '.join(field.columns[:20])})." if field.columns else "."
    if path.is_dir():
        raise UserError(f"{path} is a folder. {cure}")
    try:
        table = read_columns(path, may_count=bool(field.columns))
        if table.names and field.columns and table.names != field.columns:
            table = read_columns(path, field.columns)
    except UserError as error:
        raise UserError(f"{error} {cure}") from None
    finite = np.isfinite(table.numbers)
    wrong = (finite.sum(1) != field.shape[0]) | ~finite[:, : field.shape[0]].all(1)
    if wrong.any():
        raise UserError(f"Line {table.lines[wrong.argmax()]} of {path} is not a point. {cure}")
    return [f"{path.name}:{line}" for line in table.lines], table.numbers


def read_conditions(path: Path, attributes: Collection[str]) -> list[str]:
    """A line of words for each item; or a table whose header names attributes, such as that of the labels."""
    readings = grids(path)
    for grid in readings:
        header, *rows = [row for row in grid.rows() if any(row)] or [[]]
        header = [" ".join(cell.lower().split()) for cell in header]
        if rows and sum(name in attributes for name in header) > len(header) / 2 * (grid.delimiter == " "):
            pairs = (zip(header, row, strict=False) for row in rows)
            return [" ".join(f"{k}={v}" for k, v in row if v and k in attributes) for row in pairs]
    if suffix_of(path) in BINARY_TABLES | JSON:
        lines = [",".join(filter(None, row)) for row in readings[0].rows() if any(row)]
    else:
        lines = [line for line in read_text(path).splitlines() if line.strip()]
    # The course's files number their lines, as in "1,blue hair blue eyes".
    numbered = [re.fullmatch(r"\s*\d+\s*,\s*([^\d\s].*)", line) for line in lines]
    return [match[1] for match in numbered if match] if all(numbered) else lines


def _page_count(file: File | Path) -> int:
    from tifffile import TiffFile

    with reading(file) as stream, TiffFile(stream) as tiff:
        series = tiff.series[0]
        return int(
            np.prod(
                [size for size, axis in zip(series.shape, series.axes, strict=True) if axis not in "CSYX"]
            )
        )
