"""Small offline tasks made from the bundled digits."""

from dataclasses import replace

import numpy as np

from genexp.data.assembly import Items, picture_set
from genexp.data.dataset import Dataset
from genexp.data.pictures import Colours, Size
from genexp.data.sources.standard import digit_items

INKS = np.array([(255, 40, 40), (255, 220, 0), (30, 230, 60), (0, 220, 255), (70, 90, 255), (255, 60, 230)])


def colour_digits(size: Size | None = 20, colours: Colours | None = 24) -> Dataset:
    """Each digit in one of six inks, so a pixel's colour depends on pixels far before it."""
    items = digit_items(size)
    return picture_set(replace(items, arrays={"x": _inked(items.arrays["x"])}), colours=colours)


def digit_pairs(size: Size | None = 32, colours: Colours | None = None) -> Dataset:
    """From a digit's outline to the digit in ink. Any of six inks is a right answer."""
    items = digit_items(size)
    grey = items.arrays["x"]
    pair = {"a": _outline(grey).repeat(3, axis=1), "b": _inked(grey)}
    return picture_set(replace(items, arrays=pair), colours=colours)


def digit_domains(size: Size | None = None, colours: Colours | None = None) -> Dataset:
    """Half of the digits, and the negatives of the other half. The right translation of x is -x."""
    items = digit_items(size)

    def half(name: str, start: int, pixels: np.ndarray) -> Items:
        labels = {attribute: values.at(slice(start, None, 2)) for attribute, values in items.labels.items()}
        return Items({name: pixels[start::2].copy()}, items.digests[start::2], items.sides[start::2], labels)

    return picture_set(
        half("a", 0, items.arrays["x"]), half("b", 1, 255 - items.arrays["x"]), colours=colours
    )


def _inked(grey: np.ndarray) -> np.ndarray:
    inks = INKS.astype(np.uint16)[np.arange(len(grey)) % len(INKS)]
    return (grey * inks[:, :, None, None] // 255).astype(np.uint8)


def _outline(grey: np.ndarray) -> np.ndarray:
    """The pixels beside a stroke."""
    stroke = np.pad(grey > 127, ((0, 0), (0, 0), (1, 1), (1, 1)))
    near = stroke[..., :-2, 1:-1] | stroke[..., 2:, 1:-1] | stroke[..., 1:-1, :-2] | stroke[..., 1:-1, 2:]
    return (near & (grey <= 127)) * np.uint8(255)
