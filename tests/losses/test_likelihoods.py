from itertools import product

import pytest
import torch
from torch.distributions import Normal
from torch.testing import assert_close

from genexp.data.spec import Field
from genexp.errors import UserError
from genexp.losses.likelihoods import Bernoulli, Categorical, Gaussian, observation_for, softplus

GREY = Field("picture", (1, 2, 2))
COLOUR = Field("picture", (3, 2, 2))
PALETTE = Field("picture", (3, 2, 2), palette=((0, 0, 0), (255, 0, 0), (254, 0, 0)))
POINTS = Field("points", (2,))


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


def test_softplus_and_its_slope_are_torchs():
    x = torch.tensor([-200.0, -9.0, -0.3, 0.0, 2.0, 200.0], requires_grad=True)
    ours, theirs = softplus(x), torch.nn.functional.softplus(x)
    assert_close(ours, theirs)
    assert_close(torch.autograd.grad(ours.sum(), x), torch.autograd.grad(theirs.sum(), x))


def test_auto_suits_the_data():
    chosen = [type(observation_for(field, "auto")) for field in (GREY, COLOUR, PALETTE, POINTS)]
    assert chosen == [Bernoulli, Gaussian, Categorical, Gaussian]


@pytest.mark.parametrize(
    ("field", "name", "cure"), [(POINTS, "bernoulli", "=gaussian"), (COLOUR, "categorical", "data.colours")]
)
def test_a_model_that_cannot_suit_the_data_is_refused(field, name, cure):
    with pytest.raises(UserError, match=cure):
        observation_for(field, name)


def test_binarisation_is_white_as_often_as_the_grey_level_says():
    x = torch.tensor([-1.0, -0.5, 0.6, 1.0]).view(1, 1, 2, 2)
    drawn = Bernoulli(GREY).observe(x.expand(20_000, -1, -1, -1))
    assert drawn.unique().tolist() == [0, 1]
    assert drawn.mean(0).flatten().tolist() == [
        0,
        pytest.approx(0.25, abs=0.01),
        pytest.approx(0.8, abs=0.01),
        1,
    ]


def test_bernoulli_is_binary_cross_entropy_even_for_extreme_logits():
    logits, x = 100 * torch.randn(5, 1, 2, 2), torch.randint(2, (5, 1, 2, 2)).float()
    reference = torch.distributions.Bernoulli(logits=logits).log_prob(x).sum((1, 2, 3))
    assert_close(Bernoulli(GREY).nll(logits, x), -reference)


def test_categorical_probabilities_of_all_pictures_sum_to_one_and_peak_at_the_typical_one():
    model = Categorical(PALETTE)
    pictures = model.colours[torch.tensor(list(product(range(3), repeat=4)))].view(-1, 2, 2, 3).movedim(3, 1)
    output = torch.randn(1, *model.shape)
    p = (-model.nll(output, pictures)).exp()
    assert p.sum().item() == pytest.approx(1)
    assert_close(model.typical(output)[0], pictures[p.argmax()])


def test_gaussian_bounds_the_probability_of_an_eight_bit_value_closely_from_below():
    model = Gaussian(Field("picture", (1, 1, 1)))
    output, x = torch.tensor([0.1, -8.0]).view(1, 2, 1, 1), torch.tensor(140 / 127.5 - 1)
    mean, log_var = model.mean_and_log_var(output)
    normal = Normal(mean, (log_var / 2).exp())
    exact = (normal.cdf(x + 1 / 255) - normal.cdf(x - 1 / 255)).log().item()
    bound = -model.nll(output, model.observe(x.expand(200_000, 1, 1, 1))).mean().item()
    assert exact - 0.01 < bound < exact + 1e-4


def test_gaussian_never_gives_a_picture_a_probability_above_one():
    output = torch.cat([torch.zeros(1, 3, 2, 2), torch.full((1, 3, 2, 2), -1e4)], 1)
    assert 0 < Gaussian(COLOUR).nll(output, torch.zeros(1, 3, 2, 2)) < 12


def test_points_are_drawn_with_the_decoders_sigma():
    output = torch.tensor([1.0, -2.0, 0.0, 2.0]).expand(50_000, -1)
    deviation, mean = torch.std_mean(Gaussian(POINTS).sample(output), 0)
    assert_close(torch.cat([mean, deviation]), torch.tensor([1, -2, 1, torch.e]), atol=0.04, rtol=0)


@pytest.mark.parametrize("field", [GREY, COLOUR, PALETTE, POINTS])
def test_a_mixture_and_a_decoder_get_the_same_probabilities(field):
    model = observation_for(field, "auto")
    outputs, x = 3 * torch.randn(4, *model.shape), model.observe(torch.rand(5, *field.shape) * 2 - 1)
    assert_close(model.pairwise_nll(outputs, x), model.nll(outputs[:, None], x).T, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("field", [GREY, COLOUR, PALETTE, POINTS])
def test_fit_finds_where_the_gradient_vanishes(field):
    model = observation_for(field, "auto")
    x = torch.rand(10_000, *field.shape) * 1.5 - 1
    output = model.fit(x).requires_grad_()
    model.nll(output[None], model.observe(x)).mean().backward()
    assert output.grad.abs().max() < 0.02
