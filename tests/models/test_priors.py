import pytest
import torch
from torch.distributions import MultivariateNormal, kl_divergence
from torch.testing import assert_close

from genexp.data.spec import DataSpec, Field
from genexp.models import Autoencoder, Step, Vae
from genexp.models.latent.priors import FittedPrior
from genexp.networks import Mlp

POINTS = DataSpec("points", {"x": Field("points", (2,))})
MEAN, COVARIANCE = torch.tensor([1.0, -2.0]), torch.tensor([[2.0, 1.2], [1.2, 1.0]])
LATENTS = MultivariateNormal(MEAN, COVARIANCE)


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


def fitted(prior):
    prior.mean.copy_(MEAN)
    prior.covariance.copy_(COVARIANCE)
    prior.refit()
    return prior


def test_it_fits_the_aggregate_posterior():
    prior, variance = FittedPrior(2), torch.tensor([0.5, 0.1])
    with torch.autocast("cpu"):
        for _ in range(800):
            prior.track(LATENTS.sample((256,)), variance.log().expand(256, -1))
    prior.refit()
    assert_close(prior.mean, MEAN, atol=0.03, rtol=0)
    assert_close(prior.cholesky @ prior.cholesky.T, COVARIANCE + variance.diag(), atol=0.04, rtol=0)


def test_its_kl_is_torchs():
    mean, log_var = torch.randn(2, 5, 2)
    exact = kl_divergence(MultivariateNormal(mean, log_var.exp().diag_embed()), LATENTS)
    assert_close(fitted(FittedPrior(2)).kl(mean, log_var), exact, atol=0, rtol=0.01)


def test_latents_in_a_subspace_still_whiten_and_come_back():
    prior = FittedPrior(3)
    prior.covariance.copy_(torch.tensor([[1.0, 1, 0], [1, 1, 0], [0, 0, 0]]))
    prior.refit()
    z = torch.randn(4, 3)
    assert_close(prior.colour(prior.whiten(z)), z, atol=1e-4, rtol=0)


@torch.no_grad()
def test_a_vaes_bounds_and_samples_are_those_of_the_model_with_its_fitted_prior():
    model = Vae(POINTS, Mlp([], []), code_size=2, prior="fitted")
    for parameter in model.parameters():
        parameter.zero_()
    model.decoder[0].weight[:2] = torch.eye(2)  # x | z ~ N(z, I)
    model.encoder[1].bias[:2] = MEAN
    fitted(model.prior)
    x = torch.tensor([[1.5, -1.0]])
    log_p = MultivariateNormal(MEAN, COVARIANCE + torch.eye(2)).log_prob(x)
    spread = (COVARIANCE.inverse() + torch.eye(2)).inverse()
    posterior = MultivariateNormal(spread @ (COVARIANCE.inverse() @ MEAN + x[0]), spread)
    elbo = log_p - kl_divergence(MultivariateNormal(MEAN, torch.eye(2)), posterior)
    assert_close(model.bounds(x, 100_000), (elbo, log_p), atol=0.04, rtol=0)
    assert_close(model.measure({"x": x.expand(100_000, -1)})["elbo"].mean(), elbo[0], atol=0.04, rtol=0)
    assert_close(model.generate(50_000, None).T.cov(), COVARIANCE + torch.eye(2), atol=0.06, rtol=0)
    assert_close(model.decode(model.encode(x))[0], MEAN)


def test_a_fixed_decoder_keeps_its_prior():
    model = Vae(POINTS, Mlp([], []), code_size=2, prior="fitted", fixed_decoder=True)
    model.loss(Step({"x": LATENTS.sample((8,))}, torch.zeros(())))
    assert_close(model.prior.state_dict(), FittedPrior(2).state_dict())


@torch.no_grad()
def test_an_autoencoders_samples_have_the_correlations_of_its_codes():
    model = Autoencoder(POINTS, Mlp([], []), code_size=2, prior="fitted")
    for layer in (model.encoder[1], model.decoder[0]):
        layer.weight.copy_(torch.eye(2))
        layer.bias.zero_()
    (update,) = model.updates()
    for _ in range(900):
        update.loss(Step({"x": LATENTS.sample((256,))}, torch.zeros(())))
    update.after()
    assert_close(model.generate(50_000, None).T.cov(), COVARIANCE, atol=0.08, rtol=0)
    assert_close(model.encode(LATENTS.sample((50_000,))).T.cov(), torch.eye(2), atol=0.05, rtol=0)
