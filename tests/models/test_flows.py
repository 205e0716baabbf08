"""Paths, predictions and solvers against the closed forms for a Gaussian, N(MEAN, STD^2)."""

import math

import numpy as np
import pytest
import scipy.fft
import torch
from torch.distributions import Normal

from genexp import UserError
from genexp.data import DataSpec, Field
from genexp.evaluation.distances import jensen_shannon
from genexp.models import FlowMatching, MeanFlow, Step
from genexp.models.diffusion.inpainting import inpaint
from genexp.models.diffusion.paths import PATHS, cosine, ddpm, linear
from genexp.models.diffusion.preconditioning import Preconditioner
from genexp.models.diffusion.predictions import PREDICTIONS
from genexp.models.diffusion.sampling import Sampling
from genexp.models.diffusion.solvers import SOLVERS, Flow
from genexp.models.diffusion.spectrum import Spectrum
from genexp.networks import DenoisingMlp, DenoisingUNet

MEAN, STD = 0.7, 0.5
LABEL = Field("labels", (1,), vocabularies={"side": ("left", "right")})
POINTS = DataSpec("points", {"x": Field("points", (2,)), "label": LABEL})
PAIRS = [(path, prediction) for path in PATHS for prediction in PREDICTIONS]


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def marginal(mix):
    return Normal(mix.alpha * MEAN, ((mix.alpha * STD) ** 2 + mix.sigma**2) ** 0.5)


def posterior_means(mix, x):
    """E[data | x_t] and E[noise | x_t]."""
    scaled = (x - mix.alpha * MEAN) / ((mix.alpha * STD) ** 2 + mix.sigma**2)
    return MEAN + mix.alpha * STD**2 * scaled, mix.sigma * scaled


def gaussian_flow(path):
    return Flow(path, lambda x, t: posterior_means(path(t), x))


def solved(method, flow, x, times):
    return list(SOLVERS[method](flow, x, list(times)))[-1]


def ideal(path, prediction):
    """A model whose network is the exact minimiser of its loss."""
    model = FlowMatching(POINTS, DenoisingMlp((2,)), path, prediction)

    def forward(x, times, *_):
        mix = model.path(times)
        return model.prediction.target(mix, *posterior_means(mix, x))

    model.predictor.forward = forward
    return model


def scrambled(model):
    for parameter in model.parameters():
        torch.nn.init.normal_(parameter, std=0.2)
    return model.eval()


@pytest.mark.parametrize("path", PATHS.values())
def test_a_path_knows_its_derivatives(path):
    t = torch.linspace(0.01, 0.99, 9, dtype=torch.float64, requires_grad=True)
    mix = path(t)
    for value, rate in ((mix.alpha, mix.d_alpha), (mix.sigma, mix.d_sigma)):
        torch.testing.assert_close(torch.autograd.grad(value.sum(), t, retain_graph=True)[0], rate + 0 * t)
    assert path(1.0)[:2] == (1, 0)


def test_the_ddpm_path_is_the_papers_schedule():
    kept = np.cumprod(1 - np.linspace(1e-4, 0.02, 1000))
    assert [ddpm(1 - step / 1000).alpha ** 2 for step in range(1, 1001)] == pytest.approx(kept, abs=2e-3)


@pytest.mark.parametrize(("path", "prediction"), PAIRS)
def test_each_prediction_gives_the_gaussians_velocity_and_score(path, prediction):
    flow, t = ideal(path, prediction).flow(None, Sampling()), torch.tensor(0.6, requires_grad=True)
    z, now = torch.randn(5, 2), marginal(PATHS[path](t))
    x = (now.mean + now.stddev * z).detach().requires_grad_()
    d_mean, d_std = (torch.autograd.grad(each, t, retain_graph=True)[0] for each in (now.mean, now.stddev))
    (score,) = torch.autograd.grad(now.log_prob(x).sum(), x)
    torch.testing.assert_close(flow.velocity(x, 0.6), d_mean + d_std * z)
    torch.testing.assert_close(-flow.estimate(x, 0.6)[1] / PATHS[path](0.6).sigma, score)


