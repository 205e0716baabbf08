"""Whether a picture of one domain is a fair first guess at its translation."""

import numpy as np

from genexp.data.dataset import Dataset

PICTURES, CELLS = 200, 8
LEAST_PAIR_CORRELATION = 0.5
MOST_BRIGHTNESS_GAP = 0.3  # of the range from black to white
LEAST_LAYOUT_CORRELATION = -0.5
MOST_FLATNESS_GAP = 0.4


def are_alike(data: Dataset) -> bool:
    """Horses and zebras are, and so are grey and colour. A sketch, a label map or a negative is not.

    Pairs must correlate. Without pairs, the domains must agree roughly in their grey levels, in where a
    picture is bright, and in how much of it is flat.
    """
    a, b = (_greys(data, domain) for domain in "ab")
    if data.spec.form == "paired":
        return _correlation(_cells(a), _cells(b)) > LEAST_PAIR_CORRELATION
    levels_a, levels_b = (np.quantile(x[:, ::2, ::2], np.linspace(0.05, 0.95, 19)) for x in (a, b))
    flat_a, flat_b = (np.mean(np.abs(np.diff(x)) < 0.01) for x in (a, b))
    return bool(
        np.abs(levels_a - levels_b).mean() < MOST_BRIGHTNESS_GAP
        and _correlation(_cells(a).mean(0), _cells(b).mean(0)) > LEAST_LAYOUT_CORRELATION
        and abs(flat_a - flat_b) < MOST_FLATNESS_GAP
    )


def _greys(data: Dataset, domain: str) -> np.ndarray:
    """(N, H, W) in [0, 1], of training pictures from all over the set."""
    table, step = data.table_of(domain), max(1, min(data.spec[domain].shape[1:]) // 64)
    rows = table.splits["train"]
    pixels = table.read(rows[:: max(1, len(rows) // PICTURES)])[domain][:, :3, ::step, ::step]
    return pixels.mean(1) / 255 if pixels.dtype == np.uint8 else (pixels.mean(1) + 1) / 2


def _cells(x: np.ndarray) -> np.ndarray:
    for axis in (1, 2):
        parts = np.array_split(x, CELLS, axis)
        x = np.stack([part.mean(axis) if part.size else x.mean(axis) for part in parts], axis)
    return x


def _correlation(x: np.ndarray, y: np.ndarray) -> float:
    x, y = (each - each.mean((-2, -1), keepdims=True) for each in (x, y))
    return float((x * y).sum() / (np.sqrt((x**2).sum() * (y**2).sum()) + 1e-12))
