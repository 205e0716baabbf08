"""Scores and figures for every model that translates pictures."""

from collections import defaultdict
from typing import Protocol, runtime_checkable

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from genexp.evaluation.accumulator import Accumulator
from genexp.evaluation.classifier import classifier_for
from genexp.evaluation.context import EvalContext
from genexp.evaluation.media import Media, code_map, grid
from genexp.evaluation.metrics.adaptation import adapted_accuracy
from genexp.evaluation.metrics.swd import Descriptors, sliced_wasserstein
from genexp.models.protocols import Domain, Translates
from genexp.models.translation.base import DOMAINS, OTHER
from genexp.networks.picture_layers import resized, with_channels

SHOWN_PIXELS = 1536  # across a figure
MOST_SHOWN = 16
PLOTTED_CODES = 300


@runtime_checkable
class HasCommonSpace(Protocol):
    def common_code(self, x: Tensor, domain: Domain) -> Tensor:
        """Where pictures of `domain` lie in the space that both domains share, (N, numbers)."""


def scores(context: EvalContext) -> dict[str, float]:
    """Each score for each direction, as `<score>_to_b`, and its mean over the directions."""
    if not isinstance(context.model, Translates):
        return {}
    by_target = {to: _one_way(context, context.model, to) for to in context.model.targets}
    found, together = {}, defaultdict(list)
    for to, measured in by_target.items():
        for name, value in measured.items():
            together[name].append(value)
            if len(by_target) > 1:
                found[f"{name}_to_{to}"] = value
    return {name: float(np.mean(values)) for name, values in together.items()} | found


def _one_way(context: EvalContext, model: Translates, to: Domain) -> dict[str, float]:
    spec, source, limit = context.data.spec, OTHER[to], context.limit
    count = context.counts[f"translated_to_{to}"] = len(context.rows(limit, source))
    is_labelled = _share_labels(context)
    judge = classifier_for(context.data, to, context.model.device) if is_labelled else None
    per_item, translations = Accumulator(), Descriptors(count)
    for batch in context.batches(limit, source):
        translated = model.translate(batch[source], to)
        translations.add(translated)
        if source in model.targets:
            back = model.translate(translated, source)
            per_item.add(cycle_error=_item_means((back - batch[source]).abs()))
        if spec.form == "paired":
            per_item.add(pixel_error=_item_means((translated - batch[to]).abs()))
            # Pixels span 2, and the floor is the error of rounding them to bytes.
            square_error = _item_means((translated - batch[to]).square()).clamp(min=(2 / 255) ** 2 / 12)
            per_item.add(psnr=10 * (4 / square_error).log10())
        if judge:
            per_item.add(class_kept=_item_means(judge.predict(translated) == batch[f"label_{source}"]))

    found = per_item.means()
    targets = Descriptors(len(context.rows(limit, to)), (batch[to] for batch in context.batches(limit, to)))
    found["target_distance"] = sliced_wasserstein(translations, targets)
    # Like the target, and true to the input. It uses no labels, so it may pick the best checkpoint.
    found["translation_error"] = found["target_distance"] + found.get(
        "pixel_error", found.get("cycle_error", 0)
    )
    if is_labelled and "classifier" in context.settings.features:
        found["accuracy_adapted"] = adapted_accuracy(context, model, to)
    return found


def _share_labels(context: EvalContext) -> bool:
    fields = context.data.spec.fields
    return "label_a" in fields and fields["label_a"] == fields.get("label_b")


def _item_means(x: Tensor) -> Tensor:
    return x.float().flatten(1).mean(1)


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
