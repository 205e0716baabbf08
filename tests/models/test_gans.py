import numpy as np
import pytest
import torch
from torch import nn
from torch.nn.functional import softplus

from genexp import losses
from genexp.data import DataSpec, Field, ring
from genexp.data.batches import to_batch
from genexp.errors import UserError
from genexp.evaluation.metrics.modes import nearest_modes
from genexp.models import Adversary, ConditionalGan, Gan, Step, Supervised
from genexp.networks import Dcgan, Mlp

SMALL = Mlp([32], [32, 32])
PICTURES = DataSpec("pictures", {"x": Field("picture", (3, 8, 8))})


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def step_of(**batch):
    return Step(batch, torch.tensor(0.0))


def trained(model, data, steps, lr=3e-3):
    model.init_from_data(data)
    table = data.tables[0]
    updates = [
        (update, torch.optim.Adam(update.modules[0].parameters(), lr, (0.0, 0.99), fused=True))
        for update in model.updates()
    ]
    for rows in np.random.default_rng(0).choice(table.splits["train"], (steps, 64)):
        step = step_of(**to_batch(table.read(rows), model.device))
        for update, optimiser in updates:
            optimiser.zero_grad()
            sum(update.loss(step).values()).backward()
            optimiser.step()
    return model.eval()


def test_an_iteration_is_the_lectures_with_fresh_noise_for_the_generator():
    model = Gan(PICTURES, SMALL, losses.NonSaturating(), code_size=4)
    step = step_of(x=torch.rand(6, 3, 8, 8))
    torch.manual_seed(1)
    found = {update.name: update.loss(step)["adversarial"] for update in model.updates()}

    torch.manual_seed(1)
    first, second = (model.discriminate(model.decode(torch.randn(6, 4))).sigmoid() for _ in range(2))
    real = model.discriminate(step.batch["x"]).sigmoid()
    assert list(found) == ["discriminator", "generator"]
    torch.testing.assert_close(found["discriminator"], -real.log().mean() - (1 - first).log().mean())
    torch.testing.assert_close(found["generator"], -second.log().mean())
    torch.testing.assert_close(step.watched["D(real)"], real.logit().mean())


@pytest.mark.parametrize(("norm", "sizes"), [("none", [8]), ("layer", [8]), ("batch", [4, 4])])
def test_real_and_fake_share_a_pass_unless_they_would_share_statistics(norm, sizes):
    network, seen = Dcgan(4, encoder_norm=norm).encoder((3, 16, 16), 1), []
    network.register_forward_pre_hook(lambda _, inputs: seen.append(len(inputs[0])))
    Adversary(network, losses.Hinge()).loss(step_of(), *torch.rand(2, 4, 3, 16, 16))
    assert seen == sizes


def test_a_relativistic_generator_is_judged_against_real_examples():
    adversary = Adversary(nn.Linear(2, 1), losses.Relativistic())
    real, fake = torch.randn(2, 5, 2)
    expected = softplus(adversary(real) - adversary(fake)).mean()
    torch.testing.assert_close(adversary.generator_loss(real, fake), expected)


@pytest.mark.parametrize("name", ["R1", "R1R2", "GradientPenalty", "SpectralNorm", "Clipping"])
def test_regularisers_work_with_augmentation_under_autocast_and_leave_g_alone(name):
    augment = ["colour", "shift", "cutout"]
    model = Gan(PICTURES, Dcgan(4, encoder_norm="none"), losses.Hinge(), getattr(losses, name)(), augment)
    with torch.autocast("cpu", torch.bfloat16):
        terms = model.discriminator_loss(step_of(x=torch.rand(4, 3, 8, 8)))
    sum(terms.values()).backward()
    assert all(term.dtype == torch.float32 for term in terms.values())
    assert all(weight.grad.isfinite().all() for weight in model.discriminator.parameters())
    assert all(weight.grad is None for weight in model.generator.parameters())


