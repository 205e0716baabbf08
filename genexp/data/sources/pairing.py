"""Which domain a file belongs to, and which file of the other domain is its partner."""

import re
from collections import defaultdict
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import product
from pathlib import Path
from unicodedata import normalize

from genexp.data.io.files import File, Unit
from genexp.data.io.listing import Listing, list_files
from genexp.data.labels.layout import SIDE, SPLIT_FOLDER, Route, read_layout, shared_depth
from genexp.data.released import as_format_1
from genexp.errors import UserError

DOMAIN_FOLDER = re.compile(rf"(?:(?:{SIDE})[_ -]?)?([ab])", re.IGNORECASE)
SIDE_PART = re.compile(rf"(?<![a-z])(?:{SIDE})(?![a-z])[_ -]?|[_ -](?:{SIDE})(?![a-z])", re.IGNORECASE)
INPUT_WORDS = {
    "label",
    "labels",
    "input",
    "inputs",
    "source",
    "src",
    "sketch",
    "sketches",
    "edges",
    "lr",
    "low",
}
OUTSIDE = "it is in neither domain's folder"


def find_domains(listing: Listing, any_two: bool) -> tuple[Listing, Listing] | None:
    """The files under folders such as trainA and testA, and those under B; or under `any_two` folders."""
    routes = [tuple(file.name.split("/")[:-1]) for file in listing.files]
    letter_of = {route: _letter_of(route) for route in set(routes)}
    notes = [*listing.notes]
    if not {"a", "b"} <= set(letter_of.values()):
        classes = read_layout([file.name for file in listing.files])[1].tolist()
        names = sorted(set(classes) - {""})
        if not any_two or len(names) != 2:
            return None
        letter_of = {
            route: dict(zip(names, "ab", strict=True)).get(name, "")
            for route, name in zip(routes, classes, strict=True)
        }
        notes.append(f"Domain a is {names[0]}, and domain b is {names[1]}.")
    a, b, outside = (
        [file for file, route in zip(listing.files, routes, strict=True) if letter_of[route] == letter]
        for letter in ("a", "b", "")
    )
    skipped = listing.skipped + [{"name": file.name, "reason": OUTSIDE} for file in outside]
    return replace(listing, files=a, skipped=skipped, notes=notes), replace(
        listing, files=b, skipped=[], notes=[]
    )


def find_partners(listing: Listing) -> tuple[Listing, ...]:
    """Two listings if folders such as train_label and train_img hold pictures of the same names; else one."""
    names = [file.name for file in listing.files]
    kinds = [SIDE_PART.sub("", name.rpartition("/")[0]).split("/") for name in names]
    depth = shared_depth([tuple(filter(None, kind)) for kind in kinds])
    groups: dict[str, list[File]] = defaultdict(list)
    for file, kind in zip(listing.files, kinds, strict=True):
        groups["".join(list(filter(None, kind))[depth:][:1])].append(file)
    words = sorted(groups.keys() - {""}, key=lambda word: (word.lower() not in INPUT_WORDS, word))
    if {"label", "img"} <= groups.keys():  # pix2pixHD, beside whose folders lie its instance maps
        words = ["label", "img"]
    sides = [replace(listing, files=groups[word], skipped=[], notes=[]) for word in words[:3]]
    keys = [set(_keys(side, loosely=True)) for side in sides]
    if len(sides) < 2 or 2 * len(keys[0] & keys[1]) <= min(map(len, keys[:2])):
        return (listing,)
    if len(sides) > 2 or words[0].lower() not in INPUT_WORDS:
        raise UserError(
            f"The folders {', '.join(words[:5])} in {listing.root} hold pictures of the same names. If "
            "those are the pairs, name two folders with data.a and data.b. If each picture is a pair, side "
            "by side, give one folder as data.path."
        )
    others = [file for word in groups.keys() - set(words) for file in groups[word]]
    sides[0].skipped = listing.skipped + [{"name": file.name, "reason": OUTSIDE} for file in others]
    sides[0].notes = [
        *listing.notes,
        f"Domain a is {words[0]}, and domain b is {words[1]}. data.swap turns them.",
    ]
    return tuple(sides)


