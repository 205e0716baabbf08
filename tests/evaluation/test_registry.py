"""Metrics declare their names and modes, and a user's own join them."""

from functools import partial

import numpy as np
import pytest
import torch
from torch import nn
from torchmetrics import Metric

from genexp.data import Dataset, DataSpec, Field, Table, ring
from genexp.errors import UserError
from genexp.evaluation import classifier, report
from genexp.evaluation.context import EvalContext
from genexp.evaluation.settings import EvaluationSettings
from genexp.losses import Hinge
from genexp.models import Autoencoder, Gan, PixelModel, Samples, Supervised, Vae
from genexp.networks import Mlp, RowLstm
from genexp.runs.migrations import evaluation as migration
from genexp.unused import chosen_by_user
from tests.evaluation.test_translation import Known

LABEL = Field("labels", (2,), vocabularies={"hair": ("red", "blue"), "eyes": ("green", "grey")})


def pictures(form="pictures", channels=3):
    random, fields, arrays = np.random.default_rng(0), {}, {}
    for name, label in [("x", "label")] if form == "pictures" else [("a", "label_a"), ("b", "label_b")]:
        fields |= {name: Field("picture", (channels, 8, 8)), label: LABEL}
        arrays[name] = random.integers(256, size=(40, channels, 8, 8), dtype="uint8")
        arrays[label] = random.integers(2, size=(40, 2))
    splits = dict(zip(("train", "val", "test"), np.split(np.arange(40), [20, 30]), strict=True))
    return Dataset(DataSpec(form, fields), [Table(arrays, splits)], f"noise {form} {channels}")


def context_of(make, data, thorough=False, **settings):
    torch.manual_seed(0)
    settings = EvaluationSettings(**{"score": "swd", "samples": 12} | settings)
    return EvalContext(make(data.spec).eval(), data, "val", settings, thorough)


class Grey(Samples):
    def __init__(self, spec, measure=None):
        super().__init__(spec)
        self.level = nn.Parameter(torch.tensor(0.5))
        if measure:
            self.measure = measure

    def generate(self, n, labels):
        return self.level.expand(n, *self.spec["x"].shape)


class MeanGap(Metric):
    higher_is_better = True

    def __init__(self, scale: float = 1.0):
        super().__init__()
        self.scale = scale
        self.add_state("sums", torch.zeros(2, 2))

    def update(self, x, real: bool):
        self.sums[int(real)] += torch.tensor([x.sum(), x.numel()])

    def compute(self):
        fake, real = self.sums[:, 0] / self.sums[:, 1]
        return self.scale * (fake - real)


class TwoNumbers(MeanGap):
    def compute(self):
        return {"a": 1, "b": 2}


class Colours(nn.Module):
    num_features = 3

    def forward(self, x):
        assert x.dtype == torch.uint8
        return x.float().mean((2, 3))


GAN = partial(Gan, network=Mlp([8], [8]), objective=Hinge())
GAP = {"gap_of_means": {"_target_": f"{__name__}.MeanGap", "scale": 2}}


@pytest.mark.parametrize("thorough", [False, True])
@pytest.mark.parametrize(
    ("make", "data", "settings"),
    [
        (GAN, partial(ring, count=200), {}),
        (GAN, pictures, {"score": "neighbour_ratio"}),
        (partial(Supervised, network=Mlp([8], [8])), pictures, {"score": "condition_match_hair"}),
        (partial(Vae, network=Mlp([8], [8])), pictures, {"score": "elbo"}),
        (partial(Autoencoder, network=Mlp([8], [8])), pictures, {"score": "swd_between"}),
        (partial(PixelModel, network=partial(RowLstm, hidden=4)), pictures, {"score": "bits_per_dim"}),
        (partial(Known, function=torch.neg, targets=("b",)), partial(pictures, "paired"), {"score": "psnr"}),
        (
            partial(Known, function=torch.neg, targets=("a", "b")),
            partial(pictures, "unpaired"),
            {"score": "class_kept_to_a", "features": ["classifier"]},
        ),
    ],
)
def test_what_is_declared_is_what_is_computed(make, data, settings, thorough, monkeypatch):
    monkeypatch.setattr(classifier, "MOST_STEPS", 3)
    context = context_of(make, data(), thorough, **settings)
    modes = report.check(context)
    assert modes.keys() == report.scores(context).keys()


