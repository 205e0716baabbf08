"""Two domains of a user's own pictures, with or without pairs."""

from pathlib import Path
from statistics import median

from genexp.data.assembly import picture_set
from genexp.data.cache import key_of
from genexp.data.dataset import Dataset
from genexp.data.io.decoding import Unit, decode
from genexp.data.io.image_options import Background, ImageOptions, probe
from genexp.data.io.listing import Listing, list_files
from genexp.data.labels.labelling import items_of
from genexp.data.pictures import WHITE, Channels, Colours, Fit, Size, own_size
from genexp.data.released import as_format_1
from genexp.data.sources.pairing import find_domains, list_domain, pairs_of
from genexp.data.splits import Share
from genexp.errors import UserError


def unpaired(
    path: Path | None = None,
    a: Path | None = None,
    b: Path | None = None,
    size: Size | None = None,
    channels: Channels | None = None,
    fit: Fit = "crop",
    background: Background = WHITE,
    colours: Colours | None = None,
    held_out: Share = 0.1,
) -> Dataset:
    """Two folders, or one that holds both. conf/data/unpaired.yaml explains the arguments."""
    listings = _listings(path, a, b, any_two=True)
    if len(listings) == 1:
        raise UserError(
            f"{path} does not hold two domains: neither trainA and trainB, nor exactly two folders. "
            "Name the two with data.a and data.b instead."
        )
    look = ImageOptions(size, channels, fit, background).suited_to(
        listings[0].files + listings[1].files, listings[0].notes
    )
    decoded = [
        decode(listing, look.reader(), part=name) for name, listing in zip("ab", listings, strict=True)
    ]
    parts = [
        items_of(found, listing.notes, listing.root) for found, listing in zip(decoded, listings, strict=True)
    ]
    # Classes serve to check a translation, which needs the same ones on both sides.
    comparable = len({frozenset(items.labels.get("class", ())) for items in parts}) == 1
    for name, items, pixels in zip("ab", parts, look.pixels(*decoded), strict=True):
        items.arrays[name], items.labels = pixels, items.labels if comparable else {}
    source = [listing.root.resolve() for listing in listings]
    return picture_set(
        *parts, colours=colours, held_out=held_out, background=background, fit=fit, source=source
    )


def paired(
    path: Path | None = None,
    a: Path | None = None,
    b: Path | None = None,
    swap: bool = False,
    size: Size | None = None,
    channels: Channels | None = None,
    fit: Fit = "crop",
    background: Background = WHITE,
    colours: Colours | None = None,
    held_out: Share = 0.1,
) -> Dataset:
    """Pairs side by side, or in two folders. conf/data/paired.yaml explains the arguments."""
    listing, *other = _listings(path, a, b, any_two=False)
    units, panels = (pairs_of(listing, *other), 1) if other else (_side_by_side(listing), 2)
    look = ImageOptions(size, channels, fit, background).suited_to(listing.files, listing.notes, panels)
    decoded = decode(listing, look.reader(panels), units, part=f"paired with {b}")
    items = items_of(decoded, listing.notes, listing.root)
    (pixels,) = look.pixels(decoded)
    items.arrays = {"a": pixels[swap::2], "b": pixels[not swap :: 2]}
    source = ("paired", listing.root.resolve(), b, swap)
    data = picture_set(
        items, colours=colours, held_out=held_out, background=background, fit=fit, source=source
    )
    if swap and not as_format_1():
        data.fingerprint = key_of(data.fingerprint, "swapped")
    return data


def _listings(path: Path | None, a: Path | None, b: Path | None, any_two: bool) -> tuple[Listing, ...]:
    if a and b and not path:
        return list_domain(a), list_domain(b)
    if path and not (a or b):
        listing = list_files(path, "picture")
        return find_domains(listing, any_two) or (listing,)
    raise UserError("Give either data.path, a folder that holds both domains, or both data.a and data.b.")


def _side_by_side(listing: Listing) -> list[Unit]:
    shapes = [width / height for height, width in probe(listing.files, own_size)]
    if shapes and median(shapes) <= 1:
        raise UserError(
            f"The pictures in {listing.root} are no wider than they are high, so they are not "
            "pairs side by side. For pairs in two folders, give data.a and data.b."
        )
    # Wide photos in two folders look just the same.
    listing.notes.append("Each picture is cut in two. For pairs in two folders, give data.a and data.b.")
    return [(file,) for file in listing.files]
