"""The score for photos, with the pictures' mean colours standing in for DINOv2's features."""

from functools import partial

import numpy as np
import pytest
import torch

from genexp.data import Field
from genexp.evaluation import features, report
from genexp.evaluation.distances import coverage, kernel_distance
from tests.evaluation.test_registry import Grey, context_of, pictures
from tests.evaluation.test_translation import Known


def colours(x):
    return 30 * x.mean((2, 3))


@pytest.fixture(autouse=True)
def _stand_in(monkeypatch, tmp_path):
    monkeypatch.setenv("GENEXP_CACHE", str(tmp_path))
    monkeypatch.setattr(features, "_dinov2", lambda *_: colours)


def test_samples_are_compared_with_validation_and_training_pictures_but_never_the_test_split():
    context = context_of(Grey, pictures(), score="dino_distance")
    real = torch.tensor(context.data.tables[0].arrays["x"][:30]) / 127.5 - 1
    expected = kernel_distance(colours(context.model.sample(12).detach()), colours(real))
    assert report.scores(context)["dino_distance"] == pytest.approx(expected, rel=1e-4)
    assert context.counts["dino_real"] == 30
    assert abs(report.real_scores(context)["dino_distance"]) < expected / 1000


def test_translations_are_compared_with_their_target():
    right, wrong = (
        report.scores(
            context_of(
                partial(Known, function=each, targets=("b",)), pictures("paired"), score="dino_distance"
            )
        )["dino_distance"]
        for each in (torch.clone, torch.ones_like)
    )
    assert abs(right) < wrong / 1000


def test_coverage_by_brute_force():
    generated, real = np.random.default_rng(0).normal(size=(2, 40, 3)) + np.array([1.0, 0])[:, None, None]
    covered = [
        np.linalg.norm(generated - item, axis=1).min() < np.sort(np.linalg.norm(real - item, axis=1))[5]
        for item in real
    ]
    assert 0.2 < coverage(torch.tensor(generated), torch.tensor(real)) == np.mean(covered) < 0.9


def test_only_a_rough_score_on_photos_gets_a_margin():
    context = context_of(Grey, pictures())
    assert report.margin_of(context) == 0
    context.data.spec.fields["x"] = Field("picture", (3, 64, 64))
    assert report.margin_of(context) > 0
    assert report.margin_of(context_of(Grey, context.data, score="dino_distance")) == 0


def test_weights_that_cannot_be_had_are_missed_before_anything_is_scored(monkeypatch):
    def offline(x):
        raise OSError("no route")

    monkeypatch.setattr(features, "_dinov2", lambda *_: offline)
    with pytest.raises(OSError, match="no route"):
        report.check(context_of(Grey, pictures(), score="dino_distance"))
