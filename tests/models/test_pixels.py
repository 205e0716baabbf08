import itertools
import math
from functools import partial

import pytest
import torch
from scipy.stats import norm

from genexp.data.batches import to_model_range
from genexp.data.spec import DataSpec, Field
from genexp.errors import UserError
from genexp.models import PixelModel, Step
from genexp.models.autoregressive import pointer
from genexp.models.autoregressive.pixel_outputs import Levels, Palette, Regression
from genexp.networks import CausalTransformer, DiagonalBiLstm, GatedPixelCnn, PlainLstm, RowLstm

NETWORKS = {
    "plain_lstm": partial(PlainLstm, hidden=16),
    "row_lstm": partial(RowLstm, hidden=8, layers=2, reach=2),
    "diagonal_bilstm": partial(DiagonalBiLstm, hidden=8, layers=2, reach=2),
    "gated_pixel_cnn": partial(GatedPixelCnn, width=8, layers=2, reach=2),
    "transformer": partial(CausalTransformer, width=16, layers=2, reach=1),
}
PALETTE = ((255, 0, 0), (0, 128, 0), (20, 20, 255))
every_network = pytest.mark.parametrize("network", NETWORKS)
every_device = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])


def build(shape, network="row_lstm", palette=(), sharpness=1, **options):
    torch.manual_seed(0)
    fields = {
        "x": Field("picture", shape, palette),
        "label": Field("labels", (1,), vocabularies={"a": ("x", "y")}),
    }
    model = PixelModel(DataSpec("pictures", fields), NETWORKS[network], head_width=16, **options).eval()
    for weights in model.parameters():
        weights.data *= sharpness  # so that the context matters
    return model


def all_pictures(colours, height, width):
    pictures = torch.tensor(list(itertools.product(colours, repeat=height * width)), dtype=torch.uint8)
    return to_model_range(pictures.mT.unflatten(2, (height, width)))


@every_network
@pytest.mark.parametrize(
    "shape, output, colours",
    [
        ((1, 3, 3), "binary", [(0,), (255,)]),
        ((3, 2, 3), "palette", PALETTE),
        ((3, 2, 3), "pointer", PALETTE),
        ((3, 2, 1), "binary", list(itertools.product((0, 255), repeat=3))),
        ((1, 1, 1), "levels", [(level,) for level in range(256)]),
        ((1, 1, 1), "regression", [(level,) for level in range(256)]),
    ],
)
@torch.no_grad()
def test_the_probabilities_of_all_pictures_sum_to_one(network, shape, output, colours):
    model = build(shape, network, PALETTE if colours is PALETTE else (), sharpness=2, output=output)
    total = model.log_likelihood(all_pictures(colours, *shape[1:])).exp().sum()
    assert total.item() == pytest.approx(1, abs=1e-4)


@torch.no_grad()
def test_a_conditional_model_sums_to_one_with_a_label_and_without():
    model, pictures = build((1, 2, 2), output="binary", conditional=True), all_pictures([(0,), (255,)], 2, 2)
    given = [model.log_likelihood(pictures, torch.full((16, 1), label)).exp() for label in (0, 1)]
    assert [p.sum().item() for p in given] == pytest.approx([1, 1], abs=1e-5)
    assert not torch.allclose(*given)
    torch.testing.assert_close(model.log_likelihood(pictures).exp(), (given[0] + given[1]) / 2)


@torch.no_grad()
def test_each_channel_sees_only_the_channels_before_it():
    output, features = build((3, 2, 2)).output, torch.randn(1, 16)
    pixel = torch.tensor([[10, 20, 30]])
    for channel, changed in itertools.product(range(3), repeat=2):
        other = pixel + 100 * (torch.arange(3) == changed)
        same = torch.equal(output.logits(features, pixel, channel), output.logits(features, other, channel))
        assert same == (changed >= channel)