@pytest.mark.parametrize(("path", "prediction"), PAIRS)
def test_an_ideal_model_decodes_inverts_and_knows_its_density(path, prediction):
    model, z = ideal(path, prediction), torch.randn(20, 2)
    model.sampler = {"method": "heun", "steps": 64}
    x = MEAN + STD * z
    torch.testing.assert_close(model.decode(z), x, atol=0.02, rtol=0)
    torch.testing.assert_close(model.invert(x), z, atol=0.04, rtol=0)
    model.standardise.scale.fill_(3)
    expected = Normal(3 * MEAN, 3 * STD).log_prob(3 * x).sum(1)
    torch.testing.assert_close(model.log_likelihood(3 * x), expected, atol=0.1, rtol=0)


@pytest.mark.parametrize(("method", "order"), {"euler": 1, "ddim": 1, "heun": 2, "dpm": 2, "rk4": 4}.items())
def test_each_solver_has_its_order(method, order):
    z, start, end = torch.randn(9, dtype=torch.float64), cosine(0.2), cosine(0.7)
    x, exact = (mix.alpha * MEAN + math.hypot(mix.alpha * STD, mix.sigma) * z for mix in (start, end))
    coarse, fine = (
        (solved(method, gaussian_flow(cosine), x, np.linspace(0.2, 0.7, steps + 1)) - exact).norm()
        for steps in (64, 128)
    )
    assert math.log2(coarse / fine) == pytest.approx(order, abs=0.15)


def test_ddim_is_euler_on_the_linear_path():
    model = scrambled(FlowMatching(POINTS, DenoisingMlp((8,))))
    torch.testing.assert_close(*(model.sample(9, seed=1, method=each, steps=5) for each in ("ddim", "euler")))


def test_an_ancestral_step_draws_from_ddpms_posterior():
    x, data, now, before = torch.randn(7), torch.randn(7), ddpm(0.6), ddpm(0.7)
    kept, kept_before = now.alpha**2, before.alpha**2
    beta = 1 - kept / kept_before
    mean = (kept_before**0.5 * beta * data + (1 - beta) ** 0.5 * (1 - kept_before) * x) / (1 - kept)
    torch.manual_seed(1)
    expected = mean + (beta * (1 - kept_before) / (1 - kept)) ** 0.5 * torch.randn(7)
    torch.manual_seed(1)
    flow = Flow(ddpm, lambda x, t: (data, (x - now.alpha * data) / now.sigma))
    torch.testing.assert_close(solved("ancestral", flow, x, (0.6, 0.7)), expected)


@pytest.mark.parametrize("method", ["ancestral", "dpm_sde"])
def test_the_stochastic_solvers_reach_the_gaussian(method):
    x = solved(method, gaussian_flow(linear), torch.randn(10_000), np.linspace(0, 1, 201))
    assert (x.mean(), x.std()) == pytest.approx((MEAN, STD), abs=0.02)


def test_guidance_runs_from_unconditional_through_conditional_and_beyond():
    model = scrambled(FlowMatching(POINTS, DenoisingMlp((8,)), conditional=True))
    x, t, labels = torch.randn(4, 2), torch.full((4, 1), 0.3), torch.tensor([[0], [1], [1], [0]])
    dropped, shown = (model.predictor(x, t, labels, torch.full((4, 1), each)) for each in (0, 1))
    assert not torch.allclose(dropped, shown)
    for guidance, expected in {0: dropped, 1: shown, 3: 3 * shown - 2 * dropped}.items():
        torch.testing.assert_close(model.flow(labels, Sampling(guidance=guidance)).velocity(x, 0.3), expected)


def test_the_guide_follows_the_network_until_its_step_and_steers_away():
    model = FlowMatching(POINTS, DenoisingMlp((8,)), guide_steps=2)
    x, t, kept = torch.randn(4, 2), torch.full((4, 1), 0.3), []
    for number in range(4):
        scrambled(model.predictor)
        model.loss(Step({"x": x}, torch.tensor(float(number))))
        kept.append(model.guide.copy(x, t, None))
    assert [torch.equal(each, kept[-1]) for each in kept] == [False, True, True, True]
    guided = model.flow(None, Sampling(autoguidance=2)).velocity(x, 0.3)
    torch.testing.assert_close(guided, 2 * model.predictor(x, t, None) - kept[-1])


def test_the_exact_mean_velocity_is_mean_flows_own_target():
    def exact(x, times, *_):
        t, length = times[:, :1], times[:, 1:]
        now, then = marginal(linear(t)), marginal(linear(t + length))
        if not length.any():
            return linear(t).velocity(*posterior_means(linear(t), x))
        return (then.mean + then.stddev * (x - now.mean) / now.stddev - x) / length

    model, z, times = MeanFlow(POINTS, DenoisingMlp((2,))), torch.randn(6, 2), 0.1 + 0.4 * torch.rand(6, 2)
    model.predictor.forward = exact
    for target in (model.by_derivative, model.by_halves):
        torch.testing.assert_close(target(z, times, None, None), exact(z, times), atol=1e-4, rtol=0)
    model.sampler = {"method": "jump", "steps": 1}
    torch.testing.assert_close(model.decode(z), MEAN + STD * z)


