"""Two domains of a user's own pictures, with or without pairs."""

from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np

from genexp.data.assembly import Items, picture_set
from genexp.data.cache import key_of
from genexp.data.dataset import Dataset
from genexp.data.io.files import File
from genexp.data.io.image_options import Background, ImageOptions, Numbers, Range, are_measurements, probe
from genexp.data.io.listing import Listing, list_files
from genexp.data.measurements import header_of
from genexp.data.pictures import WHITE, Channels, Colours, Fit, Size, height_and_width
from genexp.data.released import as_format_1
from genexp.data.sources.arrays import array_items, is_array
from genexp.data.sources.pairing import find_domains, find_partners, list_domain, pairs_of
from genexp.data.sources.pictures import picture_items
from genexp.data.splits import Share
from genexp.errors import UserError

T = TypeVar("T")
PerDomain: TypeAlias = T | dict[Literal["a", "b"], T] | None  # one value for both, or as in {b: 1}
Domains = dict[str, ImageOptions]


def unpaired(
    path: Path | None = None,
    a: Path | None = None,
    b: Path | None = None,
    size: Size | None = None,
    channels: PerDomain[Channels] = None,
    fit: Fit = "crop",
    background: Background = WHITE,
    colours: Colours | None = None,
    held_out: Share = 0.1,
    range: PerDomain[Range] = None,
    mask: PerDomain[bool] = None,
    bands: PerDomain[Numbers] = None,
    pages: PerDomain[Numbers] = None,
) -> Dataset:
    """Two folders or arrays, or one that holds both. conf/data/unpaired.yaml explains the arguments."""
    keys = {"channels": channels, "range": range, "mask": mask, "bands": bands, "pages": pages}
    common = ImageOptions(size, fit=fit, background=background)
    if (parts := _arrays(path, a, b, common, keys)) is None:
        listings = _listings(path, a, b, any_two=True)
        if len(listings) == 1:
            raise UserError(
                f"{path} does not hold two domains: neither trainA and trainB, nor exactly two folders. "
                "Name the two with data.a and data.b instead."
            )
        common = common.sized_for(listings[0].files + listings[1].files, listings[0].notes)
        domains = _suited(common, keys, [listing.files for listing in listings], listings[0].notes)
        parts = [picture_items(each, {k: domains[k]}, part=k) for k, each in zip("ab", listings, strict=True)]
        if as_format_1() and parts[0].arrays["a"].shape[1] != parts[1].arrays["b"].shape[1]:
            return unpaired(path, a, b, size, 3, fit, background, colours, held_out)
    # Classes serve to check a translation, which needs the same ones on both sides.
    if len({frozenset(word for each in items.labels.values() for word in each.words) for items in parts}) > 1:
        parts = [replace(items, labels={}) for items in parts]
    source = [Path(each).resolve() for each in (path, a, b) if each]
    return picture_set(
        *parts, colours=colours, held_out=held_out, background=background, fit=fit, source=source
    )


def paired(
    path: Path | None = None,
    a: Path | None = None,
    b: Path | None = None,
    swap: bool = False,
    size: Size | None = None,
    channels: PerDomain[Channels] = None,
    fit: Fit = "crop",
    background: Background = WHITE,
    colours: Colours | None = None,
    held_out: Share = 0.1,
    range: PerDomain[Range] = None,
    mask: PerDomain[bool] = None,
    bands: PerDomain[Numbers] = None,
    pages: PerDomain[Numbers] = None,
) -> Dataset:
    """Pairs side by side, or in two folders or arrays. conf/data/paired.yaml explains the arguments."""
    keys = {"channels": channels, "range": range, "mask": mask, "bands": bands, "pages": pages}
    common = ImageOptions(size, fit=fit, background=background)
    if parts := _arrays(path, a, b, common, keys):
        items = _row_by_row(*parts)
    else:
        listings = _listings(path, a, b, any_two=False)
        listing, *other = listings if listings[1:] or as_format_1() else find_partners(listings[0])
        units = pairs_of(listing, *other) if other else _side_by_side(listing, size)
        common = common.sized_for(listing.files, listing.notes, panels=2 - len(other))
        domains = _suited(common, keys, [listing.files, (other or [listing])[0].files], listing.notes)
        items = picture_items(listing, domains, units=units, part=f"paired with {b}")
    if swap:
        items.arrays = {"a": items.arrays["b"], "b": items.arrays["a"]}
        items.traits = {"a": items.traits["b"], "b": items.traits["a"]}
    source = ("paired", [Path(each).resolve() for each in (path, a, b) if each], swap)
    data = picture_set(
        items, colours=colours, held_out=held_out, background=background, fit=fit, source=source
    )
    if swap and not as_format_1():
        data.fingerprint = key_of(data.fingerprint, "swapped")
    return data


