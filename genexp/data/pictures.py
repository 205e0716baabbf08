"""One picture file to the pixels that a viewer would show."""

import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from annotated_types import Interval
from PIL import ExifTags, Image, ImageCms, ImageOps, ImageSequence, UnidentifiedImageError
from PIL.TiffImagePlugin import TiffImageFile

from genexp.data.io.bit_depth import in_eight_bits
from genexp.data.io.files import File, Unreadable, reading, suffix_of
from genexp.data.spec import Fit
from genexp.limits import require_memory

Side = Annotated[int, Interval(ge=1, le=8192)]
Size = Side | tuple[Side, Side]  # a square's side, or (height, width)
Channels = Literal[1, 3, 4]
Colours = Annotated[int, Interval(ge=2, le=4096)]

WHITE = (255, 255, 255)
MOST_PIXELS = 500_000_000
HEIC_SUFFIXES = {".heic", ".heif", ".hif"}
RAW_SUFFIXES = {".arw", ".cr2", ".cr3", ".dng", ".nef", ".orf", ".pef", ".raf", ".rw2"}
MODES = {1: "L", 3: "RGB", 4: "RGBA"}


def read_picture(
    file: File | Path | str,
    channels: int = 3,
    size: int | Sequence[int] | None = None,
    background: Sequence[int] = WHITE,
    fit: Fit = "crop",
    is_mask: bool = False,
) -> np.ndarray:
    """uint8 (C, H, W), upright; at the picture's own size unless `size` is given."""
    least = 2 * max(height_and_width(size)) if size and not is_mask else 0
    ((image, profile, _),) = upright_pages(Path(file) if isinstance(file, str) else file, least, (0,))
    return to_pixels(image, channels, size, background, fit, profile, is_mask)


def upright_pages(
    file: File | Path, least: int, pages: Sequence[int] = ()
) -> Iterator[tuple[Image.Image, bytes | None, bool]]:
    """Each page of a TIFF, or the one picture of another file; its colour profile; and whether it was deep.

    A JPEG is shrunk as it is decoded, as long as its sides stay above `least`.
    """
    with opened(file) as image:
        if least:
            image.draft(None, (least, least))
        frames = [0]
        if isinstance(image, TiffImageFile) and pages != (0,):
            if 0 in image.tag_v2.get(ExifTags.Base.ExtraSamples, ()):
                raise Unreadable(file, "it has more bands than most of the pictures. Choose with data.bands")
            # The lowest bit marks a thumbnail, or a smaller level of a pyramid.
            kinds = [image.tag_v2.get(ExifTags.Base.NewSubfileType, 0) for _ in ImageSequence.Iterator(image)]
            frames = [frame for frame, kind in enumerate(kinds) if not (frame and kind & 1)]
            frames = [frames[page] for page in chosen(pages, len(frames), "page", file)] or frames
        for frame in frames:
            if image.format == "TIFF":
                image.seek(frame)
            profile, is_deep = image.info.get("icc_profile"), image.mode[0] in "IF"
            yield _upright(image), profile, is_deep


def chosen(numbers: Sequence[int], count: int, what: str, file: File | Path) -> list[int]:
    """The pages or bands that a user has asked for, of a file's `count`."""
    if max(numbers, default=0) >= count:
        raise Unreadable(file, f"it has no {what} {max(numbers)}: its {count} are numbered from 0")
    return list(numbers)


def own_size(file: File | Path) -> tuple[int, int]:
    """The upright height and width."""
    with opened(file) as image:
        turned = "exif" in image.info and image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
        return image.size if turned else (image.height, image.width)


def height_and_width(size: int | Sequence[int]) -> tuple[int, int]:
    return (size, size) if isinstance(size, int) else (size[0], size[1])