@pytest.mark.parametrize("prediction", PREDICTIONS.values())
def test_preconditioning_alone_is_ideal_for_gaussian_patches(prediction):
    pictures = (torch.randn(500, 4) @ torch.randn(4, 4) + 1).view(-1, 1, 2, 2)
    preconditioner = Preconditioner((1, 2, 2), 2, cosine, prediction)
    preconditioner.fit(pictures)
    mix, x = cosine(0.4), torch.randn(3, 4)
    mean, covariance = pictures.flatten(1).mean(0), pictures.flatten(1).T.cov(correction=0)
    scaled = (x - mix.alpha * mean) @ (mix.alpha**2 * covariance + mix.sigma**2 * torch.eye(4)).inverse()
    expected = prediction.target(mix, mean + mix.alpha * scaled @ covariance, mix.sigma * scaled)
    found = preconditioner(torch.zeros_like, x.view(3, 1, 2, 2), torch.full((3,), 0.4))
    torch.testing.assert_close(found.flatten(1), expected, atol=1e-4, rtol=0)


def test_inpainting_follows_the_known_part():
    covariance = torch.tensor([[1, 0.9], [0.9, 1]])

    def estimate(x, t):
        scaled = x @ (t**2 * covariance + (1 - t) ** 2 * torch.eye(2)).inverse()
        return t * scaled @ covariance, (1 - t) * scaled

    known, times = torch.tensor([1.0, -9.0]).expand(2000, 2), np.linspace(0, 1, 33).tolist()
    x = inpaint(Flow(linear, estimate), known, torch.tensor([True, False]), times)
    torch.testing.assert_close(x[:, 0], known[:, 0])
    assert (x[:, 1].mean(), x[:, 1].std()) == pytest.approx((0.9, 0.19**0.5), abs=0.1)


def test_a_pictures_code_is_its_noises_cosine_transform():
    noise, spectrum = torch.randn(2, 3, 5, 7), Spectrum((3, 5, 7))
    expected = torch.from_numpy(scipy.fft.dctn(noise.numpy(), axes=(2, 3), norm="ortho"))
    code = spectrum.code(noise)
    torch.testing.assert_close(code[:, :3], expected[:, :, 0, 0])
    torch.testing.assert_close(code.sort().values, expected.flatten(1).sort().values)
    torch.testing.assert_close(spectrum.noise(code), noise)


@pytest.mark.parametrize("shape", [(1, 1, 1), (3, 5, 9), (4, 36, 20)])
def test_the_unet_takes_any_shape(shape):
    spec = DataSpec("pictures", {"x": Field("picture", shape)})
    model = scrambled(MeanFlow(spec, DenoisingUNet(4, (4, 6), (1, 1), 1, 0.1, 4), precondition=True))
    x = torch.rand(3, *shape)
    assert model.loss(Step({"x": x}, torch.tensor(0.0)))["squared_error"].isfinite()
    assert model.sample(2, steps=2).shape == (2, *shape)


@pytest.mark.parametrize(
    "options",
    [{"steps": 0}, {"method": "leapfrog"}, {"method": "jump"}, {"guidance": 2}, {"autoguidance": 2}],
)
def test_sampler_keywords_that_cannot_work_are_refused(options):
    with pytest.raises(UserError, match=next(iter(options))):
        FlowMatching(POINTS, DenoisingMlp((2,))).sample(1, **options)


def test_jensen_shannon_agrees_with_scipy():
    from scipy.spatial.distance import jensenshannon

    x, y = torch.randn(500, 2), 3 * torch.randn(700, 2)
    cells = [np.histogram2d(*each.T.numpy(), 64, [(-4, 4)] * 2)[0].flatten() for each in (x, y)]
    p, q = (np.append(counts, len(each) - counts.sum()) for counts, each in zip(cells, (x, y), strict=True))
    assert jensen_shannon(x, y, 4) == pytest.approx(jensenshannon(p, q) ** 2)
    assert jensen_shannon(x, x * math.nan, 4) == pytest.approx(math.log(2), abs=0.01)
