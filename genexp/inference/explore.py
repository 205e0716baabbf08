"""What `genexp explore` shows: grids and animations of walks through a model's code space."""

from collections.abc import Iterator

import torch
from PIL import Image
from torch import Tensor

from genexp.errors import UserError
from genexp.evaluation import traversals
from genexp.evaluation.media import grid, plot
from genexp.models.conditions import Condition, labels_for
from genexp.models.protocols import Decodes
from genexp.seeding import seeded

ROWS = 8
FRAMES = 16  # from one end of a walk to the other


@torch.no_grad()
def explore(
    model: Decodes,
    steps: int,
    seed: int = 0,
    dims: list[int] | None = None,
    condition: Condition = None,
    ends: Tensor | None = None,
) -> Iterator[tuple[str, list[Image.Image]]]:
    """Each file's name and its frames. `ends`, two codes, replaces the random ones."""
    if dims and (len(set(dims)) < len(dims) or not all(0 <= dim < model.code_size for dim in dims)):
        raise UserError(
            f"This model's code has dimensions 0 to {model.code_size - 1}: give --dims two different ones."
        )
    with seeded(torch.device("cpu"), seed, "explore"):
        random = torch.randn(2, ROWS, model.code_size)
    starts, stops = random if ends is None else ends.cpu()[:, None]
    labels = labels_for(model.condition_field, condition, seed)(range(len(starts)))
    label = None if labels is None else labels[:1]
    strongest = traversals.strongest_dims(model, random[0, :2], label)[:ROWS]
    dims = dims or strongest[:2]
    across, up = dims[0], dims[-1]
    # A sweep lengthens a code, so one that starts at a random code's full length ends among unlikely ones.
    base = starts[0] / 2 if ends is None else starts[0]

    yield (
        "interpolation.png",
        [_still(traversals.decoded(model, traversals.between(starts, stops, steps), labels))],
    )
    yield (
        "interpolation.gif",
        _film(traversals.decoded(model, traversals.between(starts, stops, FRAMES), labels)),
    )
    name = "sweep_" + "_".join(map(str, dims))
    yield f"{name}.png", [_still(traversals.decoded(model, traversals.plane(base, dims, steps), label))]
    heights = traversals.along(base, [up], steps)[0]
    moving = torch.cat([traversals.along(code, [across], FRAMES) for code in heights])
    yield f"{name}.gif", _film(traversals.decoded(model, moving, label))
    name = "dimensions_" + "_".join(map(str, strongest))
    yield f"{name}.png", [_still(traversals.decoded(model, traversals.along(base, strongest, steps), label))]


def _still(paths: Tensor) -> Image.Image:
    """(rows, columns, *item): a grid of pictures, or a line through each row's points."""
    return grid(paths.flatten(0, 1), paths.shape[1]) if paths.ndim == 5 else _lines(paths, slice(None))


def _film(paths: Tensor) -> list[Image.Image]:
    """A frame for each column, forwards and then back, so that it loops."""
    frames = [
        grid(paths[:, i], len(paths)) if paths.ndim == 5 else _lines(paths, slice(i, i + 1))
        for i in range(paths.shape[1])
    ]
    return frames + frames[-2:0:-1]


def _lines(paths: Tensor, marked: slice) -> Image.Image:
    with plot() as figure:
        for path in torch.nn.functional.pad(paths, (0, 1))[..., :2].numpy():
            figure.axes.plot(*path.T, marker="o", markevery=marked, markersize=4, linewidth=0.6)
    return figure.image
