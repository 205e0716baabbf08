"""A run's pictures and sounds, as the report embeds them."""

import io
from itertools import groupby

import numpy as np
from PIL import Image

from genexp.evaluation.media import sheet
from genexp.lectures.claim import Claim
from genexp.runs.folder import RunFolder
from genexp.sweeps.pages import best_figures, data_url

FRAME_MILLISECONDS, LAST_FRAME_MILLISECONDS = 350, 2500
MOST_ROWS = 8  # of a transposed grid


def figure_url(claim: Claim, folder: RunFolder, name: str) -> str | None:
    files, best, file = folder.figure_files(name), folder.best_figures().get(name), io.BytesIO()
    if claim.animate and files[1:] and files[0].suffix == ".png":
        first, *rest = (Image.open(io.BytesIO(each.read_bytes())) for each in files)
        durations = [FRAME_MILLISECONDS] * len(rest) + [LAST_FRAME_MILLISECONDS]
        first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
        return data_url(file.getvalue(), ".gif")
    if name in claim.transposed and best and best.suffix == ".png":
        transposed(Image.open(io.BytesIO(best.read_bytes()))).save(file, "PNG")
        return data_url(file.getvalue(), ".png")
    return best_figures(folder, [name], most=1).get(name)


def transposed(grid: Image.Image) -> Image.Image:
    """The first columns of a `sheet`, as rows."""
    pixels = np.atleast_3d(np.array(grid))
    is_gap = (pixels == pixels[0, 0]).all(2)
    rows, columns = _spans(is_gap.all(1)), _spans(is_gap.all(0))[:MOST_ROWS]
    cells = [grid.crop((left, top, right, bottom)) for left, right in columns for top, bottom in rows]
    return sheet(cells, len(rows)) if len({cell.size for cell in cells}) == 1 else grid


def _spans(is_gap: np.ndarray) -> list[tuple[int, int]]:
    runs = [list(places) for gap, places in groupby(range(len(is_gap)), is_gap.__getitem__) if not gap]
    return [(run[0], run[-1] + 1) for run in runs]
