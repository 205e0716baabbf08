import pytest
import torch
from torch import nn

import genexp
from genexp.data.spec import DataSpec, Field
from genexp.errors import UserError
from genexp.evaluation.metrics.modes import mode_scores
from genexp.models import Energy, Step
from genexp.networks import Mlp
from genexp.unused import chosen_by_user

POINTS = DataSpec("points", {"x": Field("points", (2,))})


class Hill(nn.Module):
    """D(x) = log N(x; peak, 0.1^2), but for a constant."""

    def __init__(self):
        super().__init__()
        self.peak = nn.Parameter(torch.tensor([0.3, -0.2]))

    def forward(self, x):
        return -(x - self.peak).square().sum(1, keepdim=True) / (2 * 0.1**2)


def on_a_hill(**options):
    torch.manual_seed(0)
    model = Energy(POINTS, Mlp(), **options)
    model.discriminator = Hill()
    return model


def test_with_langevins_step_size_the_search_draws_from_exp_d():
    model = on_a_hill(noise=0.02, step_size=0.02**2 / 2, sampling_steps=400)
    with torch.no_grad():
        deviation, mean = torch.std_mean(model.generate(4000, None), 0)
    assert [*mean, *deviation] == pytest.approx([0.3, -0.2, 0.1, 0.1], abs=0.007)


def test_negatives_go_into_the_buffer_in_place_and_leave_no_gradient():
    model = on_a_hill(noise=0.0, step_size=0.005, steps=30, buffer_size=10)
    buffer = model.replay_buffer
    assert not model.sample_negatives(4).requires_grad
    assert model.replay_buffer is buffer
    assert ((buffer - model.discriminator.peak).norm(dim=1) < 1e-4).sum() == 4
    assert model.discriminator.peak.grad is None
    assert "replay_buffer" not in model.state_dict()


def test_a_share_of_the_searches_restart():
    model = on_a_hill(noise=0.0, step_size=1e-12, steps=1, buffer_size=4000, restart=0.25)
    model.replay_buffer.fill_(0.5)
    assert (model.sample_negatives(4000) != 0.5).any(1).float().mean().item() == pytest.approx(0.25, abs=0.02)


def test_with_no_negatives_the_loss_sees_real_items_only():
    model = on_a_hill(negatives="none", data_noise=0.0, score_penalty=0.5)
    terms = model.loss(Step({"x": torch.tensor([[0.5, -0.2]])}, torch.zeros(())))
    assert {name: term.item() for name, term in terms.items()} == pytest.approx(
        {"contrast": 2, "score_penalty": 2}
    )


@pytest.mark.parametrize(
    ("network", "options", "key"),
    [
        (Mlp(), {"negatives": "noise", "steps": 3}, "steps"),
        (Mlp(), {"negatives": "none", "restart": 0.5}, "restart"),
        (Mlp(), {"restart": 1, "buffer_size": 8}, "buffer_size"),
        (Mlp(decoder_widths=[8]), {}, "network.decoder_widths"),
    ],
)
def test_a_key_that_cannot_apply_is_refused(network, options, key):
    with chosen_by_user([f"model.{key}"]), pytest.raises(UserError, match=f"model.{key} has no effect"):
        Energy(POINTS, network, **options)


def test_batch_normalisation_is_refused():
    with pytest.raises(UserError, match="encoder_norm=none"):
        Energy(POINTS, Mlp(encoder_norm="batch"))


def test_it_covers_the_ring_when_its_own_finds_are_the_negatives(train):
    run = train("model=energy", "data=ring", "trainer.max_steps=800", "trainer.limit_val_batches=0")
    model = genexp.load(run)
    scores = mode_scores(model.sample(512, seed=0), model.spec["x"])
    assert scores["modes"] == 8
    assert scores["good_share"] > 0.6
