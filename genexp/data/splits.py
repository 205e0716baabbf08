"""Training, validation and test rows, chosen by the items' names and never by a seed."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Annotated

import numpy as np
from annotated_types import Interval

from genexp.data.cache import digest
from genexp.data.dataset import Split

Share = Annotated[float, Interval(ge=0, le=0.4)]

UNUSED, TRAIN, VAL, TEST = -1, 0, 1, 2
SPLITS: dict[Split, int] = {"train": TRAIN, "val": VAL, "test": TEST}
MOST_HELD_OUT = {TEST: 10_000, VAL: 2_000}


def split(
    given: np.ndarray,
    names: Sequence[str],
    digests: np.ndarray,
    labels: np.ndarray,
    share: float,
    fewest: int,
) -> np.ndarray:
    """Cut whichever of VAL and TEST `given` lacks from its TRAIN rows, the same share of each class.

    Rows with equal digests stay together, and every value of every label, (N, attributes), keeps a
    training row. Adding items moves only the few at the edge of a split.
    """
    pool = np.flatnonzero(given == TRAIN)
    _, first, group_of = np.unique(digests[pool], return_index=True, return_inverse=True)
    leaders = pool[first]
    if names:
        lots = _lots(names[row].rpartition("/")[2].rsplit(".", 1)[0] for row in leaders.tolist())
    else:
        lots = _lots_of_rows(len(given))[leaders]

    kept = np.isin(digests[leaders], digests[given > TRAIN])  # in a second held-out split, these would leak
    last_drawn = np.argsort(lots[group_of], kind="stable")[::-1]
    for attribute in labels[pool[last_drawn]].T:
        kept[group_of[last_drawn[np.unique(attribute, return_index=True)[1]]]] = True

    shares = {
        side: min(share, most / len(leaders))
        for side, most in MOST_HELD_OUT.items()
        if side not in given and round(share * len(leaders)) >= fewest
    }
    sides = np.full(len(leaders), TRAIN, given.dtype)
    for stratum in _strata(labels[leaders], lots):
        free = stratum[~kept[stratum]]
        for side, part in shares.items():
            count = max(round(part * len(stratum)), len(stratum) >= 3)
            sides[free[:count]], free = side, free[count:]

    result = given.copy()
    result[pool] = sides[group_of]
    return result


def _lots(stems: Iterable[str]) -> np.ndarray:
    return np.array([digest(ascii(stem).encode()) for stem in stems], np.uint64)


@lru_cache(maxsize=1)  # a sweep's jobs each ask
def _lots_of_rows(count: int) -> np.ndarray:
    return _lots(map(str, range(count)))


def _strata(labels: np.ndarray, lots: np.ndarray) -> list[np.ndarray]:
    """The rows of each combination of labels, in the order of their lots."""
    stratum = np.zeros(len(lots), np.int64)
    for attribute in labels.T:
        stratum = np.unique(stratum * (attribute.max() + 1) + attribute, return_inverse=True)[1]
    # Three items can fill three splits; but a great many such classes would empty the training split.
    sizes = np.bincount(stratum)
    stratum[sizes[stratum] < (3 if 5 * (sizes >= 3).sum() <= len(lots) else 5)] = -1
    order = np.lexsort((lots, stratum))
    return np.split(order, np.flatnonzero(np.diff(stratum[order])) + 1)
