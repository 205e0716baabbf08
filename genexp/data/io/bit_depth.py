"""Pictures and arrays of any bit depth to 8-bit tones."""

import numpy as np
from PIL import ExifTags, Image

WHITE_IS_ZERO = 0  # a TIFF's photometric interpretation


def in_eight_bits(image: Image.Image) -> Image.Image:
    """Decode a picture that is not yet loaded. Pillow's own conversion would clip deep ones to white."""
    stored = image.tile[0].args if image.format == "PNG" else None  # type: ignore[attr-defined]
    key = image.info.get("transparency")
    # Pillow rescales these PNGs' pixels, but not the colour that stands for transparent.
    if key is not None and stored in ("L;2", "L;4"):
        image.info["transparency"] = key * (85 if stored == "L;2" else 17)
    elif key is not None and stored == "RGB;16B":
        image.info["transparency"] = tuple(value >> 8 for value in key)
    image.load()
    if image.mode[0] not in "IF":
        return image

    # Of a deep TIFF, Pillow gives the numbers as stored: 12 bits are not stretched, nor a negative inverted.
    values, tags = np.asarray(image), getattr(image, "tag_v2", {})
    if image.mode.startswith("I;16") or (image.mode, image.format) == ("I", "PPM"):
        tones = to_tones(values, 0, 2 ** tags.get(ExifTags.Base.BitsPerSample, (16,))[0] - 1)
    else:
        finite = values[np.isfinite(values)]
        tones = to_tones(values, *black_and_white(float(finite.min()), float(finite.max())))
    if tags.get(ExifTags.Base.PhotometricInterpretation) == WHITE_IS_ZERO:
        tones = 255 - tones
    return Image.fromarray(tones if key is None else np.dstack([tones, (values != key) * np.uint8(255)]))


def black_and_white(low: float, high: float) -> tuple[float, float]:
    """The values that stand for black and white, for numbers whose type does not say."""
    if -1 <= low < -0.1 and high <= 1:
        return -1, 1
    for white in (1, 255, 65535):
        # Filters overshoot a little. A scale that would leave all but black is not the one meant.
        if -0.1 * white <= low and high <= 1.1 * white and (white == 1 or high > white / 8):
            return 0, white
    return min(low, 0), max(high, 0)


def has_eight_bits(values: np.ndarray, black: float, white: float) -> bool:
    """Whether these are bytes in one of the usual disguises, such as floats from 0 to 1."""
    if (black, white) not in ((0, 1), (-1, 1), (0, 255), (0, 65535)):
        return False
    levels = (values.astype(np.float64) - black) * (255 / (white - black))
    return bool(np.abs(levels - levels.round().clip(0, 255)).max() < 0.07)  # float16 is off by up to 1/16


def to_tones(values: np.ndarray, black: float, white: float) -> np.ndarray:
    scaled = (values.astype(np.float32) - black) * (255 / (white - black))
    return np.nan_to_num(scaled, copy=False).clip(0, 255).round().astype(np.uint8)
