"""Scores and figures for models that encode an item and decode it again."""

from dataclasses import replace
from typing import Protocol, runtime_checkable

import torch
from rich.progress import track
from torch import Tensor

from genexp.console import console
from genexp.evaluation import traversals
from genexp.evaluation.accumulator import Accumulator
from genexp.evaluation.context import EvalContext
from genexp.evaluation.media import Media, code_map, grid
from genexp.evaluation.metrics import samples as sample_scores
from genexp.evaluation.settings import EvaluationSettings, Features
from genexp.models.latent.vae import IMPORTANCE_SAMPLES
from genexp.models.protocols import Decodes, Encodes

ACTIVE_VARIANCE = 0.01
SCORED_BETWEEN = ("swd", "frechet_classifier", "precision_classifier")
COLUMNS = 12


@runtime_checkable
class Bounds(Protocol):
    def bounds(self, x: Tensor, samples: int) -> tuple[Tensor, Tensor]:
        """The lower bound L_b and log P(x), (N,) each, estimated from the same `samples` codes per item."""


def scores(context: EvalContext) -> dict[str, float]:
    model = context.model
    if not (isinstance(model, Decodes) and isinstance(model, Encodes)):
        return {}
    kept = Accumulator()
    for batch in context.batches(context.limit):
        code = model.encode(batch["x"])
        kept.add(codes=code, errors=(model.decode(code) - batch["x"]).square().flatten(1).mean(1))
    codes, found = kept["codes"], {"squared_error": kept["errors"].mean().item()}
    if isinstance(model, Bounds):
        found["active_units"] = float((codes.var(0, correction=0) > ACTIVE_VARIANCE).sum())
        found |= _likelihood(context, model)
    if context.thorough or context.settings.score.endswith("_between"):
        found |= _between(context, model, codes)
    return found


def _likelihood(context: EvalContext, model: Bounds) -> dict[str, float]:
    settings, limit = context.settings, context.limit
    if not (context.thorough or settings.importance_samples or settings.score in ("log_likelihood", "gap")):
        return {}
    samples = context.counts["importance_samples"] = settings.importance_samples or IMPORTANCE_SAMPLES
    batches = track(
        context.batches(limit),
        f"Estimating log P(x) from {samples:,} codes per item",
        total=len(context.rows(limit)) / len(next(context.batches(limit))["x"]),
        console=console,
        transient=True,
        disable=not (context.thorough and console.is_terminal),
    )
    estimates = Accumulator()
    for batch in batches:
        bound, log_likelihood = model.bounds(batch["x"], samples)
        estimates.add(log_likelihood=log_likelihood, gap=log_likelihood - bound)
    return estimates.means()


def _between(context: EvalContext, model: Decodes, codes: Tensor) -> dict[str, float]:
    """Score, as if they were samples, the items decoded from half way between two real items' codes."""
    spec, some = context.data.spec, codes[: context.settings.samples]
    context.counts["between"] = len(some)
    middles = traversals.between(some, some.roll(1, 0), 3)[:, 1]
    settings = EvaluationSettings(score="swd", samples=len(some))
    features: list[Features] = ["classifier"] if "label" in spec and spec["x"].kind == "picture" else []
    found = sample_scores.compared(
        replace(context, settings=settings, thorough=False, counts={}),
        ((model.decode(block), None) for block in middles.split(model.block_size)),
        features,
    )
    return {f"{name}_between": found[name] for name in SCORED_BETWEEN if name in found}


def figures(context: EvalContext) -> dict[str, Media]:
    model = context.model
    if not (isinstance(model, Decodes) and isinstance(model, Encodes)):
        return {}
    kept = Accumulator()
    for batch in context.batches(context.settings.samples):
        kept.add(codes=model.encode(batch["x"]))
    codes = kept["codes"]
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
