"""Figures for every model that draws samples."""

import torch
from PIL import Image
from torch import Tensor

from genexp.data.spec import Field
from genexp.evaluation.captions import headed
from genexp.evaluation.context import EvalContext
from genexp.evaluation.media import Media, grid, plot, show
from genexp.evaluation.neighbours import beside_neighbours
from genexp.models.conditions import phrases_of
from genexp.models.protocols import Discriminates, Samples

SHOWN = {"picture": 64, "points": 2500, "sound": 4}
SHOWN_WITH_NEIGHBOURS = 10
MOST_COLUMNS = 16
ROWS = 8
LANDSCAPE_SIDE = 160


def figures(context: EvalContext) -> dict[str, Media]:
    model = context.model
    if not isinstance(model, Samples):
        return {}
    field = context.data.spec["x"]
    if field.kind == "picture" and model.condition_field:
        table = _label_table(model.condition_field)
        drawn = model.sample(table.shape[:2].numel(), seed=context.seed, condition=table.flatten(0, 1))
        found: dict[str, Media] = {
            "samples": _with_headings(grid(drawn, table.shape[1]), model.condition_field, table)
        }
    elif field.shape == (2,):
        found = _planes(context, model)
    else:
        found = {"samples": show(model.sample(SHOWN[field.kind], seed=context.seed), field)}
    if context.thorough and field.kind == "picture":
        rows = beside_neighbours(context, model.sample(SHOWN_WITH_NEIGHBOURS, seed=context.seed))
        found["neighbours"] = grid(rows.flatten(0, 1), columns=rows.shape[1])
    return found


def _label_table(field: Field) -> Tensor:
    """(rows, columns, attributes): the first attribute changes along a row, and the others down a column."""
    first, *others = field.class_counts
    rows = min(max(others, default=ROWS), MOST_COLUMNS)
    row, column = torch.meshgrid(torch.arange(rows), torch.arange(min(first, MOST_COLUMNS)), indexing="ij")
    return torch.stack([column, *(row % count for count in others)], 2)


def _with_headings(sheet: Image.Image, field: Field, table: Tensor) -> Image.Image:
    first, *others = phrases_of(field)
    rows = [
        " ".join(words[label] for words, label in zip(others, row[1:], strict=True)) for row in table[:, 0]
    ]
    return headed(sheet, first[: table.shape[1]], rows if others else [])


def _planes(context: EvalContext, model: Samples) -> dict[str, Media]:
    real = context.take(SHOWN["points"])["x"].cpu()
    samples = model.sample(SHOWN["points"], seed=context.seed).cpu()
    # The frame follows the data, not the samples, so that it stands still from step to step.
    low, high = real.aminmax(dim=0)
    margin = (high - low).max() / 4
    axes = [torch.linspace(a, b, LANDSCAPE_SIDE) for a, b in zip(low - margin, high + margin, strict=True)]
    found: dict[str, Media] = {"samples": _plane(axes, real, samples)}
    if isinstance(model, Discriminates) and model.condition_field is None:
        heights = model.discriminate(torch.cartesian_prod(*axes).to(model.device))
        found["landscape"] = _plane(axes, real, samples, heights.cpu().reshape(LANDSCAPE_SIDE, -1))
    return found


def _plane(axes: list[Tensor], real: Tensor, samples: Tensor, heights: Tensor | None = None) -> Image.Image:
    left, right, bottom, top = (axis[end].item() for axis in axes for end in (0, -1))
    with plot() as figure:
        if heights is not None:
            frame = (left, right, bottom, top)
            figure.axes.imshow(heights.T.numpy(), origin="lower", extent=frame, cmap="bone", alpha=0.7)
            figure.axes.set_title(f"D(x), from {heights.min():.3g} (dark) to {heights.max():.3g} (light)")
        figure.axes.scatter(real[:, 0], real[:, 1], s=14, color="tab:blue", linewidths=0, label="real")
        figure.axes.scatter(
            samples[:, 0], samples[:, 1], s=3, color="tab:orange", linewidths=0, label="generated"
        )
        figure.axes.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
        figure.axes.legend(loc="upper center", ncols=2, markerscale=2)
    return figure.image
