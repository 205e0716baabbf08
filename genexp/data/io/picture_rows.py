"""What a decoding worker does with pictures. It must not import torch, which takes seconds."""

import numpy as np

from genexp.data.io.files import Content, File, Unit, Unreadable
from genexp.data.io.image_options import ImageOptions
from genexp.data.measurements import extremes, fitted, read_stack
from genexp.data.pictures import chosen, height_and_width, to_pixels, upright_pages

# (pages, C, H, W); and whether it has colour, whether it lost depth, and its lowest and highest value
Panel = tuple[np.ndarray, tuple[float, float, float, float]]


def read_unit(unit: Unit, domains: tuple[ImageOptions, ...]) -> Content:
    """The bytes of all the domains' pictures in a row, for each page."""
    if len(unit) == 1:
        panels = _read_file(unit[0], domains)
    else:
        panels = [_read_file(file, (options,))[0] for file, options in zip(unit, domains, strict=True)]
    rows = [pages.reshape(len(pages), -1).view(np.uint8) for pages, _ in panels]
    if len(rows[0]) != len(rows[-1]):
        raise Unreadable(unit[0], f"it has {len(rows[0])} pages, and its partner {len(rows[-1])}")
    return Content(np.hstack(rows) if rows[1:] else rows[0], sum((facts for _, facts in panels), ()))


def _read_file(file: File, panels: tuple[ImageOptions, ...]) -> list[Panel]:
    first, count = panels[0], len(panels)
    if any(options.own_type for options in panels):
        stack = read_stack(file, first.pages)
        width = stack.shape[3] // count
        return [_measured(stack[..., i * width :][..., :width], file, each) for i, each in enumerate(panels)]
    # A JPEG can be decoded at down to an eighth of its size. Twice the target is left to filter.
    least = 0 if any(each.mask for each in panels) else 2 * count * max(height_and_width(first.size or 0))
    pixels: list[list[np.ndarray]] = [[] for _ in panels]
    for image, profile, was_deep in upright_pages(file, least, first.pages):  # noqa: B007
        width = image.width // count
        for i, each in enumerate(panels):
            panel = image.crop((i * width, 0, (i + 1) * width, image.height)) if count > 1 else image
            pixels[i].append(
                to_pixels(
                    panel, each.channels or 3, each.size, each.background, each.fit, profile, bool(each.mask)
                )
            )
    return [(x, (bool((x != x[:, :1]).any()), was_deep, 0, 255)) for x in map(np.array, pixels)]


def _measured(stack: np.ndarray, file: File, options: ImageOptions) -> Panel:
    if stack.itemsize == 1 and np.dtype(options.own_type).itemsize > 1 and not options.mask:
        raise Unreadable(file, f"it has 8 bits, and most of the pictures are {options.own_type}")
    if options.bands:
        stack = stack[:, chosen(options.bands, stack.shape[1], "band", file)]
    if stack.shape[1] != options.channels:
        raise Unreadable(
            file, f"it has {stack.shape[1]} bands, and most of the pictures have {options.channels}"
        )
    return fitted(stack, options.size, options.fit, bool(options.mask)), (True, False, *extremes(stack))
