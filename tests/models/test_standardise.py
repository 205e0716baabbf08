"""A change of the points' units changes the units of the results, and nothing else."""

import numpy as np
import pytest
import torch
from torch.distributions import MultivariateNormal, Normal
from torch.testing import assert_close

from genexp.data import Dataset, DataSpec, Field, Table
from genexp.losses import NonSaturating
from genexp.models import Autoencoder, ConditionalGan, Energy, Gan, GaussianMixture, Step, Supervised, Vae
from genexp.networks import Mlp

NETWORK = Mlp([8], [8])
MODELS = {
    "autoencoder": lambda spec: Autoencoder(spec, NETWORK, code_size=2),
    "cgan": lambda spec: ConditionalGan(spec, NETWORK, NonSaturating()),
    "energy": lambda spec: Energy(spec, Mlp(encoder_widths=[8]), steps=2, sampling_steps=3, step_size=0.01),
    "gan": lambda spec: Gan(spec, NETWORK, NonSaturating()),
    "gmm": lambda spec: GaussianMixture(spec, components=2),
    "supervised": lambda spec: Supervised(spec, NETWORK),
    "vae": lambda spec: Vae(spec, NETWORK, code_size=2),
}
# Whole numbers and powers of two, so that float32 holds the points exactly in either units.
POINTS = torch.randint(-300, 300, (128, 4), generator=torch.Generator().manual_seed(0)).float()
POINTS[:, 3] = 7
SCALE, OFFSET = torch.tensor([2.0**-90, 2.0**80, 1.0, 2.0**-40]), torch.tensor([0, 0, 2.0**17, 0])
LABELS = torch.arange(len(POINTS))[:, None] % 2


def started(build, x):
    label = Field("labels", (1,), vocabularies={"side": ("left", "right")})
    spec = DataSpec("points", {"x": Field("points", (x.shape[1],)), "label": label})
    table = Table({"x": x.numpy(), "label": LABELS.numpy()}, {"train": np.arange(len(x))})
    torch.manual_seed(0)
    model = build(spec)
    model.init_from_data(Dataset(spec, [table], ""))
    return model


def trained(name, x):
    model = started(MODELS[name], x)
    for update in 3 * model.updates():
        model.zero_grad()
        sum(update.loss(Step({"x": x, "label": LABELS}, torch.zeros(()))).values()).backward()
        torch.optim.SGD([p for module in update.modules for p in module.parameters()], lr=1e-3).step()
    return model.eval().requires_grad_(False)


@pytest.mark.parametrize("name", MODELS)
def test_a_change_of_units_changes_nothing_else(name):
    converted = POINTS * SCALE + OFFSET
    plain, other = trained(name, POINTS), trained(name, converted)
    samples = plain.sample(32, seed=0)
    assert_close((other.sample(32, seed=0) - OFFSET) / SCALE, samples, atol=0.1, rtol=0)
    assert (samples[:, 3] == 7).all()
    assert (samples[:, :3].std(0) > 1).all()
    if hasattr(plain, "encode"):
        assert_close(other.encode(converted), plain.encode(POINTS), atol=1e-3, rtol=0)
    if hasattr(plain, "discriminate"):
        assert_close(
            other.discriminate(converted, LABELS), plain.discriminate(POINTS, LABELS), atol=1e-3, rtol=0
        )
    if hasattr(plain, "log_likelihood"):
        torch.manual_seed(0)
        expected = plain.log_likelihood(POINTS) - SCALE[:3].log().sum()
        torch.manual_seed(0)
        assert_close(other.log_likelihood(converted), expected, atol=0.02, rtol=0)


def test_one_component_has_the_density_of_the_datas_own_gaussian():
    x = POINTS[:, :2] * torch.tensor([1e-6, 1e3]) + torch.tensor([1e-3, 5e6])
    model = started(lambda spec: GaussianMixture(spec, components=1), x)
    exact = Normal(x.double().mean(0), x.double().std(0, correction=0)).log_prob(x.double()).sum(1)
    assert_close(model.log_likelihood(x).double(), exact, atol=1e-3, rtol=0)


def test_a_constant_column_counts_as_a_standard_normal_around_its_value():
    model = started(lambda spec: GaussianMixture(spec, components=1), POINTS[:, 2:])
    without = started(lambda spec: GaussianMixture(spec, components=1), POINTS[:, 2:3])
    x = torch.tensor([[20.0, 7.0], [20.0, 10.0]])
    difference = model.log_likelihood(x) - without.log_likelihood(x[:, :1])
    assert_close(difference, Normal(7.0, 1.0).log_prob(x[:, 1]), atol=1e-4, rtol=0)


@torch.no_grad()
def test_a_linear_vae_has_the_density_of_probabilistic_pca_in_the_datas_units():
    x = POINTS[:, :2] * torch.tensor([0.01, 50.0]) + torch.tensor([40.0, 5e4])
    model = started(lambda spec: Vae(spec, Mlp([], []), code_size=1), x)
    for parameter in model.parameters():
        parameter.zero_()
    w = model.decoder[0].weight[:2] = torch.tensor([[0.5], [-0.3]])
    deviation = x.std(0, correction=0).diag()
    exact = MultivariateNormal(x.mean(0), deviation @ (w @ w.T + torch.eye(2)) @ deviation).log_prob(x[:4])
    assert_close(model.log_likelihood(x[:4], samples=50_000), exact, atol=0.02, rtol=0)
    elbo = model.measure({"x": x[:1].expand(20_000, -1)})["elbo"].mean()
    assert_close(elbo, model.bounds(x[:1], 20_000)[0][0], atol=0.03, rtol=0)
    assert exact[0] - 1 < elbo < exact[0]
