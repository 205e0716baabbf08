"""Known distributions in the plane: mixtures of Gaussians, and a spiral."""

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from genexp.data.assembly import Items, point_set
from genexp.data.dataset import Dataset
from genexp.data.labels.attributes import Labels
from genexp.data.splits import TEST, TRAIN, VAL
from genexp.errors import UserError
from genexp.limits import require_memory

BYTES_PER_POINT = 250  # while they are being split
ROLL_EXTENT = 4.0


def ring(
    modes: PositiveInt = 8,
    radius: PositiveFloat = 1.0,
    sigma: PositiveFloat = 0.01,
    count: PositiveInt = 100_000,
) -> Dataset:
    _require_room(modes, count)
    angles = 2 * np.pi * np.arange(modes) / modes
    return _mixture(radius * np.stack([np.cos(angles), np.sin(angles)], 1), sigma, count)


def grid(
    side: PositiveInt = 5,
    spacing: PositiveFloat = 2.0,
    sigma: PositiveFloat = 0.05,
    count: PositiveInt = 100_000,
) -> Dataset:
    _require_room(side**2, count)
    line = spacing * (np.arange(side) - (side - 1) / 2)
    return _mixture(np.array([(x, y) for x in line for y in line]), sigma, count)


def swiss_roll(noise: NonNegativeFloat = 0.15, count: PositiveInt = 20_000) -> Dataset:
    """Each split has `count` points, since two histograms agree only if both are full."""
    require_memory(3 * BYTES_PER_POINT * count, f"data.count={count}", "Lower it.")
    random = np.random.RandomState(0)
    angle = random.uniform(1.5 * np.pi, 4.5 * np.pi, (3 * count, 1))
    spiral = angle / 4 * np.hstack([np.cos(angle), np.sin(angle)])  # its end lies at 3.53
    points = (spiral + noise * random.standard_normal(spiral.shape)).astype(np.float32)
    digests = points.view(np.uint64)[:, 0]  # each point's own bits, so that the fingerprint follows `noise`
    items = Items({"x": points}, digests, np.repeat([TRAIN, VAL, TEST], count))
    items.traits["x"] = {"extent": ROLL_EXTENT}
    return point_set(items)


def _require_room(modes: int, count: int) -> None:
    require_memory(BYTES_PER_POINT * count, f"data.count={count}", "Lower it.")
    if modes > count:
        raise UserError(f"data.count={count} is too few points for {modes:,} modes. Raise it, or use fewer.")


def _mixture(centres: np.ndarray, sigma: float, count: int) -> Dataset:
    """Each point is labelled with its mode."""
    mode = np.arange(count) % len(centres)
    noise = np.random.RandomState(0).standard_normal((count, 2))  # a stream that NumPy never changes
    points = (centres[mode] + sigma * noise).astype(np.float32)
    names = [str(number) for number in range(len(centres))]
    items = Items({"x": points}, np.arange(count), np.full(count, TRAIN), {"mode": Labels(names, mode)})
    items.traits["x"] = {"modes": tuple(map(tuple, centres.round(9).tolist())), "mode_sigma": sigma}
    return point_set(items)
