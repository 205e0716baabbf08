import numpy as np
import pytest
import torch
from sklearn import mixture

from genexp.data import digits, grid, ring
from genexp.errors import UserError
from genexp.models import GaussianMixture, Step


def points(data, split):
    table = data.table_of("x")
    return torch.tensor(table.arrays["x"][table.splits[split]])


def started(data, components, observation="gaussian"):
    torch.manual_seed(0)
    model = GaussianMixture(data.spec, components, observation)
    model.init_from_data(data)
    return model


@torch.no_grad()
def test_the_likelihood_is_scikit_learns_for_the_same_parameters():
    data = grid(count=2000)
    model, x = started(data, 25), points(data, "test")
    model.weight_logits.normal_()
    mean, log_var = model.observation.mean_and_log_var(model.components)
    mean, log_var = model.standardise.restore(mean), log_var + 2 * model.standardise.scale.log()
    reference = mixture.GaussianMixture(25, covariance_type="diag")
    reference.weights_ = model.weight_logits.softmax(0).double().numpy()
    reference.means_, reference.precisions_cholesky_ = (
        mean.double().numpy(),
        (-log_var.double() / 2).exp().numpy(),
    )
    with torch.autocast("cpu"):
        np.testing.assert_allclose(
            model.log_likelihood(x), reference.score_samples(x.double().numpy()), atol=1e-4
        )


def test_gradient_steps_reach_the_likelihood_that_em_does():
    data = ring(modes=3, sigma=0.5, count=2000)  # overlapping, so that k-means is not yet the answer
    model, x = started(data, 3), points(data, "train")
    before = model.log_likelihood(x).mean().item()
    optimiser = torch.optim.Adam(model.parameters(), lr=0.02)
    for _ in range(300):
        optimiser.zero_grad()
        sum(model.loss(Step({"x": x}, torch.zeros(()))).values()).backward()
        optimiser.step()
    em = mixture.GaussianMixture(3, covariance_type="diag", tol=1e-7, max_iter=1000, random_state=0)
    best = em.fit(x.double().numpy()).score(x.double().numpy())
    assert before < best - 0.002
    assert model.log_likelihood(x).mean().item() == pytest.approx(best, abs=2e-4)


def test_samples_follow_the_weights():
    model = started(ring(modes=2, count=500), 2)
    model.weight_logits.data = torch.tensor([0.2, 0.8]).log()
    near_first = (model.sample(4000, seed=0) - model.standardise.restore(model.components[0, :2])).norm(
        dim=1
    ) < 0.1
    assert near_first.float().mean().item() == pytest.approx(0.2, abs=0.02)


def test_more_bernoulli_components_explain_held_out_digits_better():
    data = digits(size=12)
    x = points(data, "val") / 127.5 - 1
    one, many = (started(data, k, "bernoulli").log_likelihood(x).mean() for k in (1, 20))
    assert one + 3 < many < 0


def test_more_components_than_items_are_refused():
    with pytest.raises(UserError, match=r"model\.components"):
        started(ring(count=200), 500)
