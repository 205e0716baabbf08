import pytest
import torch
from torch import nn
from torch.testing import assert_close

from genexp.data import digits, ring
from genexp.evaluation import report, traversals
from genexp.evaluation.context import EvalContext
from genexp.evaluation.figures import latent
from genexp.evaluation.settings import EvaluationSettings
from genexp.models import Autoencoder, GaussianMixture, Vae
from genexp.networks import Mlp


@pytest.fixture(autouse=True)
def _as_in_evaluation():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def context(model, data, thorough=False, score="elbo", **settings):
    return EvalContext(
        model.eval(), data, "val", EvaluationSettings(score=score, samples=50, **settings), thorough
    )


def copier(data):
    """A VAE whose code dimensions 3 and 1 copy the point, and whose others are unused."""
    model = Vae(data.spec, Mlp([], []), code_size=4)
    for parameter in model.parameters():
        nn.init.zeros_(parameter)
    model.encoder[1].weight[[3, 1], [0, 1]] = torch.tensor([0.5, 1.0])
    model.decoder[0].weight[[0, 1], [3, 1]] = torch.tensor([2.0, 1.0])
    return model


def test_unused_dimensions_are_neither_active_nor_swept():
    data = ring(count=2000)
    found = report.scores(context(copier(data), data))
    assert (found["squared_error"], found["active_units"]) == (0, 2)
    assert traversals.strongest_dims(copier(data), torch.randn(2, 4))[:2] == [3, 1]


@pytest.mark.parametrize(
    ("options", "samples"),
    [({"thorough": True}, 128), ({"score": "gap"}, 128), ({"importance_samples": 7}, 7)],
)
def test_the_likelihood_is_estimated_when_wanted_and_says_from_how_many_samples(options, samples):
    data = ring(count=2000)
    asked = context(copier(data), data, **options)
    assert report.scores(asked)["gap"] > 0
    assert asked.counts["importance_samples"] == samples


@pytest.mark.parametrize("code_size", [1, 2, 10])
@pytest.mark.parametrize("kind", [Autoencoder, Vae])
def test_figures_for_any_code_size(kind, code_size):
    data = digits(size=8)
    figures = latent.figures(context(kind(data.spec, Mlp([8], [8]), code_size), data))
    assert figures.keys() == {"codes", "reconstructions", "interpolation", "sweep"}
    assert figures["sweep"].size == (122, 122 if code_size > 1 else 12)


def test_a_model_without_a_code_gets_nothing():
    data = ring(count=2000)
    asked = context(GaussianMixture(data.spec), data)
    assert latent.figures(asked) == {} and list(report.scores(asked)) == ["log_likelihood"]


def test_an_interpolation_joins_its_ends_without_shrinking():
    starts, ends = 10 * nn.functional.normalize(torch.randn(2, 3, 100), dim=2)
    path = traversals.between(starts, ends, 5)
    assert_close((path[:, 0], path[:, -1]), (starts, ends))
    assert_close(path.norm(dim=2), torch.full((3, 5), 10.0))


def test_a_sweep_moves_two_dimensions_and_fixes_the_rest():
    codes = traversals.plane(torch.tensor([7.0, 8.0, 9.0]), [2, 0], 2)
    assert codes.tolist() == [[[2, 8, -2], [2, 8, 2]], [[-2, 8, -2], [-2, 8, 2]]]
