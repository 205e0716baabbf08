"""Figures for models that encode an item and decode it again."""

import torch
from torch import Tensor

from genexp.evaluation import traversals
from genexp.evaluation.context import EvalContext
from genexp.evaluation.media import Media, code_map, grid
from genexp.models.protocols import Decodes, Encodes

COLUMNS = 12


def figures(context: EvalContext) -> dict[str, Media]:
    model = context.model
    if not (isinstance(model, Decodes) and isinstance(model, Encodes)):
        return {}
    codes = context.codes(context.settings.samples)
    found: dict[str, Media] = {"codes": code_map(codes, _classes(context, len(codes)))}
    if context.data.spec["x"].kind == "picture":
        real = context.take(min(COLUMNS, len(codes)))["x"]
        some = codes[: len(real)]
        dims = traversals.strongest_dims(model, some[:2])[:2]
        found["reconstructions"] = grid(torch.cat([real, model.decode(some)]), columns=len(real))
        for name, path in {
            "interpolation": traversals.between(some[:6], some.roll(-1, 0)[:6], COLUMNS),
            "sweep": traversals.plane(torch.zeros(model.code_size), dims, COLUMNS),
        }.items():
            found[name] = grid(traversals.decoded(model, path).flatten(0, 1), COLUMNS)
    return found


def _classes(context: EvalContext, count: int) -> dict[str, Tensor]:
    """Which of the first items have each value of the first attribute."""
    if "label" not in context.data.spec:
        return {"all": torch.ones(count, dtype=torch.bool)}
    names, labels = next(iter(context.data.spec["label"].vocabularies.values())), context.labels(count)[:, 0]
    return {names[label]: labels == label for label in labels.unique().tolist()}
