"""Files of pictures as items, for one domain or for both of a pair."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from genexp.data.assembly import Items
from genexp.data.io.decoding import decode
from genexp.data.io.files import Unit
from genexp.data.io.image_options import ImageOptions
from genexp.data.io.listing import Listing
from genexp.data.io.picture_rows import read_unit
from genexp.data.labels.labelling import LabelOptions, items_of
from genexp.data.pictures import height_and_width
from genexp.data.released import as_format_1


def picture_items(
    listing: Listing,
    domains: dict[str, ImageOptions],
    labelling: LabelOptions = LabelOptions(),  # noqa: B008 - frozen
    units: Sequence[Unit] = (),
    part: str = "",
) -> Items:
    """`domains` are suited to the files. A unit has a file for each, or one with all side by side."""
    settled = tuple(replace(options, range=None) for options in domains.values())
    shapes = [(options.channels or 3, *height_and_width(options.size or 0)) for options in settled]
    types = [np.dtype(np.float32 if options.own_type else np.uint8) for options in settled]
    ends = np.cumsum(
        [0, *(np.prod(shape) * dtype.itemsize for shape, dtype in zip(shapes, types, strict=True))]
    )
    decoded = decode(listing, partial(read_unit, domains=settled), units, part, int(ends[-1]))
    items = items_of(decoded, listing, labelling)
    coloured, flattened, low, high = decoded.facts.reshape(len(decoded.names), len(domains), 4).T
    for i, (name, options) in enumerate(domains.items()):
        rows = decoded.rows[:, ends[i] : ends[i + 1]].view(types[i]).reshape(-1, *shapes[i])
        if not (options.channels or (coloured if as_format_1() else coloured[i]).any()):
            rows = rows[:, :1]
        items.arrays[name], items.traits[name] = options.described(
            rows, (low[i].min(), high[i].max()), items.notes
        )
        if flattened[i].any():
            items.notes.append(
                f"{int(flattened[i].sum()):,} deep pictures, such as {decoded.names[flattened[i].argmax()]}, "
                "were brought to 8 bits, each by itself. A set of only deep ones keeps its precision."
            )
    if len(decoded.rows) > len(decoded.names):
        items.notes.append("Each page of a file is an item. data.pages=[0] takes only the first.")
        items.paginate(np.diff(decoded.offsets))
    return items
