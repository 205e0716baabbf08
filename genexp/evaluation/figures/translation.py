"""Figures for every model that translates pictures."""

import numpy as np
import torch
from PIL import Image

from genexp.evaluation.context import EvalContext
from genexp.evaluation.media import Media, code_map, grid
from genexp.models.protocols import DOMAINS, OTHER, Domain, HasCommonSpace, Translates
from genexp.networks.picture_layers import resized, with_channels

SHOWN_PIXELS = 1536  # across a figure
MOST_SHOWN = 16
PLOTTED_CODES = 300


def figures(context: EvalContext) -> dict[str, Media]:
    model = context.model
    if not isinstance(model, Translates):
        return {}
    found: dict[str, Media] = {f"{OTHER[to]}_to_{to}": _rows(context, model, to) for to in model.targets}
    if isinstance(model, HasCommonSpace):
        found["codes"] = _codes(context, model)
    return found


def _rows(context: EvalContext, model: Translates, to: Domain) -> Image.Image:
    """Inputs; their translations; those translated back, if the model can; and the truth, if it is known."""
    source, shapes = OTHER[to], [context.data.spec[domain].shape for domain in DOMAINS]
    channels, *size = map(max, *shapes)
    batch = context.take(int(np.clip(SHOWN_PIXELS // size[1], 2, MOST_SHOWN)), source)
    rows = [batch[source], model.translate(batch[source], to)]
    if source in model.targets:
        rows.append(model.translate(rows[1], source))
    if context.data.spec.form == "paired":
        rows.append(batch[to])
    alike = [with_channels(resized(row, tuple(size)), channels) for row in rows]
    return grid(torch.cat(alike), columns=len(rows[0]))


def _codes(context: EvalContext, model: HasCommonSpace) -> Image.Image:
    count = int(np.clip(2**21 // np.prod(context.data.spec["a"].shape), 8, PLOTTED_CODES))
    codes = [
        torch.cat([model.common_code(batch[domain], domain) for batch in context.batches(count, domain)])
        for domain in DOMAINS
    ]
    is_a = torch.arange(sum(map(len, codes))) < len(codes[0])
    return code_map(torch.cat(codes), {"domain a": is_a, "domain b": ~is_a})
