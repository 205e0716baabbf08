import math

import numpy as np
import pytest
import torch

from genexp.data.spec import DataSpec, Field
from genexp.errors import UserError
from genexp.models import Step, WaveNet
from genexp.models.autoregressive.wavenet import from_mu_law, mu_law
from genexp.networks.autoregressive.dilated import DilatedCursor, DilatedStack

SPEC = DataSpec(
    "sound",
    {
        "x": Field("sound", (1, 64), sample_rate=100),
        "label": Field("labels", (1,), vocabularies={"a": ("x", "y")}),
    },
)
every_device = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])


def build(**options):
    torch.manual_seed(0)
    return WaveNet(SPEC, **{"layers": 3, "kernel_size": 2, "width": 16, "skip_width": 16} | options).eval()


def test_mu_law_is_the_papers_formula_and_its_inverse_undoes_it():
    wave = np.linspace(-1, 1, 1000)
    squeezed = np.sign(wave) * np.log(1 + 255 * np.abs(wave)) / np.log(256)
    assert np.abs(mu_law(torch.tensor(wave)).numpy() - (squeezed + 1) * 127.5).max() <= 0.5
    assert torch.equal(mu_law(from_mu_law(torch.arange(256))), torch.arange(256))
    assert mu_law(torch.tensor([-7.0, 0.0, 7.0])).tolist() == [0, 128, 255]


@pytest.mark.parametrize("kernel_size, layers, stacks, heard", [(2, 3, 1, 8), (3, 2, 1, 9), (2, 2, 2, 7)])
def test_a_sample_hears_its_receptive_field_and_nothing_else(kernel_size, layers, stacks, heard):
    model = build(kernel_size=kernel_size, layers=layers, stacks=stacks).double()
    classes = torch.arange(20)[None]  # all differ, so a row of the embedding stands for a position
    logits = model.logits(classes)[0]
    assert model.stack.receptive_field == heard
    for t in range(20):
        (gradient,) = torch.autograd.grad(logits[t].square().sum(), model.embedding.weight, retain_graph=True)
        assert gradient[:20].any(1).nonzero().flatten().tolist() == list(range(max(0, t - heard), t))


@torch.no_grad()
def test_the_probabilities_of_all_clips_sum_to_one():
    clips = from_mu_law(torch.cartesian_prod(torch.arange(256), torch.arange(256)))[:, None]
    model = build(layers=1, width=4, skip_width=4)
    assert sum(model.log_likelihood(part).exp().sum().item() for part in clips.split(4096)) == pytest.approx(
        1
    )


@pytest.mark.parametrize("taps, dilations", [(2, [1, 2, 4, 1, 2]), (3, [1, 3, 9]), (2, [1])])
@torch.no_grad()
def test_the_cursor_gives_the_features_of_the_full_pass(taps, dilations):
    torch.manual_seed(0)
    stack, x = DilatedStack(4, 5, taps, dilations).double(), torch.randn(3, 50, 4, dtype=torch.float64)
    cursor = DilatedCursor(stack, 3)
    torch.testing.assert_close(torch.stack([cursor.step(x[:, t]) for t in range(50)], 1), stack(x))


@every_device
@pytest.mark.parametrize("kept", [0, 1, 7, 8, 30])
@torch.no_grad()
def test_a_continuation_keeps_the_start_and_follows_the_full_pass(device, kept):
    model = build(conditional=True).to(device).double()
    for weights in model.stack.parameters():
        weights *= 3  # so that even the oldest sample matters
    x, labels = torch.rand(16, 1, 75, device=device) - 0.5, torch.randint(2, (16, 1), device=device)
    continued = model.complete(x, kept / 75, labels, temperature=0)
    assert continued.shape == x.shape
    assert torch.equal(continued[..., :kept], x[..., :kept])
    classes = mu_law(continued[:, 0])
    assert torch.equal(classes[:, kept:], model.logits(classes, labels).argmax(-1)[:, kept:])


@every_device
def test_every_sample_gets_fresh_noise(device):
    model = build().to(device)
    for weights in model.head.parameters():
        weights.data.zero_()
    classes = mu_law(model.sample(1, seed=0, seconds=4))[0, 0]
    assert len(classes) == 400
    assert len(classes.unique()) > 180  # 400 uniform draws from 256 give about 202


def test_scoring_in_pieces_changes_nothing(monkeypatch):
    model = build().double()
    symbols = model.symbols(torch.rand(2, 1, 50))
    whole = model.nll(symbols)
    monkeypatch.setattr("genexp.models.autoregressive.wavenet.SAMPLES_PER_PASS", 11)
    torch.testing.assert_close(model.nll(symbols), whole, rtol=0, atol=1e-12)


def test_padding_is_not_trained_on():
    model, x = build(), torch.rand(1, 1, 64)
    loss = model.loss(Step({"x": x, "length": torch.tensor([20])}, torch.zeros(())))["nats"]
    torch.testing.assert_close(loss, -model.log_likelihood(x[..., :20])[0] / 20)


def test_it_learns_a_tone_for_each_label_and_recognises_them():
    model = build(conditional=True, width=32, skip_width=32)
    tones = 0.5 * torch.sin(2 * torch.pi * (torch.arange(64) + 0.3) / torch.tensor([[[8]], [[5]]]))
    batch = {"x": tones, "length": torch.tensor([64, 64]), "label": torch.tensor([[0], [1]])}
    optimiser = torch.optim.Adam(model.parameters(), 0.01)
    for _ in range(150):
        optimiser.zero_grad()
        model.loss(Step(batch, torch.zeros(())))["nats"].backward()
        optimiser.step()
    drawn = model.sample(2, seed=0, condition=["x", "y"], temperature=0)
    assert torch.equal(mu_law(drawn), mu_law(tones))
    assert torch.equal(mu_law(model.complete(tones, 0.5, temperature=0)), mu_law(tones))
    assert model.complete(tones, 1, seconds=0.1).shape == (2, 1, 74)


@pytest.mark.parametrize(
    "mistake, cure",
    [
        (lambda: build(layers=30), "data.window"),
        (lambda: build().sample(1, seconds=0), "above 0"),
        (lambda: build().sample(1, seconds=math.inf), "shorter"),
    ],
)
def test_mistakes_are_explained(mistake, cure):
    with pytest.raises(UserError, match=cure):
        mistake()
