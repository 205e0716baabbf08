import math
import weakref
from urllib.error import URLError

import pytest
import torch
from torch import nn
from torch.nn.functional import avg_pool2d

from genexp.data import Dataset, DataSpec, Table, digits, ring
from genexp.data.batches import to_batch
from genexp.errors import UserError
from genexp.evaluation import classifier, features, neighbours, report
from genexp.evaluation.context import EvalContext
from genexp.evaluation.figures import samples as generation
from genexp.evaluation.settings import EvaluationSettings
from genexp.losses import Hinge
from genexp.models import Gan, Samples
from genexp.networks import Mlp


class Replay(Samples):
    """Draws from given items, so that its faults are known."""

    whole_blocks = True

    def __init__(self, spec, batch, conditional=False, offset=0):
        super().__init__(spec)
        self.items, self.labels, self.offset = nn.Parameter(batch["x"]), batch["label"], offset
        self.condition_field = spec["label"] if conditional else None

    def generate(self, n, labels):
        if labels is None:
            return self.items[torch.randint(len(self.items), (n,))]
        fitting = (labels + self.offset) % 10 == self.labels.T
        return self.items[torch.multinomial(fitting.float(), 1)[:, 0]]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GENEXP_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setattr(classifier, "MOST_STEPS", 150)
        yield digits(size=16)


def items(data, split):
    table = data.tables[0]
    return to_batch(table.read(table.splits[split]), torch.device("cpu"))


def context_of(model, data, thorough=False, **settings):
    return EvalContext(
        model, data, "val", EvaluationSettings(**{"score": "swd", "samples": 500} | settings), thorough
    )


@torch.no_grad()
def scores_of(data, batch, thorough=False, **options):
    context = context_of(Replay(data.spec, batch, **options), data, thorough, features=["classifier"])
    return report.scores(context)


@pytest.fixture(scope="module")
def clean(data):
    return scores_of(data, items(data, "train"), thorough=True)


@pytest.mark.parametrize("fault", ["blur", "noise", "dropped classes"])
def test_each_score_worsens(data, clean, fault):
    torch.manual_seed(0)
    batch = items(data, "train")
    if fault == "blur":
        batch["x"] = avg_pool2d(batch["x"], 5, 1, 2, count_include_pad=False)
    elif fault == "noise":
        batch["x"] = (batch["x"] + torch.randn_like(batch["x"])).clamp(-1, 1)
    else:
        batch = {name: value[batch["label"][:, 0] < 4] for name, value in batch.items()}
    found = scores_of(data, batch)
    for name in ("swd", "frechet_classifier", "kid_classifier"):
        assert found[name] > 1.5 * abs(clean[name]), name
    assert found["recall_classifier"] < clean["recall_classifier"] - 0.1
    if fault == "dropped classes":
        assert found["precision_classifier"] > 0.8
        assert found["class_distance"] == pytest.approx(0.6, abs=0.05)
        assert found["class_share_min"] < 0.01 and found["class_share_max"] > 0.2
    else:
        assert found["precision_classifier"] < clean["precision_classifier"] - 0.1


def test_condition_match_is_high_only_for_the_right_class(data, clean):
    assert clean["accuracy_classifier"] > 0.9 and "condition_match" not in clean
    assert scores_of(data, items(data, "test"), conditional=True)["condition_match"] > 0.9
    assert scores_of(data, items(data, "test"), conditional=True, offset=1)["condition_match"] < 0.05


def test_copies_are_told_from_new_pictures(data, clean):
    assert clean["neighbour_ratio"] < 0.01
    assert scores_of(data, items(data, "test"), thorough=True)["neighbour_ratio"] == pytest.approx(1, abs=0.1)
    context = context_of(Replay(data.spec, items(data, "train")), data, thorough=True)
    sheet = generation.figures(context)["neighbours"]
    assert sheet.crop((0, 0, 18, sheet.height)).tobytes() == sheet.crop((18, 0, 36, sheet.height)).tobytes()


def test_the_classifier_and_real_features_are_computed_once(data, clean, monkeypatch):
    monkeypatch.setattr(classifier, "trained_classifier", None)
    context = context_of(Replay(data.spec, items(data, "train")), data)
    extractor = features.extractor_for("classifier", context)
    expected = extractor([context.take(500)["x"]])
    monkeypatch.setattr(context, "read", None)
    torch.testing.assert_close(extractor.of_real(context, context.rows(500)), expected)


def test_a_score_brings_the_features_that_it_needs_and_no_others(data, clean):
    model = Replay(data.spec, items(data, "train"))
    assert report.scores(context_of(model, data, score="elbo")) == {}
    assert list(report.scores(context_of(model, data))) == ["swd", "variety"]
    assert "kid_classifier" in report.scores(context_of(model, data, score="kid_classifier"))


