"""Every frame of an animated picture."""

from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np
from PIL import Image, ImageOps, ImageSequence

from genexp.data.io.files import File, Unreadable, suffix_of
from genexp.data.pictures import opened, to_pixels
from genexp.data.quantise import snap
from genexp.data.spec import Field

SUFFIXES = {".gif", ".webp", ".png", ".apng", ".avif"}
MOST_PIXELS = 2**28  # in all frames together


@dataclass
class Animation:
    frames: list[Any]  # (C, H, W) arrays as read, and images to be saved
    milliseconds: list[float]
    loops: int | None  # 0 is for ever, and None once

    def save(self, file: BinaryIO, format: str, **options: Any) -> None:
        if self.loops is not None or format != "GIF":
            options["loop"] = 1 if self.loops is None else self.loops
        if format == "GIF" and self.frames[0].mode == "RGBA":
            options["disposal"] = 2  # or the frame before would show through
        first, *rest = self.frames
        first.save(file, format, save_all=True, append_images=rest, duration=self.milliseconds, **options)


def read_animation(file: File, field: Field) -> Animation | None:
    """None if the file is a still picture."""
    if suffix_of(file) not in SUFFIXES or field.own_range:
        return None
    with opened(file) as image:
        if not getattr(image, "is_animated", False) or image.format == "MPO":
            return None
        if image.width * image.height * getattr(image, "n_frames", 1) > MOST_PIXELS:
            raise Unreadable(file, f"its frames have more than {MOST_PIXELS // 10**6} megapixels in all")
        animation = Animation([], [], image.info.get("loop"))
        # An animated PNG may start with a picture for viewers that cannot play it.
        for number, frame in enumerate(ImageSequence.Iterator(image)):
            if number or not image.info.get("default_image"):
                animation.frames.append(_pixels(ImageOps.exif_transpose(frame), field))
                animation.milliseconds.append(frame.info.get("duration", 0))
    return animation


def _pixels(frame: Image.Image, field: Field) -> np.ndarray:
    pixels = to_pixels(frame, field.shape[0], None, field.background, profile=frame.info.get("icc_profile"))
    return snap(pixels[None], np.array(field.palette, np.uint8))[0] if field.palette else pixels