@every_device
@every_network
@pytest.mark.parametrize("output", ["levels", "palette", "regression"])
@torch.no_grad()
def test_cached_sampling_follows_the_full_pass(device, network, output):
    model = (
        build((3, 4, 5), network, PALETTE, sharpness=2, output=output, conditional=True).to(device).double()
    )
    labels = torch.tensor([[0], [1], [1]], device=device)
    given = torch.rand(3, 3, 4, 5, device=device) * 2 - 1
    symbols = model.symbols(model.complete(given, 0.25, labels, temperature=0))
    likeliest = model.output.draw(model.features(symbols, labels).flatten(0, 1), 0).view_as(symbols)
    assert torch.equal(symbols[:, 5:], likeliest[:, 5:])


@pytest.fixture
def short_pointer(monkeypatch):
    """A tiny picture then has several bands, and pixels too far back to copy."""
    monkeypatch.setattr(pointer, "BAND", 4)
    monkeypatch.setattr(pointer, "SPAN", 9)


@torch.no_grad()
def test_the_pointer_is_its_formula_in_one_pass_and_pixel_by_pixel(short_pointer):
    output = build((3, 3, 7), palette=PALETTE, output="pointer").output.double()
    output.offset_bias.normal_()
    features, symbols = torch.randn(21, 16, dtype=torch.float64), torch.randint(3, (21, 1))
    keys, bias = output.keys(features, symbols), 4 * output.offset_bias.view(6, 11)
    nll, cursor = output.nll(features[None], symbols[None])[0], output.cursor(1)
    for t, (feature, symbol) in enumerate(zip(features, symbols, strict=True)):
        weights = output.head(feature).exp()
        for s in range(max(0, t - 9), t):
            offset = t // 7 - s // 7, 5 + max(-5, min(5, t % 7 - s % 7))
            weights[symbols[s]] += (output.query(feature) @ keys[s] + bias[offset]).exp()
        torch.testing.assert_close(cursor.chances(feature[None])[0], weights / weights.sum())
        torch.testing.assert_close(nll[t], -(weights[symbol[0]] / weights.sum()).log())
        cursor.move_past(feature[None], symbol[None])


@every_device
@torch.no_grad()
def test_the_pointer_draws_endings_as_often_as_their_probability(device):
    model = build((3, 2, 2), "transformer", PALETTE, output="pointer", conditional=True).to(device)
    model.output.offset_bias.add_(0.5)
    pictures = all_pictures(PALETTE, 2, 2)[45:54].to(device)  # all that begin with colours 1 and 2
    labels = torch.ones(10_000, 1, dtype=torch.long, device=device)
    expected = model.log_likelihood(pictures, labels[:9]).softmax(0)
    drawn = model.symbols(model.complete(pictures[:1].repeat(10_000, 1, 1, 1), 0.5, labels))[..., 0]
    found = (3 * drawn[:, 2] + drawn[:, 3]).bincount(minlength=9) / 10_000
    torch.testing.assert_close(found, expected, atol=0.015, rtol=0)


def test_the_pointer_learns_to_repeat_a_colour_that_training_never_showed():
    colours = tuple(itertools.product((0, 255), repeat=3))
    model = build((3, 3, 3), "transformer", colours, output="pointer")
    flags = model.output.colours[:, :, None, None].expand(8, 3, 3, 3)
    optimiser = torch.optim.Adam(model.parameters(), 0.01)
    for _ in range(40):
        optimiser.zero_grad()
        model.loss(Step({"x": flags[:7]}, torch.zeros(())))["nats"].backward()
        optimiser.step()
    assert model.nll(model.symbols(flags[7:]))[0, 1:].mean() < 0.1


@every_device
@pytest.mark.parametrize("temperature", [1.0, 0.5])
@torch.no_grad()
def test_pictures_are_drawn_as_often_as_their_probability(device, temperature):
    model = build((1, 2, 2), sharpness=1.5, output="binary").to(device)
    nats = model.nll(model.symbols(all_pictures([(0,), (255,)], 2, 2).to(device)))
    expected = torch.sigmoid(torch.logit((-nats).exp()) / temperature).prod(1)
    drawn = model.symbols(model.generate(20_000, None, temperature))[..., 0]
    numbers = (drawn * torch.tensor([8, 4, 2, 1], device=device)).sum(1)
    torch.testing.assert_close(numbers.bincount(minlength=16) / 20_000, expected, atol=0.015, rtol=0)