def test_features_that_do_not_suit_the_data_are_refused(data):
    table = data.tables[0]
    spec = DataSpec("pictures", {"x": data.spec["x"]})
    with pytest.raises(UserError, match="labelled"):
        classifier.classifier_for(
            Dataset(spec, [Table({"x": table.arrays["x"]}, table.splits)], "unlabelled")
        )
    points = ring(count=100)
    with pytest.raises(UserError, match="need a model that samples pictures"):
        report.check(context_of(Gan(points.spec, Mlp(), Hinge()), points, features=["dinov2"]))


@torch.no_grad()
def test_only_inceptions_distance_is_called_fid(data, monkeypatch):
    inception = pytest.importorskip("torch_fidelity.feature_extractor_inceptionv3")

    class StandIn(nn.Module):
        def __init__(self, name, layers):
            super().__init__()
            assert layers == ["2048"]

        def forward(self, x):
            assert x.dtype == torch.uint8 and x.shape[1] == 3
            return (x.float().mean((1, 2)),)

    context = context_of(Replay(data.spec, items(data, "train")), data, score="fid", samples=50)
    monkeypatch.setattr(inception, "FeatureExtractorInceptionV3", StandIn)
    assert set(report.scores(context)) == {
        "swd",
        "variety",
        "fid",
        "kid_inception",
        "precision_inception",
        "recall_inception",
    }
    assert context.counts["generated"] == context.counts["real"] == 50


def test_missing_inception_weights_say_what_to_put_where(data, monkeypatch):
    inception = pytest.importorskip("torch_fidelity.feature_extractor_inceptionv3")

    def offline(*arguments, **options):
        raise URLError("no route")

    monkeypatch.setattr(inception, "load_state_dict_from_url", offline)
    with pytest.raises(UserError, match=r"weights-inception.*checkpoints"):
        features.extractor_for("inception", context_of(Replay(data.spec, items(data, "val")), data))


@torch.no_grad()
def test_samples_are_drawn_once_and_only_the_first_are_kept(data, clean, monkeypatch):
    model, blocks, alive = Replay(data.spec, items(data, "train")), [], []

    def generate(n, labels):
        alive.append(sum(block() is not None for block in blocks))
        pixels = Replay.generate(model, n, labels).numpy().copy()  # lives as long as any view of it
        blocks.append(weakref.ref(pixels))
        return torch.from_numpy(pixels)

    monkeypatch.setattr(model, "generate", generate)
    report.scores(context_of(model, data, thorough=True, samples=8 * model.block_size))
    assert len(alive) == 8 and max(alive) <= 2


def test_neighbours_found_a_batch_at_a_time_are_the_nearest_of_all(data):
    queries, training = items(data, "val")["x"][:9], items(data, "train")["x"]
    distances, rows = neighbours.nearest_training(
        context_of(Replay(data.spec, items(data, "val")), data), queries, 3
    )
    expected = torch.cdist(queries.flatten(1), training.flatten(1)).topk(3, largest=False)
    torch.testing.assert_close(distances, expected.values, atol=1e-3, rtol=0)
    assert (rows.numpy() == data.tables[0].splits["train"][expected.indices]).all()


@torch.no_grad()
def test_colour_distance_sees_the_colours_and_not_where_they_are(data):
    batch = items(data, "train")
    turned, faded = (
        report.scores(context_of(Replay(data.spec, batch | {"x": x}), data, score="colour_distance"))
        for x in (batch["x"].mT, batch["x"] / 2)
    )
    assert turned["colour_distance"] < 0.02 and faded["colour_distance"] > 0.3


def test_samples_that_are_not_finite_get_scores_that_are_not(data, clean):
    batch = items(data, "train")
    assert math.isnan(scores_of(data, batch | {"x": batch["x"] * math.nan})["frechet_classifier"])


@torch.no_grad()
def test_points_get_mode_scores_and_a_landscape():
    points = ring(count=1000)
    context = context_of(Gan(points.spec, Mlp([8], [8]), Hinge()), points, score="elbo")
    assert set(report.scores(context)) == {
        "swd",
        "chamfer",
        "modes",
        "good_share",
        "spread",
        "mode_distance",
    }
    figures = generation.figures(context)
    assert figures["landscape"].tobytes() != figures["samples"].tobytes()


def test_variety_is_near_one_for_real_pictures_and_near_zero_for_a_few_repeated(data):
    varied = Replay(data.spec, items(data, "test"))
    varied.generate = lambda n, labels: varied.items[:n]
    few = Replay(data.spec, {name: rows[::50] for name, rows in items(data, "test").items()})
    assert 0.8 < report.scores(context_of(varied, data, samples=256))["variety"] < 1.2
    assert report.scores(context_of(few, data))["variety"] < 0.01


def test_real_pictures_score_what_a_model_that_replays_them_does(data, clean):
    context = context_of(Replay(data.spec, items(data, "train")), data, features=["classifier"])
    real = report.real_scores(context)
    assert real.keys() == report.check(context).keys()
    assert real["swd"] == pytest.approx(clean["swd"], rel=0.3)
    assert real["precision_classifier"] == pytest.approx(clean["precision_classifier"], abs=0.06)
