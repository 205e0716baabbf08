"""Figures for models that carry noise to data in steps."""

import torch
from PIL import Image
from torch import Tensor

from genexp.evaluation.context import EvalContext
from genexp.evaluation.media import Media, grid, plot
from genexp.models.protocols import Decodes, Flows

ROWS, MOST_COLUMNS = 6, 11
PATHS, REAL_POINTS = 200, 2500


def figures(context: EvalContext) -> dict[str, Media]:
    model = context.model
    if not (isinstance(model, Decodes) and isinstance(model, Flows)):
        return {}
    field = model.spec["x"]
    if field.kind != "picture" and field.shape != (2,):
        return {}
    count = ROWS if field.kind == "picture" else PATHS
    codes = torch.randn(count, model.code_size).to(model.device)
    states = model.trajectory(codes, model.labels_for(None, count, context.seed)).cpu()
    if field.kind != "picture":
        return {"paths": _paths(states, context.take(REAL_POINTS)["x"].cpu())}
    shown = torch.linspace(0, len(states) - 1, min(len(states), MOST_COLUMNS)).round().long()
    return {"noise_to_picture": grid(states[shown].transpose(0, 1).flatten(0, 1), len(shown))}


def _paths(states: Tensor, real: Tensor) -> Image.Image:
    with plot() as figure:
        axes, (x, y) = figure.axes, states.unbind(2)
        axes.scatter(real[:, 0], real[:, 1], s=14, color="lightsteelblue", linewidths=0, label="real")
        axes.plot(x, y, color="grey", linewidth=0.4)
        axes.scatter(x[0], y[0], s=6, color="black", linewidths=0, label="noise", zorder=3)
        axes.scatter(x[-1], y[-1], s=10, color="tab:orange", linewidths=0, label="generated", zorder=3)
        # The frame follows the data and the noise, so that it stands still from step to step.
        low, high = torch.cat([real, states[0]]).aminmax(dim=0)
        (left, bottom), (right, top) = (low - (high - low) / 20).tolist(), (high + (high - low) / 6).tolist()
        axes.set(xlim=(left, right), ylim=(bottom, top))
        axes.legend(loc="upper center", ncols=3, markerscale=2)
    return figure.image
