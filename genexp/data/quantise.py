"""Pictures drawn with a few colours."""

from pathlib import Path

import numpy as np
import torch
from rich.progress import track
from torch import Tensor

from genexp.console import console
from genexp.data.cache import Arrays, cached_files, key_of, save, write_rows
from genexp.data.spec import Colour

MOST_PIXELS = 2**24  # that are counted
MOST_COLOURS = 30_000  # that are clustered
DISTANCES_AT_ONCE = 2**22


def nearest_colour(x: Tensor, colours: Tensor) -> Tensor:
    """For pictures (N, C, H, W) and colours (K, C) in [-1, 1], each pixel's nearest: (N, H, W)."""
    # Whole numbers up to 255 multiply and add exactly in float32, and in TF32 too.
    pixels, palette = (((values.float() + 1) * 127.5).round() for values in (x, colours))
    with torch.autocast(x.device.type, enabled=False):
        return _nearest(pixels.movedim(1, -1).flatten(0, 2), palette).view(len(x), *x.shape[2:])


def _nearest(pixels: Tensor, palette: Tensor) -> Tensor:
    """|x - c|^2 = |x|^2 + |c|^2 - 2 x.c, and the first term is the same for every c."""
    return torch.addmm(palette.square().sum(1), pixels, palette.T, alpha=-2).argmin(1)


def cluster(pictures: np.ndarray, count: int) -> np.ndarray:
    """At most `count` colours, (K, C) uint8, by k-means. Pictures with no more than that keep their own."""
    colours, _, weights = _distinct(pictures)
    if len(colours) <= count:
        return colours

    from sklearn.cluster import KMeans
    from threadpoolctl import threadpool_limits

    if len(colours) > MOST_COLOURS:
        weights = np.random.RandomState(0).multinomial(4 * MOST_COLOURS, weights / weights.sum())
        colours, weights = colours[weights > 0], weights[weights > 0]
    with threadpool_limits(1):  # several threads add in varying order
        means = KMeans(min(count, len(colours)), max_iter=50, random_state=0).fit(
            colours / 1.0, sample_weight=weights
        )
    centres = means.cluster_centers_.round().astype(np.uint8)
    # A colour that makes up most of its cluster, such as a white background, stays exact.
    dominant = 2 * weights > np.bincount(means.labels_, weights)[means.labels_]
    centres[means.labels_[dominant]] = colours[dominant]
    return np.unique(centres, axis=0)


def snap(pictures: np.ndarray, palette: np.ndarray) -> np.ndarray:
    """uint8 pictures with each pixel replaced by the palette's nearest colour."""
    colours, colour_of, _ = _distinct(pictures)
    choices = torch.tensor(palette).float()
    blocks = torch.tensor(colours).float().split(max(1, DISTANCES_AT_ONCE // len(palette)))
    nearest = torch.cat([_nearest(block, choices) for block in blocks]).numpy()
    return np.moveaxis(palette[nearest][colour_of], -1, 1)


def quantise(
    pixels: np.ndarray, train: np.ndarray, count: int, key: object, version: str
) -> tuple[np.ndarray, tuple[Colour, ...]]:
    """All pictures in a palette that is clustered from the `train` rows, and that palette."""

    def build(folder: Path, _: Arrays) -> None:
        area = pixels[0, 0].size
        palette = cluster(pixels[train[:: 1 + len(train) * area // MOST_PIXELS]], count)
        step = max(1, MOST_PIXELS // 8 // area)
        starts = track(
            range(0, len(pixels), step), "Reducing colours", console=console, disable=len(pixels) <= step
        )
        blocks = (snap(pixels[start : start + step], palette) for start in starts)
        write_rows(folder / "pixels.npy", blocks)
        save(folder, {"palette": palette})

    arrays = cached_files("palette", (key, count), key_of(version, train), build)
    return arrays["pixels"], tuple(map(tuple, arrays["palette"].tolist()))


def _distinct(pictures: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The colours that occur, (K, C); each pixel's index among them, (N, H, W); and their counts."""
    shifts = np.arange(pictures.shape[1], dtype=np.uint32)[::-1] * 8
    packed = (pictures << shifts[:, None, None]).sum(1, dtype=np.uint32)
    codes, counts = np.unique(packed, return_counts=True)
    return (codes[:, None] >> shifts).astype(np.uint8), np.searchsorted(codes, packed), counts
