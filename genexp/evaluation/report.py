"""Runs every score and figure that applies to a model."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from genexp.evaluation.context import EvalContext, exact
from genexp.evaluation.figures import samples as generation
from genexp.evaluation.media import Media
from genexp.evaluation.metrics import autoregressive, latent, translation
from genexp.evaluation.metrics import measured as measures
from genexp.evaluation.metrics import samples as sample_scores

SCORES = (measures.scores, sample_scores.scores, latent.scores, autoregressive.scores, translation.scores)
FIGURES = (generation.figures, latent.figures, autoregressive.figures, translation.figures)

T = TypeVar("T")


def scores(context: EvalContext) -> dict[str, float]:
    return _gathered(SCORES, context)


def figures(context: EvalContext) -> dict[str, Media]:
    return _gathered(FIGURES, context)


def _gathered(
    families: Iterable[Callable[[EvalContext], dict[str, T]]], context: EvalContext
) -> dict[str, T]:
    found: dict[str, T] = {}
    for family in families:
        with exact(context.model.device, context.seed, "evaluation"):
            found |= family(context)
    return found
