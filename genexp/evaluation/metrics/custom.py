"""A user's torchmetrics `Metric`, from `evaluation.metrics.NAME`."""

import inspect
import json
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import cached_property, lru_cache
from statistics import fmean
from typing import Any

import torch
from torch import Tensor

from genexp.data.batches import to_bytes
from genexp.errors import UserError
from genexp.evaluation.context import EvalContext
from genexp.evaluation.features import as_rgb
from genexp.evaluation.metrics.base import Metric, SampleMetric
from genexp.models.protocols import OTHER, Samples, Translates
from genexp.runs.config_tree import Config
from genexp.runs.instantiate import instantiate, locate
from genexp.runs.modes import Mode
from genexp.runs.validation import missing_value

PROTOCOL = "a torchmetrics Metric with update(x, real: bool), compute() and higher_is_better"


def custom_mode(name: str, node: Config) -> Mode:
    return "max" if getattr(_unused(name, node), "higher_is_better", None) else "min"


def _unused(name: str, node: Config) -> Any:
    key = f"evaluation.metrics.{name}"
    if "_target_" not in node:
        raise missing_value(f"+{key}._target_")
    return _built(key, json.dumps(node), locate(node["_target_"], key))


@lru_cache(maxsize=8)  # building one may load a network
def _built(key: str, node: str, target: Any) -> Any:
    refusal = UserError(f"{key} names {target.__name__}, which is not {PROTOCOL}.")
    if not (hasattr(target, "update") and hasattr(target, "compute")) and inspect.isclass(target):
        raise refusal
    try:
        metric = instantiate(json.loads(node), key)
    except (ValueError, TypeError, ImportError, OSError) as error:
        raise UserError(f"{key} cannot be built: {error}") from error
    try:
        inspect.signature(metric.update).bind(None, real=True)
    except (TypeError, AttributeError):
        raise refusal from None
    # Only the first rank scores, and `compute` would wait for the others.
    metric.distributed_available_fn = lambda: False
    return metric


class _Custom(Metric):
    def __init__(self, context: EvalContext, name: str) -> None:
        super().__init__(context)
        self.name, self.node = name, context.settings.metrics[name]

    def names(self) -> list[str]:
        return [self.name]

    def fresh(self) -> Any:
        metric = deepcopy(_unused(self.name, self.node))
        return metric.to(self.model.device) if isinstance(metric, torch.nn.Module) else metric

    def feed(self, metric: Any, x: Tensor, real: bool) -> None:
        # torchmetrics' own image metrics say by `normalize` whether they take bytes or floats in [0, 1].
        if x.ndim == 4 and isinstance(getattr(metric, "normalize", None), bool):
            x = to_bytes(as_rgb(x)).contiguous()
            x = x / 255 if metric.normalize else x
        with self._blamed():
            metric.update(x.clone(), real=real)

    def result(self, metric: Any, field: str) -> float:
        for batch in self.context.batches(self.context.settings.samples, field):
            self.feed(metric, batch[field], real=True)
        with self._blamed():
            result = metric.compute()
        try:
            return float(result[0] if isinstance(result, tuple) else result)
        except (TypeError, ValueError, RuntimeError):
            raise UserError(
                f"evaluation.metrics.{self.name}: compute() must return one number, or a mean and its "
                f"deviation as KID does, and it returned {result!r}. Give each number a metric of its own."
            ) from None

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        """torchmetrics refuses too few items with a ValueError, which does not say how many there were."""
        try:
            yield
        except ValueError as error:
            n, field = self.context.settings.samples, next(iter(self.spec.fields))
            raise UserError(
                f"evaluation.metrics.{self.name} failed on {len(self.context.rows(n, field)):,} real items "
                f"of the {self.context.split} split, with evaluation.samples={n}: {error}"
            ) from error


class CustomOnSamples(_Custom, SampleMetric):
    def applies(self) -> bool:
        return isinstance(self.model, Samples)

    @cached_property
    def metric(self) -> Any:
        return self.fresh()

    def update(self, x: Tensor, asked: Tensor | None) -> None:
        self.feed(self.metric, x, real=False)

    def compute(self) -> dict[str, float]:
        return {self.name: self.result(self.metric, "x")}


class CustomOnTranslations(_Custom):
    """Translations against real pictures of their target, averaged over the directions."""

    def applies(self) -> bool:
        return isinstance(self.model, Translates)

    def compute(self) -> dict[str, float]:
        assert isinstance(self.model, Translates)
        results = []
        for to in self.model.targets:
            metric = self.fresh()
            for batch in self.context.batches(self.context.settings.samples, OTHER[to]):
                self.feed(metric, self.model.translate(batch[OTHER[to]], to), real=False)
            results.append(self.result(metric, to))
        return {self.name: fmean(results)}