@every_device
def test_a_seed_fixes_the_samples(device):
    model = build((1, 4, 4)).to(device)
    assert torch.equal(model.sample(2, seed=1), model.sample(5, seed=1)[:2])
    assert not torch.equal(model.sample(2, seed=1), model.sample(2, seed=2))


@pytest.mark.parametrize("keep, rows", [(0, 0), (0.3, 3), (0.35, 4), (1, 10)])
def test_completion_leaves_the_top_untouched_and_ignores_the_rest(keep, rows):
    model, x = build((3, 10, 2), palette=PALETTE, conditional=True), torch.rand(4, 3, 10, 2)
    endings = []
    for picture in (x, torch.cat([x[:, :, :rows], -x[:, :, rows:]], 2)):
        torch.manual_seed(0)
        endings.append(model.complete(picture, keep))
    assert torch.equal(*endings)
    assert torch.equal(endings[0] == x, (torch.arange(10) < rows)[:, None].expand_as(x))


@torch.no_grad()
def test_regression_is_a_rounded_gaussian_far_into_its_tails():
    output, features = build((1, 2, 2), output="regression").output, torch.randn(1, 16)
    output.log_sigma.fill_(math.log(0.05))
    gaussian = norm(output.mean(features).item(), 0.05)
    edges = [level / 127.5 - 1 for level in (0.5, 249.5, 250.5)]
    expected = [-gaussian.logcdf(edges[0]), -math.log(gaussian.sf(edges[1]) - gaussian.sf(edges[2]))]
    found = output.nll(features.expand(2, -1), torch.tensor([[0], [250]]))
    assert found.tolist() == pytest.approx(expected, rel=1e-4)


def test_binarisation_is_dynamic_in_training_and_fixed_for_a_users_picture():
    model, x = build((1, 8, 8), output="binary"), torch.full((100, 1, 8, 8), 0.5)
    assert model.observe({"x": x}).float().mean().item() == pytest.approx(0.75, abs=0.02)
    assert model.symbols(x).all()


def test_the_default_output_suits_the_data():
    assert type(build((3, 2, 2), palette=PALETTE).output) is Palette
    assert type(build((1, 2, 2)).output) is type(build((3, 2, 2)).output) is Levels
    assert type(build((3, 2, 2), palette=PALETTE, output="regression").output) is Regression


@every_network
def test_it_learns_to_finish_a_picture_from_its_top(network):
    model = build((3, 4, 3), network, PALETTE)
    flags = to_model_range(torch.tensor(PALETTE, dtype=torch.uint8))[:, :, None, None].expand(3, 3, 4, 3)
    optimiser = torch.optim.Adam(model.parameters(), 0.02)
    for _ in range(80):
        optimiser.zero_grad()
        model.loss(Step({"x": flags}, torch.zeros(())))["nats"].backward()
        optimiser.step()
    assert model.log_likelihood(flags).mean().item() == pytest.approx(-math.log(3), abs=0.1)
    assert torch.equal(model.complete(flags, 0.25, temperature=0.5), flags)


@pytest.mark.parametrize(
    "mistake, cure",
    [
        (lambda: build((3, 2, 2), output="palette"), "data.colours"),
        (lambda: build((3, 2, 2), output="pointer"), "data.colours"),
        (lambda: build((1, 2, 2)).sample(1, temperature=-1), "from 0 up"),
        (lambda: build((1, 2, 2)).sample(1, temperature=math.nan), "from 0 up"),
        (lambda: build((1, 2, 2)).complete(torch.zeros(1, 1, 2, 2), 50), "from 0 to 1"),
        (lambda: build((1, 2, 2)).complete(torch.zeros(1, 3, 2, 2), 0.5), "shape"),
        (
            lambda: PixelModel(
                DataSpec("pictures", {"x": Field("picture", (1, 2, 2))}), RowLstm, conditional=True
            ),
            "labelled data",
        ),
    ],
)
def test_mistakes_are_explained(mistake, cure):
    with pytest.raises(UserError, match=cure):
        mistake()