def _options(common: ImageOptions, keys: dict[str, Any], domain: str) -> ImageOptions:
    own = {key: value.get(domain) if isinstance(value, dict) else value for key, value in keys.items()}
    own = {key: tuple(value) if isinstance(value, list) else value for key, value in own.items()}
    given: dict[str, Any] = {key: value for key, value in own.items() if value is not None}
    return replace(common, **given)


def _suited(common: ImageOptions, keys: dict[str, Any], files: list[list[File]], notes: list[str]) -> Domains:
    """Beside photos, a plain `range`, `bands` or `pages` is meant for the measurements."""
    deep = [not as_format_1() and are_measurements(probe(each, header_of)) for each in files]
    domains = {}
    for domain, own_files, is_deep in zip("ab", files, deep, strict=True):
        options = _options(common, keys, domain)
        if is_deep and not all(deep):
            options = replace(options, background=WHITE)
        elif any(deep) and not is_deep:
            own = {k: v for k, v in keys.items() if isinstance(v, dict) or k in ("channels", "mask")}
            options = _options(common, own, domain)
        domains[domain] = options.suited_to(own_files, notes)
    return domains


def _arrays(
    path: Path | None, a: Path | None, b: Path | None, common: ImageOptions, keys: dict[str, Any]
) -> list[Items] | None:
    """Each domain's items, if they are in arrays."""
    if bool(path) == bool(a or b) or bool(a) != bool(b):
        raise UserError("Give either data.path, which holds both domains, or both data.a and data.b.")
    paths = [Path(each).expanduser().absolute() for each in (path or a, path or b) if each]
    if not any(map(is_array, paths)):
        return None
    if not all(map(is_array, paths)):
        raise UserError("One of data.a and data.b is an array, and the other is not. Save both in one way.")
    return [
        array_items(each, _options(common, keys, name), kind="pictures", name=name, holds_both=bool(path))
        for name, each in zip("ab", paths, strict=True)
    ]


def _row_by_row(a: Items, b: Items) -> Items:
    if not np.array_equal(a.sides, b.sides):
        raise UserError(
            f"Pairs need as many pictures in a as in b, in each split, but there are {len(a.sides):,} and "
            f"{len(b.sides):,} in all. Use data=unpaired if they do not belong together."
        )
    both = {"arrays": a.arrays | b.arrays, "traits": a.traits | b.traits, "notes": a.notes + b.notes}
    return replace(a, digests=a.digests * np.uint64(3) + b.digests, **both)  # type: ignore[arg-type]


def _listings(path: Path | None, a: Path | None, b: Path | None, any_two: bool) -> tuple[Listing, ...]:
    if a and b:
        return list_domain(a), list_domain(b)
    assert path
    listing = list_files(path, "picture")
    return find_domains(listing, any_two) or (listing,)


def _side_by_side(listing: Listing, size: Size | None) -> list[tuple[File, ...]]:
    shapes = [header.size[1] / header.size[0] for header in probe(listing.files, header_of)]
    height, width = height_and_width(size or 1)
    if shapes and median(shapes) <= 1 and not (height > width and median(shapes) > width / height):
        raise UserError(
            f"The pictures in {listing.root} are no wider than they are high, so they are not taken for "
            "pairs side by side. If they are pairs of tall pictures, give the shape of one, as in "
            "data.size=[128,64]. For pairs in two folders, give data.a and data.b."
        )
    # Wide photos in two folders look just the same.
    listing.notes.append("Each picture is cut in two. For pairs in two folders, give data.a and data.b.")
    return [(file,) for file in listing.files]
