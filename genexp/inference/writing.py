"""Pictures, sounds and tables in the formats of files."""

import csv
import io
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from PIL import Image
from torch import Tensor

from genexp.data.animations import Animation
from genexp.data.measurements import Measurement, to_own_units
from genexp.data.pictures import WHITE
from genexp.data.spec import Colour, Field
from genexp.evaluation.media import Media, Sound, opaque, to_images
from genexp.inference.output import Piece
from genexp.spreadsheets import as_text

FORMATS: dict[str, dict[str, Any]] = {
    # Run lengths only: several times as fast as zlib's search, and about as small.
    ".png": {"format": "PNG", "compress_type": zlib.Z_RLE},
    ".webp": {"format": "WEBP", "lossless": True},
    ".bmp": {"format": "BMP"},
    **{suffix: {"format": "TIFF"} for suffix in (".tif", ".tiff")},
    **{suffix: {"format": "JPEG", "quality": 95, "subsampling": 0} for suffix in (".jpg", ".jpeg", ".jfif")},
}
ANIMATED = {".gif": {"format": "GIF"}, **{suffix: FORMATS[suffix] for suffix in (".png", ".webp")}}
OPAQUE = {".jpg", ".jpeg", ".jfif", ".bmp"}


def results_of(pictures: Tensor, field: Field) -> Sequence[Image.Image | Measurement]:
    """Measurements come back in their own units and type."""
    if not field.own_range:
        return to_images(pictures)
    return list(map(Measurement, to_own_units(pictures.float().cpu().numpy(), field)))


def media_file(
    item: object, name: str, media: Media | Measurement, background: Colour = WHITE, **options: Any
) -> Piece:
    """In the format of `name`'s suffix. `options` go to Pillow."""
    if isinstance(media, Sound):
        return Piece(item, name, media.save)
    suffix = Path(name).suffix.lower()
    if isinstance(media, Measurement):
        return Piece(item, name, lambda file: file.write(media.encoded(suffix)))
    picture = opaque(media, background) if suffix in OPAQUE else media

    def save(file: BinaryIO) -> None:
        content = io.BytesIO()  # Pillow takes longer to deal with a file than to encode a small picture
        picture.save(content, **FORMATS[suffix], **options)
        file.write(content.getbuffer())

    return Piece(item, name, save)


def animation_file(item: object, name: str, animation: Animation, **options: Any) -> Piece:
    """Under the input's name if it is a GIF, a WebP or a PNG; else as a PNG, with that ending added."""
    suffix = Path(name).suffix.lower()
    if suffix not in ANIMATED:
        name, suffix = f"{name}.png", ".png"
    return Piece(item, name, lambda file: animation.save(file, **ANIMATED[suffix], **options))


def name_like(name: str, picture: Image.Image | Measurement) -> str:
    """The input's name where its format can hold the picture; else that with .png added."""
    suffix = Path(name).suffix.lower()
    if isinstance(picture, Measurement):
        return name if suffix in picture.suffixes else name + picture.suffixes[0]
    return f"{name}.png" if suffix not in FORMATS or (picture.mode == "RGBA" and suffix in OPAQUE) else name


def table_file(item: object, name: str, rows: Iterable[Iterable[str | float]]) -> Piece:
    def save(file: BinaryIO) -> None:
        text = io.TextIOWrapper(file, "utf-8", "backslashreplace", newline="")
        cells = ([as_text(cell) if isinstance(cell, str) else f"{cell:.9g}" for cell in row] for row in rows)
        csv.writer(text, lineterminator="\n").writerows(cells)
        text.detach()

    return Piece(item, name, save)


def lines_file(item: object, name: str, lines: Iterable[Tensor]) -> Piece:
    """Whole numbers with spaces between them."""
    text = (f"{' '.join(map(str, line.tolist()))}\n".encode() for line in lines)
    return Piece(item, name, lambda file: file.writelines(text))
