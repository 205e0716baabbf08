"""Pictures and sounds, completed from their first part."""

import torch

from genexp.data.batches import Batch
from genexp.evaluation.context import EvalContext
from genexp.evaluation.media import Media, grid, show
from genexp.models.protocols import Completes, Flows, completion_options, kept_count

KEPT_SHARES = {"completions_half_hidden": 0.5, "completions_three_quarters_hidden": 0.25}
PICTURES, ENDINGS, CLIPS = 8, 4, 4


def figures(context: EvalContext) -> dict[str, Media]:
    model, field = context.model, context.data.spec.fields.get("x")
    if not isinstance(model, Completes) or field is None or field.kind == "points":
        return {}
    if isinstance(model, Flows) and not context.thorough:  # inpainting would take longer than the scores
        return {}
    if field.kind == "sound":
        candidates = context.take(8 * CLIPS)
        longest = candidates["length"].argsort(descending=True, stable=True)[:CLIPS]
        batch = {name: rows[longest] for name, rows in candidates.items()}
        continued = model.complete(batch["x"], 0.5, batch.get("label"), **completion_options(model))
        return {"originals": show(batch["x"], field), "continuations": show(continued, field)}
    return {name: _completions(model, context.take(PICTURES), keep) for name, keep in KEPT_SHARES.items()}


def _completions(model: Completes, batch: Batch, keep: float) -> Media:
    """A column for each picture: the original, the part that the model is shown, and several endings."""
    x, labels = batch["x"], batch.get("label")
    shown = x.clone()
    shown[:, :, kept_count(keep, x.shape[2]) :] = 0
    labels = None if labels is None else labels.repeat(ENDINGS, 1)
    endings = model.complete(x.repeat(ENDINGS, 1, 1, 1), keep, labels, **completion_options(model))
    return grid(torch.cat([x, shown, endings]), columns=len(x))
