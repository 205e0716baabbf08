"""How good a model's samples are. docs/scores.md describes each score."""

import math
from collections.abc import Iterable

import torch
from torch import Tensor

from genexp.evaluation.accumulator import Accumulator
from genexp.evaluation.classifier import classifier_for
from genexp.evaluation.context import EvalContext
from genexp.evaluation.distances import (
    chamfer_distance,
    frechet_distance,
    kernel_distance,
    precision_and_recall,
)
from genexp.evaluation.features import extractor_for
from genexp.evaluation.metrics import modes
from genexp.evaluation.metrics.neighbours import neighbour_ratio, query_count
from genexp.evaluation.metrics.swd import Descriptors, sliced_wasserstein
from genexp.evaluation.settings import Features
from genexp.models.protocols import Decodes, Samples

MOST_FOR_MANIFOLDS = 10_000  # items in each set; the cost is quadratic
MOST_FOR_CHAMFER = 2500
COLOURS_COMPARED = 2**16  # pixels of each set
PLAIN_SCORES = ("swd", "chamfer", "colour_distance", *modes.NAMES)
LABEL_SCORES = ("accuracy_classifier", "class_distance", "class_share", "condition_match")


def scores(context: EvalContext) -> dict[str, float]:
    model = context.model
    if not isinstance(model, Samples) or context.data.spec["x"].kind == "sound":
        return {}
    features = _features_wanted(context, model)
    # Decoding is one pass. A model that draws slowly, and has another score, skips this in training.
    if not (
        isinstance(model, Decodes) or context.thorough or features or context.settings.score in PLAIN_SCORES
    ):
        return {}
    n = context.counts["generated"] = context.settings.samples
    # Conditions are as frequent as in the data, or the two distributions could not agree.
    labels = context.labels(n, "train") if model.condition_field else None
    return compared(context, model.sample_blocks(n, seed=context.seed, condition=labels), features)


def compared(
    context: EvalContext, blocks: Iterable[tuple[Tensor, Tensor | None]], features: Iterable[Features]
) -> dict[str, float]:
    """Score `settings.samples` items, given in blocks with the labels that they were asked for.

    Each block is seen once, and only a few numbers are kept of each picture.
    """
    field, n = context.data.spec["x"], context.settings.samples
    real_count = context.counts["real"] = len(context.rows(n))
    extractors = {name: extractor_for(name, context) for name in features}
    is_picture = field.kind == "picture"
    with_colours = is_picture and (context.thorough or context.settings.score == "colour_distance")
    with_neighbours = is_picture and context.thorough and context.split != "train"
    kept_whole = n if not is_picture else query_count(context) if with_neighbours else 0

    descriptors, kept, is_finite = Descriptors(n), Accumulator(), True
    for x, asked in blocks:
        kept.add(items=x[: max(0, kept_whole - descriptors.added)].cpu())
        kept.add(**{name: extractor([x]) for name, extractor in extractors.items()})
        if with_colours:
            kept.add(colours=_colours(x, n))
        if asked is not None:
            kept.add(asked=asked.cpu())
        descriptors.add(x)
        is_finite &= bool(x.isfinite().all())

    real = Descriptors(real_count, (batch["x"] for batch in context.batches(n)))
    found = {"swd": sliced_wasserstein(descriptors, real)}
    if not is_picture:
        count = context.counts["chamfer"] = min(real_count, MOST_FOR_CHAMFER)
        found["chamfer"] = chamfer_distance(kept["items"][:count], context.take(count)["x"].cpu())
    if field.modes:
        found |= modes.mode_scores(kept["items"], field)
    if with_colours:
        for batch in context.batches(n):
            kept.add(real_colours=_colours(batch["x"], real_count))
        found["colour_distance"] = sliced_wasserstein(kept["colours"], kept["real_colours"])
    for name, extractor in extractors.items():
        of_real = extractor.of_real(context)
        found |= _feature_scores(context, name, kept[name], of_real, is_finite and real_count > 1)
        if name == "classifier":
            found |= _label_scores(context, kept[name], of_real, kept.get("asked"))
    if with_neighbours:
        found["neighbour_ratio"] = neighbour_ratio(context, kept["items"])
    return found


def _features_wanted(context: EvalContext, model: Samples) -> list[Features]:
    """Those asked for, those that the deciding score needs, and the classifier where it can be afforded."""
    score, spec = context.settings.score, context.data.spec
    has_classes = "label" in spec and (spec["x"].kind == "picture" or model.condition_field is not None)
    needed: dict[Features, bool] = {
        "classifier": score.startswith(LABEL_SCORES) or (context.thorough and has_classes),
        "dinov2": False,
        "inception": score == "fid",
    }
    return [
        name for name in needed if needed[name] or name in context.settings.features or score.endswith(name)
    ]


def _colours(pictures: Tensor, count: int) -> Tensor:
    """Random pixels: these pictures' share, in a set of `count`."""
    pixels = pictures.movedim(1, -1).flatten(0, 2)
    return pixels[torch.randint(len(pixels), (math.ceil(COLOURS_COMPARED * len(pictures) / count),))].cpu()


def _feature_scores(
    context: EvalContext, name: Features, generated: Tensor, real: Tensor, is_defined: bool
) -> dict[str, float]:
    frechet = "fid" if name == "inception" else f"frechet_{name}"
    names = (frechet, f"kid_{name}", f"precision_{name}", f"recall_{name}")
    if not is_defined:
        return dict.fromkeys(names, math.nan)
    # Sets of one size, since a larger set has smaller balls.
    n = context.counts["precision_recall"] = min(len(real), MOST_FOR_MANIFOLDS)
    distances = frechet_distance(generated, real), kernel_distance(generated, real)
    return dict(zip(names, distances + precision_and_recall(generated[:n], real[:n]), strict=True))


def _label_scores(
    context: EvalContext, generated: Tensor, real: Tensor, asked: Tensor | None
) -> dict[str, float]:
    """By the classifier's verdict on the two sets' features."""
    field, classifier = context.data.spec["label"], classifier_for(context.data)
    seen, guesses = classifier.verdict(generated), classifier.verdict(real)
    answers = context.labels(len(real))

    def agreement(name: str, a: Tensor, b: Tensor) -> dict[str, float]:
        each = zip(field.vocabularies, (a == b).double().mean(0).tolist(), strict=True)
        by_attribute = {f"{name}_{attribute}": share for attribute, share in each if a.shape[1] > 1}
        return {name: (a == b).all(1).double().mean().item()} | by_attribute

    def class_shares(labels: Tensor) -> Tensor:
        counts = [labels[:, i].bincount(minlength=count) for i, count in enumerate(field.class_counts)]
        return torch.cat(counts) / len(labels)

    shares = class_shares(seen)
    found = agreement("accuracy_classifier", guesses, answers) | {
        "class_distance": (shares - class_shares(guesses)).abs().sum().item() / 2 / seen.shape[1],
        "class_share_min": shares.min().item(),
        "class_share_max": shares.max().item(),
    }
    return found if asked is None else found | agreement("condition_match", seen, asked)
