"""Every metric, and which of them run."""

from fnmatch import fnmatchcase

from genexp.evaluation.context import EvalContext
from genexp.evaluation.metrics import (
    autoregressive,
    custom,
    flows,
    in_features,
    latent,
    measured,
    photos,
    samples,
    translation,
)
from genexp.evaluation.metrics.base import Metric, SampleMetric
from genexp.runs.modes import Mode

METRICS: tuple[type[Metric], ...] = (
    measured.Measured,
    samples.SlicedWasserstein,
    samples.Variety,
    photos.DinoDistance,
    samples.Chamfer,
    samples.KnownModes,
    samples.JensenShannon,
    samples.ColourDistance,
    in_features.ByClassifier,
    in_features.InDinov2,
    in_features.InInception,
    samples.NeighbourRatio,
    latent.Reconstruction,
    latent.EstimatedLikelihood,
    latent.Midpoints,
    flows.FlowLikelihood,
    autoregressive.ExactLikelihood,
    translation.Translation,
    translation.Adaptation,
    photos.DinoDistanceOfTranslations,
)
CUSTOM = (custom.CustomOnSamples, custom.CustomOnTranslations)


def built_in_mode(name: str) -> Mode | None:
    declared = (item for metric in METRICS for item in metric.modes.items())
    return next((mode for pattern, mode in declared if fnmatchcase(name, pattern)), None)


def applicable(context: EvalContext) -> list[Metric]:
    own = [kind(context, name) for name in context.settings.metrics for kind in CUSTOM]
    return [metric for metric in (*(kind(context) for kind in METRICS), *own) if metric.applies()]


def chosen(context: EvalContext) -> list[Metric]:
    """The routine ones, those that the settings ask for, and those that then cost nothing."""
    settings, metrics = context.settings, applicable(context)
    wanted = [
        metric
        for metric in metrics
        if metric.is_routine() or metric.features in settings.features or settings.score in metric.names()
    ]
    draws = any(isinstance(metric, SampleMetric) for metric in wanted)
    return [m for m in metrics if m in wanted or (draws and isinstance(m, SampleMetric) and m.is_free)]
