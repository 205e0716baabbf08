"""Runs every score and figure that applies to a model."""

import math
import re
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any

from genexp.errors import UserError, suggest
from genexp.evaluation.context import EvalContext, exact
from genexp.evaluation.figures import completions, flows, latent, samples, translation
from genexp.evaluation.media import Media
from genexp.evaluation.metrics import registry
from genexp.evaluation.metrics.base import Metric, SampleMetric, compared
from genexp.evaluation.metrics.custom import custom_mode
from genexp.evaluation.metrics.latent import EstimatedLikelihood
from genexp.evaluation.metrics.translation import BothWays, Untranslated
from genexp.evaluation.settings import EvaluationSettings
from genexp.limits import require_memory
from genexp.models.protocols import Samples, Translates
from genexp.runs.modes import Mode
from genexp.unused import no_effect

FIGURES = (samples.figures, latent.figures, flows.figures, completions.figures, translation.figures)
ROUGH_MARGIN = 0.5
BYTES_PER_SAMPLE = 1024  # the least that scores keep of each
FEATURES_NEED = {
    "classifier": "labelled pictures or points, and a model that samples or translates",
    "dinov2": "a model that samples pictures",
    "inception": "a model that samples pictures",
}


def scores(context: EvalContext) -> dict[str, float]:
    with _own_stream(context):
        metrics = registry.chosen(context)
    drawing = [metric for metric in metrics if isinstance(metric, SampleMetric)]
    found: dict[str, float] = {}
    for metric in metrics:
        with _own_stream(context):
            if metric not in drawing:
                found |= metric.compute()
            elif metric is drawing[0]:
                found |= _of_samples(context, drawing)
    return found


def baselines(context: EvalContext) -> dict[str, Any]:
    return {"real": real_scores(context), "untranslated": untranslated_scores(context)}


def real_scores(context: EvalContext) -> dict[str, float]:
    """What real items score in place of samples: as good as a model can be expected to get."""
    if context.split == "train":
        return {}
    count = len(context.rows(context.settings.samples, next(iter(context.data.spec.fields)), "train"))
    context = replace(context, settings=context.settings.model_copy(update={"samples": count}), counts={})
    with _own_stream(context):
        metrics = [metric for metric in registry.chosen(context) if isinstance(metric, SampleMetric)]
        found = {name: value for metric in metrics for name, value in metric.of_real().items()}
    return {name: value for name, value in found.items() if math.isfinite(value)}


def untranslated_scores(context: EvalContext) -> dict[str, float]:
    """What a translator scores that does nothing: a model must do better to be of use."""
    if not isinstance(context.model, Translates):
        return {}
    context = replace(context, model=Untranslated(context.model), counts={})
    with _own_stream(context):
        metrics = [metric for metric in registry.chosen(context) if isinstance(metric, BothWays)]
        found = {name: value for metric in metrics for name, value in metric.compute().items()}
    return {name: value for name, value in found.items() if math.isfinite(value)}


def figures(context: EvalContext) -> dict[str, Media]:
    found: dict[str, Media] = {}
    for family in FIGURES:
        with _own_stream(context):
            found |= family(context)
    return found


def check(context: EvalContext) -> dict[str, Mode]:
    """Refuse settings that cannot apply, and return the mode of each score that `scores` will give."""
    settings = context.settings
    with _own_stream(context):
        metrics = registry.applicable(context)
        _refuse_idle_settings(context, metrics)
        if draws_samples(context):
            require_memory(BYTES_PER_SAMPLE * settings.samples, "Scoring", "Lower evaluation.samples.")
        if isinstance(context.model, Samples) and context.model.sampler:
            context.model.sample(1, seed=0)  # only `generate` knows which values it refuses
        known = [name for metric in metrics for name in metric.names()]
        modes = {
            name: mode_of(name, settings) for metric in registry.chosen(context) for name in metric.names()
        }
    for name in settings.metrics:
        if known.count(name) > 1 or registry.built_in_mode(name) or not re.fullmatch(r"\w+", name):
            raise UserError(
                f"evaluation.metrics.{name} needs another name: one of letters, digits and underscores, "
                "which no other score has."
            )
    if settings.score not in modes:
        raise UserError(
            f"This run has no score '{settings.score}' for evaluation.score. "
            + suggest(settings.score, dict.fromkeys(known))
        )
    with _own_stream(context):
        for metric in registry.chosen(context) if _is_scored(context) else ():
            metric.load()
    return modes


def mode_of(name: str, settings: EvaluationSettings | Mapping[str, Any] | None = None) -> Mode:
    """Without a model. `settings` may be a config's `evaluation` section. Unknown scores are min."""
    section = dict(settings or {})
    if name == section.get("score") and section.get("goal", "auto") != "auto":
        return section["goal"]
    if name in section.get("metrics", {}):
        return custom_mode(name, section["metrics"][name])
    return registry.built_in_mode(name) or "min"


def draws_samples(context: EvalContext) -> bool:
    with _own_stream(context):
        return any(isinstance(metric, SampleMetric) for metric in registry.chosen(context))


def margin_of(context: EvalContext) -> float:
    """By what share an earlier checkpoint must be better, to be preferred to a later one."""
    settings, pictures = (
        context.settings,
        [f for f in context.data.spec.fields.values() if f.kind == "picture"],
    )
    are_photos = bool(pictures) and all(field.is_photo for field in pictures)
    is_rough = any(settings.score in metric.rough_on_photos for metric in registry.METRICS)
    return ROUGH_MARGIN if are_photos and is_rough and mode_of(settings.score, settings) == "min" else 0.0


def _is_scored(context: EvalContext) -> bool:
    """A run with no validation split draws its figures from the training split, and has no scores."""
    return context.thorough or context.split != "train"


def _own_stream(context: EvalContext) -> AbstractContextManager[None]:
    return exact(context.model.device, context.seed, "evaluation")


def _of_samples(context: EvalContext, metrics: list[SampleMetric]) -> dict[str, float]:
    model, n = context.model, context.settings.samples
    assert isinstance(model, Samples)
    context.counts.update(generated=n, real=len(context.rows(n)))
    # Conditions are as frequent as in the data, or the two distributions could not agree.
    labels = context.labels(n, "train") if model.condition_field else None
    return compared(metrics, model.sample_blocks(n, seed=context.seed, condition=labels))


def _refuse_idle_settings(context: EvalContext, metrics: list[Metric]) -> None:
    settings = context.settings
    if not _is_scored(context):
        for key in ("goal", "features", "importance_samples", "metrics"):
            if getattr(settings, key) != EvaluationSettings.model_fields[key].default:
                no_effect(
                    f"evaluation.{key}", "there is too little data to hold any out, so nothing is scored"
                )
    for name in settings.features:
        if not any(metric.features == name for metric in metrics):
            no_effect("evaluation.features", f"the {name} features need {FEATURES_NEED[name]}")
    if settings.importance_samples and not any(isinstance(each, EstimatedLikelihood) for each in metrics):
        no_effect("evaluation.importance_samples", "only a VAE's likelihood is estimated by sampling")
    if settings.metrics and not any(isinstance(metric, registry.CUSTOM) for metric in metrics):
        no_effect("evaluation.metrics", "this model neither samples nor translates")
