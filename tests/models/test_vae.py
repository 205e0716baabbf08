import json

import pytest
import torch
from torch.distributions import MultivariateNormal, Normal, kl_divergence
from torch.testing import assert_close

import genexp
from genexp.data import digits
from genexp.data.spec import DataSpec, Field
from genexp.models import Step, Vae
from genexp.networks import Dcgan, Mlp

POINTS = DataSpec("points", {"x": Field("points", (3,))})
X = torch.tensor([[0.5, -1.0, 0.3]])
W = torch.tensor([[1.0, 0.4], [-0.5, 0.8], [0.2, -0.3]])


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


def linear_vae(**options):
    """x | z ~ N(W z, I), with an encoder that is wrong but broad."""
    model = Vae(POINTS, Mlp([], []), code_size=2, **options)
    with torch.no_grad():
        for parameter in model.parameters():
            parameter.zero_()
        model.decoder[0].weight[:3] = W
        model.encoder[1].bias.copy_(torch.tensor([0.2, 0.1, -0.2, 0.1]))
    return model


def exact(model):
    """log P(x), and KL(q(z | x) || P(z | x))."""
    evidence = MultivariateNormal(torch.zeros(3), W @ W.T + torch.eye(3))
    covariance = (W.T @ W + torch.eye(2)).inverse()
    mean, log_var = model.posterior(X)
    q, true = (
        MultivariateNormal(mean, log_var.exp().diag_embed()),
        MultivariateNormal(X @ W @ covariance, covariance),
    )
    return evidence.log_prob(X).item(), kl_divergence(q, true).item()


def terms(model, n=100_000, number=0.0):
    return model.loss(Step({"x": X.expand(n, -1)}, torch.tensor(number)))


def loss(model, n=100_000):
    return sum(terms(model, n).values())


def test_the_loss_is_minus_the_elbo_which_is_log_p_less_the_gap():
    model = linear_vae()
    log_p, gap = exact(model)
    assert gap > 0.5
    assert -loss(model).item() == pytest.approx(log_p - gap, abs=0.02)
    assert model.measure({"x": X.expand(100_000, -1)})["elbo"].mean().item() == pytest.approx(
        log_p - gap, abs=0.02
    )


def test_importance_sampling_finds_log_p_and_the_gap_in_small_pieces():
    model, sizes = linear_vae(), []
    model.decoder.register_forward_hook(lambda _, inputs, output: sizes.append(len(output)))
    log_p, gap = exact(model)
    with torch.no_grad():
        bound, estimate = model.bounds(X, 100_001)
    assert (bound.item(), estimate.item()) == pytest.approx((log_p - gap, log_p), abs=0.02)
    assert sum(sizes) == 100_001
    assert max(sizes) < 5000


def test_the_importance_weighted_bound_tightens_towards_log_p():
    log_p, _ = exact(linear_vae())
    one, few, many = (-loss(linear_vae(samples=k), 100_000 // k).item() for k in (1, 4, 200))
    assert one + 0.2 < few < many - 0.03
    assert many == pytest.approx(log_p, abs=0.015)


@pytest.mark.parametrize("beta", [1.0, 0.3])
def test_the_doubly_reparameterised_gradient_has_the_plain_ones_mean(beta):
    model, x = linear_vae(samples=5, beta=beta), X.expand(50_000, -1)
    mean, log_var = model.posterior(x)
    q = Normal(mean, (log_var / 2).exp())
    z = q.rsample((5,))
    log_ratio = (Normal(0, 1).log_prob(z) - q.log_prob(z)).sum(2)
    plain = -(Normal(z @ W.T, 1).log_prob(x).sum(2) + beta * log_ratio).logsumexp(0).mean()
    bias = model.encoder[1].bias
    assert_close(
        torch.autograd.grad(loss(model, len(x)), bias), torch.autograd.grad(plain, bias), atol=0.01, rtol=0
    )


def test_training_the_encoder_alone_closes_the_gap_as_far_as_a_diagonal_q_can():
    model = linear_vae(fixed_decoder=True)
    (update,) = model.updates()
    optimiser = torch.optim.SGD([p for module in update.modules for p in module.parameters()], lr=0.1)
    for _ in range(100):
        optimiser.zero_grad()
        loss(model, 2000).backward()
        optimiser.step()
    precision = W.T @ W + torch.eye(2)
    least = (precision.diag().log().sum() - precision.logdet()).item() / 2
    assert exact(model)[1] == pytest.approx(least, abs=0.002)


@pytest.mark.parametrize(("beta", "number", "weight"), [(0, 99, 0), (4, 0, 0), (4, 5, 2), (4, 99, 4)])
def test_beta_and_its_warm_up_weight_the_kl_term(beta, number, weight):
    weighted = terms(linear_vae(beta=beta, kl_warmup_steps=10 if beta else 0), 1, float(number))["kl"]
    assert_close(weighted, weight * terms(linear_vae(), 1)["kl"])


@pytest.mark.parametrize("samples", [1, 3])
@pytest.mark.parametrize(
    "field",
    [
        Field("picture", (1, 9, 14)),
        Field("picture", (3, 20, 20)),
        Field("picture", (3, 5, 5), palette=((0, 0, 0), (255, 0, 9))),
    ],
)
def test_convolutions_fit_any_picture_under_autocast(field, samples):
    model = Vae(DataSpec("pictures", {"x": field}), Dcgan(4), samples=samples)
    with torch.autocast("cpu"):
        total = sum(model.loss(Step({"x": torch.zeros(2, *field.shape)}, torch.zeros(()))).values())
    total.backward()
    assert total.dtype == torch.float32
    assert all(parameter.grad.isfinite().all() for parameter in model.parameters())
    assert model.eval().sample(2).shape == (2, *field.shape)


def test_the_decoder_starts_near_the_average_picture():
    data = digits(size=12)
    model = Vae(data.spec, Mlp([8], [8]))
    model.init_from_data(data)
    average = torch.tensor(data.table_of("x").arrays["x"][:]).float().mean(0) / 127.5 - 1
    assert (model.decode(torch.zeros(1, 10)) - average).abs().mean() < 0.05


def metrics(run):
    return json.loads((run / "metrics.json").read_text())["metrics"]


def test_a_fixed_decoder_stays_as_it_was_while_the_gap_closes(train):
    small = ["model=vae", "network=mlp", "data.size=12", "model.network.decoder_norm=batch"]
    small += [
        "model.network.decoder_widths=[64]",
        "model.network.encoder_widths=[64]",
        "evaluation.samples=128",
    ]
    small += ["evaluation.importance_samples=64", "trainer.max_steps=150", "trainer.val_check_interval=150"]
    first = train(*small)
    second = train(*small, f"init_from={first}", "model.fixed_decoder=true")
    assert_close(
        genexp.load(second).decoder.state_dict(), genexp.load(first).decoder.state_dict(), rtol=0, atol=0
    )
    assert metrics(second)["gap"] < metrics(first)["gap"]
    assert metrics(first)["elbo"] < metrics(second)["elbo"] < metrics(second)["log_likelihood"]
