"""The scores, on translators whose answers are known."""

from dataclasses import replace

import pytest
import torch
from torch import nn

from genexp.data import digit_domains, digit_pairs
from genexp.evaluation import report
from genexp.evaluation.context import EvalContext
from genexp.evaluation.settings import EvaluationSettings
from genexp.models import Model


class Known(Model):
    def __init__(self, spec, function, targets):
        super().__init__(spec)
        self.function, self.targets, self.weight = function, targets, nn.Parameter(torch.zeros(1))

    def translate(self, x, to="b"):
        return self.function(x)


def context(data, function, targets=("a", "b"), **settings):
    settings = EvaluationSettings(score="translation_error", **settings)
    return EvalContext(Known(data.spec, function, targets), data, "val", settings)


@pytest.fixture(scope="module")
def domains():
    return digit_domains(size=14)


def test_the_right_translation_beats_one_that_forgets_the_input_and_one_that_does_nothing(domains):
    right, forgetful, idle = (
        report.scores(context(domains, function))
        for function in (torch.neg, lambda x: -x.roll(1, 0), torch.clone)
    )
    assert right["cycle_error"] == idle["cycle_error"] == 0
    assert right["class_kept_to_a"] > 0.9 and right["class_kept_to_b"] > 0.9
    assert forgetful["class_kept"] < 0.2
    assert forgetful["target_distance"] < idle["target_distance"] / 3
    assert right["translation_error"] < min(forgetful["translation_error"], idle["translation_error"]) / 3


def test_the_score_that_picks_the_best_checkpoint_uses_no_labels(domains):
    fields = {name: domains.spec[name] for name in "ab"}
    unlabelled = replace(domains, spec=replace(domains.spec, fields=fields))
    with_labels, without = (report.scores(context(data, lambda x: -x / 2)) for data in (domains, unlabelled))
    assert without["translation_error"] == with_labels["translation_error"]
    assert "class_kept" not in without


def test_an_adapted_classifier_is_as_good_as_the_translations_that_taught_it(domains):
    right, forgetful = (
        report.scores(context(domains, function, ("b",), features=["classifier"]))["accuracy_adapted"]
        for function in (torch.neg, lambda x: -x.roll(1, 0))
    )
    assert right > 0.9 and forgetful < 0.25


def test_pairs_are_scored_against_the_truth():
    grey = context(digit_pairs(size=8), torch.zeros_like, ("b",))
    truth, found = grey.take(1000, "b")["b"], report.scores(grey)
    square_error = (truth * 127.5).square().mean((1, 2, 3))
    assert found["pixel_error"] == pytest.approx(truth.abs().mean().item())
    assert found["psnr"] == pytest.approx((10 * (255**2 / square_error).log10()).mean().item())
    assert found["translation_error"] == found["pixel_error"] + found["target_distance"]


def test_figures_show_inputs_translations_and_reconstructions_both_ways(domains):
    figures = report.figures(context(domains, torch.neg))
    assert set(figures) == {"a_to_b", "b_to_a"}
    corners = [figures["a_to_b"].getpixel((2, 2 + 16 * row)) for row in range(3)]
    assert corners == [0, 255, 0]


def test_structure_ignores_polarity_and_sees_another_digit_and_doing_nothing_is_scored_beside_it(domains):
    right, forgetful = (report.scores(context(domains, f)) for f in (torch.neg, lambda x: -x.roll(1, 0)))
    assert right["structure_kept"] == pytest.approx(1) and forgetful["structure_kept"] < 0.7
    idle = report.scores(context(domains, torch.clone))
    assert report.untranslated_scores(context(domains, torch.neg)) == pytest.approx(idle)


def test_slight_noise_exposes_a_cycle_that_hides_its_input(domains):
    def hiding(x):
        return x / 100 if x.abs().max() > 0.5 else (x * 100).clamp(-1, 1)

    honest, hidden = (report.scores(context(domains, function)) for function in (torch.neg, hiding))
    assert honest["noisy_cycle_error"] == pytest.approx(0.05 * (2 / torch.pi) ** 0.5, rel=0.02)
    assert hidden["cycle_error"] < 1e-6 and hidden["noisy_cycle_error"] > 0.5
