"""What the names of folders say: splits and classes."""

import re
from collections.abc import Sequence
from unicodedata import normalize

import numpy as np

from genexp.data.released import as_format_1
from genexp.data.splits import TEST, TRAIN, VAL

SIDE_WORDS = {"train": TRAIN, "training": TRAIN, "test": TEST, "testing": TEST}
SIDE_WORDS |= dict.fromkeys(("val", "valid", "validation", "dev"), VAL)
SIDE = "|".join(sorted(SIDE_WORDS, key=len, reverse=True))
SPLIT_FOLDER = re.compile(
    rf"(?:([a-z]+)[_ -])?({SIDE})(?:[_ -]?(?:set|data|images|[ab]|[0-9]{{4}}))?", re.IGNORECASE
)
# As pix2pixHD and DIV2K name them.
DOMAIN_SPLIT_FOLDER = re.compile(rf"(?:div2k_)?()({SIDE})_(?:img|label|inst|masks?|hr|lr\w*)", re.IGNORECASE)

Route = tuple[str, ...]  # the folders that lead to a file


def read_layout(names: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Each file's side, and its class: the outermost folder that tells files apart, or "" outside any."""
    folders = [name.rpartition("/")[0] for name in names]
    routes = {
        folder: tuple(part for part in folder.split("/") if part and not part.endswith(".shard"))
        for folder in set(folders)
    }
    sides = dict.fromkeys(routes, TRAIN)
    if (depth := _split_depth(list(routes.values()))) is not None:
        for folder, route in routes.items():
            if len(route) > depth and (found := _split_folder(route[depth])):
                sides[folder] = SIDE_WORDS[found[2].lower()]
                prefix = filter(None, [found[1]])  # cats_train leaves the class cats
                routes[folder] = (*route[:depth], *prefix, *route[depth + 1 :])
    wrappers = shared_depth([route for folder, route in routes.items() if sides[folder] == TRAIN])
    classes = {folder: normalize("NFC", "".join(route[wrappers:][:1])) for folder, route in routes.items()}
    return np.array([sides[folder] for folder in folders]), np.array([classes[folder] for folder in folders])


def are_storage_folders(names: Sequence[str]) -> bool:
    """StyleGAN and FFHQ put each thousand pictures into a folder: 00001/img00001234.png, 01000/01234.png."""
    stored = re.compile(r"(.*/)?([0-9]{5}/img[0-9]{8}|([0-9]{2})000/\3[0-9]{3})\.\w+")
    return all(map(stored.fullmatch, names))


def _split_folder(folder: str) -> re.Match[str] | None:
    return SPLIT_FOLDER.fullmatch(folder) or (
        None if as_format_1() else DOMAIN_SPLIT_FOLDER.fullmatch(folder)
    )


def _side_of(folder: str) -> int | None:
    found = _split_folder(folder)
    return SIDE_WORDS[found[2].lower()] if found else None


def _split_depth(routes: list[Route]) -> int | None:
    """Where a training folder has a held-out one beside it. Alone, `train` may be a class of vehicles."""
    for depth in range(max(map(len, routes))):
        level = {route[depth] for route in routes if len(route) > depth}
        sides = [side for side in map(_side_of, level) if side is not None]
        if sides.count(TRAIN) == 1 < len(sides) or (
            TRAIN in sides and len(sides) == len(level) and max(sides) > TRAIN
        ):
            return depth
    return None


def shared_depth(routes: list[Route]) -> int:
    """How many folders wrap all files."""
    levels = [len(set(level)) == 1 for level in zip(*set(routes), strict=False)]
    return [*levels, False].index(False)
