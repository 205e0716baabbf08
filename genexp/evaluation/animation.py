"""A run's figure of fixed noise, from step to step, as one animation."""

from pathlib import Path

import numpy as np
from PIL import Image

from genexp.evaluation.captions import captioned
from genexp.evaluation.media import opaque
from genexp.files import replacing

FIGURES = ("samples", "a_to_b", "b_to_a")  # the first that a run has
FILE = "training.gif"
MOST_FRAMES, LARGEST_SIDE = 40, 1024
FRAME_MILLISECONDS, LAST_MILLISECONDS = 400, 2000


def animate(figures: Path) -> Path | None:
    """`figures` holds a folder for each figure, and in it a file for each step."""
    files = next((found for name in FIGURES if (found := sorted(figures.glob(f"{name}/[0-9]*.png")))), [])
    chosen = np.linspace(0, len(files) - 1, min(len(files), MOST_FRAMES)).round().astype(int)
    frames = [frame for number in chosen if (frame := _frame(files[number]))]
    # A released run that was resumed has figures of two sizes.
    frames = [frame for frame in frames if frame.size == frames[-1].size]
    if not frames:
        return None
    durations = [FRAME_MILLISECONDS] * (len(frames) - 1) + [LAST_MILLISECONDS]
    with replacing(figures / FILE) as file:
        timing = durations if frames[1:] else LAST_MILLISECONDS
        frames[0].save(file, "GIF", save_all=True, append_images=frames[1:], duration=timing, loop=0)
    return figures / FILE


def _frame(path: Path) -> Image.Image | None:
    try:
        with Image.open(path) as image:
            image.thumbnail((LARGEST_SIDE, LARGEST_SIDE))
            (frame,) = captioned([opaque(image)], [f"step {int(path.stem):,}"])
    except (OSError, ValueError):  # cut short by a kill, or not one of the run's
        return None
    return frame.quantize(method=Image.Quantize.FASTOCTREE) if frame.mode == "RGB" else frame
