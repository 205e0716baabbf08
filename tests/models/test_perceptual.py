import numpy as np
import pytest
import torch
from torch.testing import assert_close

import genexp
from genexp.data.spec import DataSpec, Field
from genexp.errors import UserError
from genexp.models import Autoencoder, Step, Vae
from genexp.models.latent.perceptual import PerceptualLoss
from genexp.networks import Bottleneck, Mlp
from genexp.training.capture_check import Trace, obstacle_between
from tests.support import record

pytestmark = pytest.mark.usefixtures("random_timm")
NETWORK = "test_resnet"


def spec_of(shape, **options):
    return DataSpec("pictures", {"x": Field("picture", shape, **options)})


def test_the_distance_is_its_formula(monkeypatch):
    loss = PerceptualLoss(NETWORK)
    monkeypatch.setattr(loss.network, "stage_maps", lambda x, stages: [x, 10 * x])
    x = torch.tensor([3.0, 1.0]).view(1, 1, 1, 2)
    moved, dimmed = x.flip(3), x - 1
    assert loss(torch.cat([x, moved, dimmed]), x.expand(3, -1, -1, -1)).tolist() == [
        0,
        2 / 2,
        (1 + 2 * 1) / 2,
    ]


def test_training_moves_both_pictures_alike():
    x = torch.rand(4, 3, 32, 32)
    assert PerceptualLoss(NETWORK).shifted(x, x).tolist() == [0] * 4


@pytest.mark.parametrize("shape", [(1, 32, 32), (4, 21, 50)])
@pytest.mark.parametrize("model_class", [Autoencoder, Vae])
def test_the_term_trains_both_halves_and_leaves_the_other_terms_and_scores_alone(model_class, shape):
    found = []
    for options in ({}, {"perceptual": 2.0, "perceptual_network": NETWORK}):
        torch.manual_seed(0)
        model, batch = model_class(spec_of(shape), Bottleneck(4), **options), {"x": torch.rand(2, *shape)}
        found.append((model.measure(batch), model.loss(Step(batch, torch.zeros(()))), model.state_dict()))
    plain, (scores, terms, weights) = found
    assert (scores.pop("perceptual_error") > 0).all()
    terms.pop("perceptual").backward()
    assert all(parameter.grad is not None for parameter in model.parameters())
    assert_close((scores, terms, weights), plain, rtol=0, atol=0)


@pytest.mark.parametrize(
    ("spec", "options", "key"),
    [
        (DataSpec("points", {"x": Field("points", (2,))}), {"perceptual": 1}, "perceptual"),
        (spec_of((1, 4, 4), palette=((0,), (9,))), {"perceptual": 1}, "perceptual"),
        (
            DataSpec("points", {"x": Field("points", (2,))}),
            {"perceptual_network": NETWORK},
            "perceptual_network",
        ),
        (spec_of((1, 4, 4)), {"beta": 0, "kl_warmup_steps": 5}, "kl_warmup_steps"),
    ],
)
def test_a_key_that_cannot_apply_is_refused(spec, options, key):
    with pytest.raises(UserError, match=f"model.{key} has no effect"):
        Vae(spec, Mlp([], []), **options)


@pytest.mark.parametrize("model_class", [Autoencoder, Vae])
def test_at_a_weight_of_zero_a_named_network_still_scores(model_class):
    model = model_class(spec_of((3, 16, 16)), Bottleneck(4), perceptual_network=NETWORK)
    batch = {"x": torch.rand(2, 3, 16, 16)}
    assert "perceptual" not in model.loss(Step(batch, torch.zeros(())))
    assert model.measure(batch)["perceptual_error"].shape == (2,)


def test_the_loss_can_be_replayed_from_a_graph():
    loss, x, traces = PerceptualLoss(NETWORK), torch.rand(2, 3, 16, 16), [Trace(), Trace()]
    loss(x, x)
    for trace in traces:
        with trace:
            loss.shifted(x, x)
    assert obstacle_between(*traces) is None


@pytest.mark.parametrize(
    ("name", "at_hand", "score"), [("autoencoder", True, "perceptual_error"), ("vae", False, "elbo")]
)
def test_photos_get_the_loss_if_its_weights_can_be_had_and_sample_without_them(
    train, tmp_path, monkeypatch, random_timm, name, at_hand, score
):
    monkeypatch.setattr("genexp.networks.weights.weights_at_hand", lambda _: at_hand)
    np.save(tmp_path / "photos.npy", np.random.default_rng(0).integers(0, 256, (24, 32, 32, 3), "uint8"))
    small = ["trainer.max_steps=1", "data.batch_size=2", "evaluation.samples=4", "model.network.width=4"]
    run = train(f"model={name}", "data=folder", f"data.path={tmp_path / 'photos.npy'}", *small)
    assert (record(run)["score"], bool(random_timm)) == (score, at_hand)
    random_timm.clear()
    model = genexp.load(run)
    assert model.encode(model.sample(2)).shape == (2, 256)
    assert not random_timm
