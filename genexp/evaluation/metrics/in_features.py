"""Scores for samples in a network's features, and by a classifier's verdict."""

import math
from functools import cached_property
from typing import ClassVar

import torch
from torch import Tensor

from genexp.evaluation.accumulator import Accumulator
from genexp.evaluation.classifier import classifier_for
from genexp.evaluation.context import EvalContext
from genexp.evaluation.distances import frechet_distance, kernel_distance, precision_and_recall
from genexp.evaluation.features import Extractor, extractor_for
from genexp.evaluation.metrics.base import SampleMetric
from genexp.evaluation.settings import Features
from genexp.runs.modes import Mode

MOST_FOR_MANIFOLDS = 10_000  # items in each set; the cost is quadratic


def _modes(frechet: str, features: Features) -> dict[str, Mode]:
    return {
        frechet: "min",
        f"kid_{features}": "min",
        f"precision_{features}": "max",
        f"recall_{features}": "max",
    }


class _InFeatures(SampleMetric):
    def __init__(self, context: EvalContext) -> None:
        super().__init__(context)
        self.kept, self.is_finite = Accumulator(), True

    def applies(self) -> bool:
        return super().applies() and self.spec["x"].kind == "picture"

    def is_routine(self) -> bool:
        return False

    @cached_property
    def extractor(self) -> Extractor:
        assert self.features
        return extractor_for(self.features, self.context)

    @cached_property
    def real(self) -> Tensor:
        return self.extractor.of_real(self.context, self.context.rows(self.context.settings.samples))

    def load(self) -> None:
        if self.features != "classifier":
            self.extractor.load()

    def update(self, x: Tensor, asked: Tensor | None) -> None:
        self.kept.add(features=self.extractor([x]))
        if asked is not None:
            self.kept.add(asked=asked.cpu())
        self.is_finite &= bool(x.isfinite().all())

    def compute(self) -> dict[str, float]:
        generated, real, names = self.kept["features"], self.real, list(self.modes)[:4]
        if not self.is_finite or len(real) < 2:
            return dict.fromkeys(names, math.nan)
        # Sets of one size, since a larger set has smaller balls.
        n = self.context.counts["precision_recall"] = min(len(real), MOST_FOR_MANIFOLDS)
        distances = frechet_distance(generated, real), kernel_distance(generated, real)
        return dict(zip(names, distances + precision_and_recall(generated[:n], real[:n]), strict=True))


class InDinov2(_InFeatures):
    modes = _modes("frechet_dinov2", "dinov2")
    features = "dinov2"


class InInception(_InFeatures):
    modes = _modes("fid", "inception")
    features = "inception"


class ByClassifier(_InFeatures):
    modes: ClassVar[dict[str, Mode]] = _modes("frechet_classifier", "classifier") | {
        "accuracy_classifier": "max",
        "accuracy_classifier_*": "max",
        "class_distance": "min",
        "class_share_min": "max",
        "class_share_max": "min",
        "condition_match": "max",
        "condition_match_*": "max",
    }
    features = "classifier"

    @property
    def is_conditional(self) -> bool:
        return getattr(self.model, "condition_field", None) is not None

    def applies(self) -> bool:
        return SampleMetric.applies(self) and "label" in self.spec

    def is_routine(self) -> bool:
        return self.context.thorough and (self.spec["x"].kind == "picture" or self.is_conditional)

    def names(self) -> list[str]:
        attributes = list(self.spec["label"].vocabularies)
        names = [name for name in self.modes if self.is_conditional or "condition_match" not in name]
        each = [name.replace("*", attribute) for name in names if "*" in name for attribute in attributes]
        return [name for name in names if "*" not in name] + (each if len(attributes) > 1 else [])

    def compute(self) -> dict[str, float]:
        field, classifier = self.spec["label"], classifier_for(self.context.data)
        seen, guesses = classifier.verdict(self.kept["features"]), classifier.verdict(self.real)

        def agreement(name: str, a: Tensor, b: Tensor) -> dict[str, float]:
            each = zip(field.vocabularies, (a == b).double().mean(0).tolist(), strict=True)
            by_attribute = {f"{name}_{attribute}": share for attribute, share in each if a.shape[1] > 1}
            return {name: (a == b).all(1).double().mean().item()} | by_attribute

        def class_shares(labels: Tensor) -> Tensor:
            counts = [labels[:, i].bincount(minlength=count) for i, count in enumerate(field.class_counts)]
            return torch.cat(counts) / len(labels)

        shares = class_shares(seen)
        found = super().compute() | agreement(
            "accuracy_classifier", guesses, self.context.labels(len(guesses))
        )
        found["class_distance"] = (shares - class_shares(guesses)).abs().sum().item() / 2 / seen.shape[1]
        found |= {"class_share_min": shares.min().item(), "class_share_max": shares.max().item()}
        return (
            found | agreement("condition_match", seen, self.kept["asked"]) if "asked" in self.kept else found
        )