def test_a_mode_is_declared_and_never_read_from_the_name():
    assert [report.mode_of(name) for name in ("spread", "neighbour_ratio", "psnr_to_b")] == [1, 1, "max"]
    make = partial(Grey, measure=lambda batch: {"precision_error": batch["x"].flatten(1).mean(1)})
    for goal, mode in [("auto", "min"), ("max", "max"), (0.5, 0.5)]:
        context = context_of(make, pictures(), score="precision_error", goal=goal)
        assert report.check(context) == {"precision_error": mode}
        assert report.mode_of("precision_error", context.settings) == mode


def test_a_released_run_keeps_the_direction_of_its_users_score():
    config = {"model": {"_target_": "mine.Model"}, "evaluation": {"score": "accuracy", "goal": "auto"}}
    migration.upgrade_config(config)
    assert report.mode_of("accuracy", config["evaluation"]) == "max"


@pytest.mark.parametrize(
    ("make", "settings", "message"),
    [
        (GAN, {"score": "sdw"}, "Did you mean 'swd'"),
        (GAN, {"score": "elbo"}, "no score 'elbo'"),
        (GAN, {"importance_samples": 9}, "importance_samples has no effect"),
        (GAN, {"metrics": {"fid": GAP["gap_of_means"]}}, "another name"),
        (GAN, {"metrics": {"mine": {"scale": 2}}}, "_target_ needs a value"),
        (GAN, {"metrics": {"mine": {"_target_": "torchmetrics.MeanSquaredError"}}}, "real: bool"),
        (partial(Grey, measure=lambda batch: {"error": batch["x"].mean()}), {}, "one value for each item"),
        (partial(Grey, measure=lambda batch: batch["x"].mean()), {}, "must return a dict"),
    ],
)
def test_what_cannot_apply_is_refused_before_anything_is_scored(make, settings, message):
    with pytest.raises(UserError, match=message):
        report.check(context_of(make, pictures(), **settings))


def test_a_stored_setting_that_cannot_apply_is_passed_over():
    context = context_of(GAN, ring(count=200), features=["dinov2"], importance_samples=3)
    with chosen_by_user([]):
        assert report.check(context).keys() == report.scores(context).keys()


def test_a_users_metric_sees_samples_and_held_out_items_afresh_each_time():
    context = context_of(Grey, pictures(), metrics=GAP, score="gap_of_means")
    assert report.check(context)["gap_of_means"] == report.mode_of("gap_of_means", context.settings) == "max"
    real = context.take(12)["x"].mean().item()
    for level in (0.5, -0.25):
        context.model.level.data.fill_(level)
        assert report.scores(context)["gap_of_means"] == pytest.approx(2 * (level - real))


def test_a_users_metric_compares_translations_with_their_target():
    make = partial(Known, function=torch.zeros_like, targets=("b",))
    context = context_of(make, pictures("paired"), metrics=GAP)
    expected = -2 * context.take(12, "b")["b"].mean().item()
    assert report.scores(context)["gap_of_means"] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("channels", [1, 3, 4])
def test_torchmetrics_own_fid_and_kid_work(channels):
    feature = {"feature": {"_target_": f"{__name__}.Colours"}}
    metrics = {
        "their_fid": {"_target_": "torchmetrics.image.fid.FrechetInceptionDistance"} | feature,
        "their_kid": {"_target_": "torchmetrics.image.kid.KernelInceptionDistance", "subset_size": 10}
        | feature,
    }
    context = context_of(Grey, pictures(channels=channels), metrics=metrics)
    far = report.scores(context)
    context.model.level.data.fill_(0)
    near = report.scores(context)
    assert all(near[name] < far[name] / 2 for name in metrics)


def test_a_result_that_is_not_one_number_gets_a_message():
    context = context_of(Grey, pictures(), metrics={"two": {"_target_": f"{__name__}.TwoNumbers"}})
    with pytest.raises(UserError, match="one number"):
        report.scores(context)