@pytest.mark.parametrize(
    "objective", ["NonSaturating", "Minimax", "LeastSquares", "Hinge", "Wasserstein", "Relativistic"]
)
def test_every_objective_learns_a_gaussian_in_the_datas_own_units(objective):
    data = ring(modes=1, radius=500, sigma=20, count=2000)
    model = Gan(data.spec, SMALL, getattr(losses, objective)(), losses.R1R2(1.0), code_size=4)
    model.init_from_data(data)
    assert model.sample(1000, seed=0).std(0).max() < 10
    samples = trained(model, data, 250).sample(1000, seed=0)
    assert samples.mean(0).tolist() == pytest.approx([500, 0], abs=10)
    assert samples.std(0).tolist() == pytest.approx([20, 20], rel=0.3)


def test_a_mixture_prior_picks_its_components_evenly():
    prior = Gan(ring(count=100).spec, SMALL, losses.Hinge(), code_size=8, components=4).generator.prior
    codes = prior(torch.cat([torch.randn(4000, 8), 9 * torch.eye(8), -9 * torch.eye(8)]))
    distances, nearest = torch.cdist(codes, prior.means.weight).min(1)
    assert nearest.bincount().tolist() == pytest.approx([1000] * 4, rel=0.1)
    assert distances.max() < 0.5


@pytest.mark.parametrize(
    ("conditioning", "least", "most"),
    [("blind", 0, 0.6), ("concatenation", 0.95, 1), ("projection", 0.95, 1), ("separate", 0.95, 1)],
)
def test_g_obeys_its_condition_only_if_d_sees_it(conditioning, least, most):
    data = ring(modes=4, sigma=0.1, count=2000)
    options = {"code_size": 4, "label_size": 4, "conditioning": conditioning}
    model = ConditionalGan(data.spec, SMALL, losses.NonSaturating(), losses.R1R2(0.1), **options)
    samples = trained(model, data, 200).sample(400, seed=0, condition=["0", "1", "2", "3"])
    matches = nearest_modes(samples, data.spec["x"])[0] == torch.arange(400) % 4
    assert least <= matches.float().mean() <= most


def test_a_wrong_condition_that_is_right_does_not_count():
    model = ConditionalGan(ring(count=100).spec, SMALL, losses.Wasserstein(), wrong_pair_weight=1)
    x, c = torch.randn(4, 2), torch.tensor([[0], [0], [0], [1]])
    gaps = model.discriminate(x, c.roll(1, 0)) - model.discriminate(x, c)
    torch.testing.assert_close(
        model.discriminator_loss(step_of(x=x, label=c))["wrong_pair"], gaps[[0, 3]].mean()
    )
    assert model.discriminator_loss(step_of(x=x, label=0 * c))["wrong_pair"] == 0


def test_wrong_pairs_leave_a_separate_realism_score_alone():
    model = ConditionalGan(ring(count=100).spec, SMALL, losses.Hinge(), conditioning="separate")
    model.discriminator_loss(step_of(x=torch.randn(4, 2), label=torch.arange(4)[:, None]))[
        "wrong_pair"
    ].backward()
    head = model.discriminator.network.head
    assert not head.realism.weight.grad.any() and head.match.joint[0].weight.grad.any()


def test_a_conditional_model_needs_its_condition():
    with pytest.raises(UserError, match="condition"):
        ConditionalGan(ring(count=100).spec, SMALL, losses.Hinge()).discriminate(torch.zeros(1, 2))


def test_regression_gives_the_mean_of_all_right_answers():
    data = ring(modes=2, sigma=0.3, count=2000)
    model = trained(Supervised(data.spec, SMALL, code_size=4, label_size=4), data, 300, lr=2e-3)
    samples = model.sample(500, seed=0, condition="0")
    assert samples.mean(0).tolist() == pytest.approx([1, 0], abs=0.1)
    assert samples.std(0).max() < 0.1