def list_domain(path: Path) -> Listing:
    """A folder's pictures, named with the folder, so that messages tell the domains apart.

    With a path such as gtFine/*_color.png, only those of such a name, at any depth.
    """
    pattern = Path(path).name if "*" in Path(path).name else ""
    listing = list_files(Path(path).parent if pattern else path, "picture")
    if pattern:
        example = listing.files[0].name
        listing.files = [file for file in listing.files if fnmatchcase(file.name.rpartition("/")[2], pattern)]
        if not listing.files:
            raise UserError(f"{pattern} fits no picture in {listing.root}. Their names look like {example}.")
    listing.files = [file._replace(name=f"{listing.root.name}/{file.name}") for file in listing.files]
    return listing


def pairs_of(a: Listing, b: Listing) -> list[Unit]:
    """Match files by name. What there is to report goes into `a`."""
    found: dict[str, tuple[list[File], list[File]]] = defaultdict(lambda: ([], []))
    keys = [_keys(a), _keys(b)]
    if not as_format_1() and 2 * len(set(keys[0]) & set(keys[1])) < min(map(len, keys)):
        options = ([own, _keys(listing, loosely=True)] for own, listing in zip(keys, (a, b), strict=True))
        keys = list(max(product(*options), key=lambda pair: len(set(pair[0]) & set(pair[1]))))
    for side, listing in enumerate((a, b)):
        for key, file in zip(keys[side], listing.files, strict=True):
            found[key][side].append(file)
    a.skipped += b.skipped
    a.notes += b.notes
    pairs: list[Unit] = []
    for left, right in found.values():
        if len(left) == len(right) == 1:
            pairs.append((*left, *right))
        else:
            reason = (
                "several files have its name"
                if left and right
                else "the other domain has no file of its name"
            )
            a.skipped += [{"name": file.name, "reason": reason} for file in left + right]
    if not pairs:
        raise UserError(
            f"No picture in domain a, such as {a.files[0].name}, has the name of one in domain b, such as "
            f"{b.files[0].name}. Give each pair one name, or use data=unpaired. If a folder holds "
            "several kinds, choose one, as in 'data.b=FOLDER/*_color.png'."
        )
    return pairs


def _keys(listing: Listing, loosely: bool = False) -> list[str]:
    """What a picture shares with its partner: its path less the suffix and all that names its domain."""
    names = [file.name for file in listing.files]
    sides = read_layout(names)[0]
    routes = [
        tuple(
            part
            for part in name.split("/")[:-1]
            if not (DOMAIN_FOLDER.fullmatch(part) or SPLIT_FOLDER.fullmatch(part))
        )
        for name in names
    ]
    stems = [Path(name).stem for name in names]
    if loosely:
        stems = _less_shared_ends(stems)
        routes = [tuple(filter(None, (SIDE_PART.sub("", part) for part in route))) for route in routes]
    endings = {stem.rpartition("_")[2] if "_" in stem else "" for stem in stems}
    if len(endings) == 1 and (ending := endings.pop()).isalpha():  # as in 12_A.jpg and 12_mask.png
        stems = [stem.removesuffix(f"_{ending}") for stem in stems]
    depth = shared_depth(routes)
    return [
        normalize("NFC", "/".join((str(side), *route[depth:], stem))).casefold()
        for side, route, stem in zip(sides, routes, stems, strict=True)
    ]


def _less_shared_ends(stems: list[str]) -> list[str]:
    """Without the words that all begin and end with, as in gt_12, 12_gtFine_color and 0012x4."""
    ending = _shared_start([stem[::-1] for stem in stems])[::-1].lstrip("0123456789")
    beginning = re.match(r"\D*", _shared_start(stems))
    return [stem.removesuffix(ending).removeprefix(beginning[0] if beginning else "") for stem in stems]


def _shared_start(texts: list[str]) -> str:
    return min(texts)[: shared_depth([tuple(min(texts)), tuple(max(texts))])]


def _letter_of(route: Route) -> str:
    return next((found[1].lower() for found in map(DOMAIN_FOLDER.fullmatch, route) if found), "")