def to_pixels(
    image: Image.Image,
    channels: int,
    size: int | Sequence[int] | None,
    background: Sequence[int] = WHITE,
    fit: Fit = "crop",
    profile: bytes | None = None,
    is_mask: bool = False,
) -> np.ndarray:
    """An 8-bit image as uint8 (C, H, W)."""
    if image.has_transparency_data:
        image = image.convert("RGBA")
        if channels != 4:
            layer, image = image, Image.new("RGB", image.size, tuple(background))
            image.paste(layer, mask=layer)
    elif image.mode not in ("L", "RGB", "CMYK"):
        image = image.convert("RGB")

    target = height_and_width(size)[::-1] if size else image.size
    if image.size != target:
        image = scaled_to(
            image, target, fit, Image.Resampling.NEAREST if is_mask else Image.Resampling.BICUBIC
        )
    if profile and (transform := _to_srgb(profile, image.mode)):
        image = transform.apply(image)
    if image.mode != MODES[channels]:
        image = image.convert(MODES[channels])
    if image.size != target:
        inside, image = image, Image.new("RGBA", target, (*background, 0)).convert(image.mode)
        image.paste(inside, ((target[0] - inside.width) // 2, (target[1] - inside.height) // 2))
    return np.atleast_3d(np.asarray(image)).transpose(2, 0, 1).copy()


def scaled_to(
    image: Image.Image, target: tuple[int, int], fit: Fit, resample: Image.Resampling
) -> Image.Image:
    """Cropped to the target's width and height; or with "pad", the largest that fits inside them."""
    scales = target[0] / image.width, target[1] / image.height
    if fit == "pad":
        inner = max(1, round(image.width * min(scales))), max(1, round(image.height * min(scales)))
        return image.resize(inner, resample, reducing_gap=3)
    width, height = min(image.width, target[0] / max(scales)), min(image.height, target[1] / max(scales))
    left, top = (image.width - width) / 2, (image.height - height) / 2
    return image.resize(target, resample, (left, top, left + width, top + height), reducing_gap=3)


def resize(
    pictures: np.ndarray,
    size: int | Sequence[int] | None,
    background: Sequence[int] = WHITE,
    fit: Fit = "crop",
) -> np.ndarray:
    """uint8 (N, C, H, W) at another size."""
    if size is None or height_and_width(size) == pictures.shape[2:]:
        return pictures
    needed = 2 * pictures[..., 0, 0].size * math.prod(height_and_width(size))
    require_memory(needed, f"{len(pictures):,} pictures at data.size={size}", "Lower it.")
    return np.stack(
        [to_pixels(to_image(picture), len(picture), size, background, fit) for picture in pictures]
    )


def to_image(picture: np.ndarray) -> Image.Image:
    return Image.fromarray(picture[0] if len(picture) == 1 else picture.transpose(1, 2, 0))


@cache
def picture_suffixes() -> frozenset[str]:
    """Sets Pillow up, once in each process, and returns what it can read."""
    Image.MAX_IMAGE_PIXELS = MOST_PIXELS // 2  # it warns at this number, and refuses at twice it
    warnings.filterwarnings("ignore", module=r"PIL\.")  # about large pictures and damaged metadata
    if find_spec("pi_heif"):
        import pi_heif

        pi_heif.register_heif_opener()
    Image.init()
    # Formats are tried in this order, and some are slow to say no.
    Image.ID.sort(key=lambda name: name not in ("JPEG", "PNG"))
    return frozenset(suffix for suffix, name in Image.registered_extensions().items() if name in Image.OPEN)


@contextmanager
def opened(file: File | Path) -> Iterator[Image.Image]:
    readable, suffix = picture_suffixes(), suffix_of(file)
    if suffix in RAW_SUFFIXES:  # Pillow would take it for a TIFF, and read its thumbnail
        raise Unreadable(file, "it is a camera's raw file; export it as a JPEG or a TIFF")
    with reading(file) as stream:
        try:
            with Image.open(stream) as image:
                yield image
        except Image.DecompressionBombError:
            raise Unreadable(file, f"it has more than {MOST_PIXELS // 10**6} megapixels") from None
        except UnidentifiedImageError:
            if suffix in HEIC_SUFFIXES - readable:
                raise Unreadable(file, "HEIC needs an extra: pip install pi-heif") from None
            if stream.seek(0) or stream.read(4) in (b"II*\0", b"MM\0*"):
                raise Unreadable(
                    file, "it is a TIFF whose bands or type are unlike most of the pictures'"
                ) from None
            raise Unreadable(file, "it is not a picture in a format that Pillow reads") from None


def _upright(stored: Image.Image) -> Image.Image:
    image = in_eight_bits(stored)
    if (orientation := stored.getexif().get(ExifTags.Base.Orientation, 1)) == 1:
        return image
    image.getexif()[ExifTags.Base.Orientation] = orientation
    image.info.pop("exif", None)  # or Pillow would write all tags back into it, and fail on a mistyped one
    ImageOps.exif_transpose(image, in_place=True)
    return image


@lru_cache(maxsize=16)
def _to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """Like a viewer, ignore a colour profile that is damaged or does not suit the picture."""
    try:
        source = ImageCms.getOpenProfile(BytesIO(profile))
        if mode == "L" or "sRGB" in ImageCms.getProfileDescription(source):
            return None
        return ImageCms.buildTransform(
            source, ImageCms.createProfile("sRGB"), mode, mode.replace("CMYK", "RGB")
        )
    except ImageCms.PyCMSError:
        return None
