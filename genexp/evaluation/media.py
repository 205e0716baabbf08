"""Tensors as things to look at or listen to."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from genexp.data.batches import to_bytes
from genexp.data.spec import Colour, Field

if TYPE_CHECKING:
    from matplotlib.axes import Axes

GAP = 2  # pixels
MOST_IN_LEGEND = 10  # beyond that, colours repeat


@dataclass(frozen=True)
class Sound:
    wave: np.ndarray  # (T,), in [-1, 1]
    rate: int

    def save(self, file: Path | BinaryIO) -> None:
        import soundfile

        soundfile.write(file, self.wave.clip(-1, 1), self.rate, format="WAV")


Media = Image.Image | Sound


def suffix_of(media: Media) -> str:
    return ".wav" if isinstance(media, Sound) else ".png"


def to_images(pictures: Tensor) -> list[Image.Image]:
    """(N, C, H, W) pictures in [-1, 1]."""
    return list(map(Image.fromarray, to_bytes(pictures).movedim(1, 3).squeeze(3).contiguous().cpu().numpy()))


def to_image(picture: Tensor) -> Image.Image:
    return to_images(picture[None])[0]


def opaque(image: Image.Image, background: Colour = (255, 255, 255)) -> Image.Image:
    if image.mode != "RGBA":
        return image
    return Image.alpha_composite(Image.new("RGBA", image.size, background), image).convert("RGB")


def grid(pictures: Tensor, columns: int | None = None) -> Image.Image:
    return sheet(to_images(pictures), columns)


def sheet(images: list[Image.Image], columns: int | None = None) -> Image.Image:
    """Images of one size in rows on grey, about square unless `columns` is given."""
    columns = columns or math.ceil(math.sqrt(len(images)))
    mode, width, height = images[0].mode, images[0].width + GAP, images[0].height + GAP
    size = columns * width + GAP, math.ceil(len(images) / columns) * height + GAP
    whole = Image.new(mode, size, (128,) * len(mode))
    for number, image in enumerate(images):
        whole.paste(image, (number % columns * width + GAP, number // columns * height + GAP))
    return whole


class Plot:
    """What `plot` yields: draw on `axes`, and read `image` after the block."""

    axes: "Axes"
    image: Image.Image


@contextmanager
def plot(size: tuple[float, float] = (4.5, 4.5)) -> Iterator[Plot]:
    # Imported here, and without pyplot: `genexp sample` must start fast, and a notebook keeps its backend.
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    canvas = FigureCanvasAgg(Figure(figsize=size, dpi=100))
    result = Plot()
    result.axes = canvas.figure.add_axes((0.1, 0.08, 0.87, 0.85))
    yield result
    canvas.draw()
    result.image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def code_map(codes: Tensor, groups: dict[str, Tensor]) -> Image.Image:
    """(N, F) codes, or their first two principal components. Each group, a mask on the CPU, gets a colour."""
    codes = codes.cpu()
    projected = codes.shape[1] > 2 and bool(codes.isfinite().all())
    if projected:
        codes = codes @ torch.pca_lowrank(codes, q=min(16, *codes.shape), niter=4)[2]
    x, y = torch.nn.functional.pad(codes, (0, 1)).T[:2]
    with plot() as figure:
        figure.axes.set_title("Codes, first two principal components" if projected else "Codes")
        masks = groups.values()
        dots = [figure.axes.scatter(x[m].numpy(), y[m].numpy(), s=10, alpha=0.7, linewidths=0) for m in masks]
        if 1 < len(groups) <= MOST_IN_LEGEND:
            # A label is the user's text, and between dollar signs it would be read as a formula.
            texts = [name.replace("$", r"\$") for name in groups]
            figure.axes.legend(dots, texts, fontsize="x-small", markerscale=2, ncols=2, loc="upper right")
    return figure.image


def show(items: Tensor, field: Field) -> Media:
    """Any batch as one piece: a grid of pictures, a scatter plot of points, or clips in a row."""
    if field.kind == "picture":
        return grid(items)
    if field.kind == "sound":
        spaced = torch.nn.functional.pad(items, (0, field.sample_rate // 4))
        return Sound(spaced.flatten().cpu().numpy(), field.sample_rate)
    with plot() as scatter:
        points = items.cpu().numpy()
        scatter.axes.scatter(points[:, 0], points[:, min(1, points.shape[1] - 1)], s=4, linewidths=0)
    return scatter.image
