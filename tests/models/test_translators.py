"""CycleGan, SharedLatent and Pix2Pix: their losses against the formulas, and what they share."""

import pytest
import torch
from torch import nn

from genexp.data.spec import DataSpec, Field
from genexp.errors import UserError
from genexp.losses import LeastSquares
from genexp.models import CycleGan, Pix2Pix, SharedLatent, Step
from genexp.models.translation import base as two_domains
from genexp.networks import PatchDiscriminator, ResidualTranslator

MODELS = [CycleGan, SharedLatent, Pix2Pix]


def build(model_class, a=(3, 12, 12), b=(3, 12, 12), **options):
    torch.manual_seed(0)
    spec = DataSpec("paired", {"a": Field("picture", a), "b": Field("picture", b)})
    model = model_class(spec, ResidualTranslator(4, 1, 1), PatchDiscriminator(4), LeastSquares(), **options)
    step = Step({"a": torch.rand(2, *a) * 2 - 1, "b": torch.rand(2, *b) * 2 - 1}, torch.zeros(()))
    return model, step, step.batch["a"], step.batch["b"]


def l1(x, y):
    return (x - y).abs().mean()


def fooling(adversary, *inputs):
    return (adversary(*inputs) - 1).square().mean()


def test_cyclegans_batched_passes_give_the_papers_six_terms_in_three_calls():
    model, step, a, b = build(CycleGan, cycle=10, identity=5)
    to_a, to_b = model.generators["a"], model.generators["b"]
    expected = {
        "a_adversarial": fooling(model.adversaries["a"], to_a(b)),
        "b_adversarial": fooling(model.adversaries["b"], to_b(a)),
        "a_cycle": 10 * l1(to_a(to_b(a)), a),
        "b_cycle": 10 * l1(to_b(to_a(b)), b),
        "a_identity": 5 * l1(to_a(a), a),
        "b_identity": 5 * l1(to_b(b), b),
    }
    calls = []
    for generator in (to_a, to_b):
        generator.register_forward_hook(lambda *_: calls.append(1))
    torch.testing.assert_close(model.generator_loss(step), expected)
    assert len(calls) == 3


@pytest.mark.parametrize(
    ("options", "terms", "generators"),
    [
        ({"cycle": 0}, {"a_adversarial", "b_adversarial"}, {"a", "b"}),
        ({"both_ways": False}, {"b_adversarial", "a_cycle"}, {"a", "b"}),
        ({"both_ways": False, "cycle": 0}, {"b_adversarial"}, {"b"}),
        ({"both_ways": False, "cycle": 0, "features": 1}, {"b_adversarial", "a_features"}, {"b"}),
    ],
)
def test_each_switch_builds_and_computes_only_what_it_needs(options, terms, generators):
    model, step, _, _ = build(CycleGan, **options)
    assert set(model.generator_loss(step)) == terms
    assert set(model.generators) == generators


def test_a_timm_encoder_is_frozen_and_is_needed_for_training_only(random_timm):
    model, step, a, _ = build(CycleGan, cycle=0, features=1, encoder="test_resnet")
    model.translate(a)
    model.updates()
    assert not random_timm
    model.train().generator_loss(step)["a_features"].backward()
    assert all(weight.grad.any() for weight in model.generators["b"].parameters())
    assert model.encoder.distance(a, a) == pytest.approx(0, abs=1e-5)
    assert not random_timm[0].training and not model.encoder.state_dict()


def test_shared_latents_terms():
    model, step, a, b = build(SharedLatent, noise=0, kl=2, domain=3, cycle=5, semantic=7, cycle_kl=4, pixel=6)
    encode, decode, judge = model.coders.encode, model.coders.decode, model.adversaries["code"]
    m = encode(a, "a")
    m_again = encode(decode(m, "b"), "b")
    expected = {
        "a_reconstruction": 10 * l1(decode(m, "a"), a),
        "a_kl": 2
        * torch.distributions.kl_divergence(*(torch.distributions.Normal(x, 1) for x in (m, 0))).mean(),
        "b_adversarial": fooling(model.adversaries["b"], model.translate(a, "b")),
        "a_cycle": 5 * l1(decode(m_again, "a"), a),
        "a_cycle_kl": 4 * m_again.square().mean() / 2,
        "a_pixel": 6 * l1(decode(m, "b"), a),
        "a_semantic": 7 * l1(m_again, m),
        "domain": -3 * (judge(encode(b, "b")).sigmoid().log() + (1 - judge(m).sigmoid()).log()).mean(),
    }
    terms = model.generator_loss(step)
    torch.testing.assert_close({name: terms[name] for name in expected}, expected)


@pytest.mark.parametrize("code_size", [None, 8])
@pytest.mark.parametrize("tied", [0, 1, 2])
def test_tied_layers_are_the_same_tensors_listed_once(tied, code_size):
    model, *_ = build(SharedLatent, tied=tied, code_size=code_size)
    own = [set(model.coders.route(domain, domain).parameters()) for domain in "ab"]
    stages = [*model.coders.tied_encoder, *model.coders.tied_decoder]
    assert len(stages) == 2 * tied
    assert own[0] & own[1] == set(nn.ModuleList(stages).parameters())
    assert len(model.coders.state_dict()) == len(own[0] | own[1])


def test_the_control_is_two_vae_gans_that_never_meet():
    model, step, _, b = build(SharedLatent, tied=0, cycle=0, judged="reconstructions")
    b.requires_grad_()
    sum(term for name, term in model.generator_loss(step).items() if name.startswith("a_")).backward()
    assert not b.grad.any()
    assert not any(p.grad is not None and p.grad.any() for p in model.coders.route("b", "b").parameters())


def test_pix2pixs_terms_and_its_discriminator_sees_the_condition():
    model, step, a, b = build(Pix2Pix, pixel=100, gan=2)
    fake = model.generator(a)
    expected = {"pixel": 100 * l1(fake, b), "adversarial": 2 * fooling(model.adversary, fake, a)}
    torch.testing.assert_close(model.generator_loss(step), expected)
    assert not model.adversary(b, a).allclose(model.adversary(b, -a))
    assert [update.name for update in build(Pix2Pix, gan=0)[0].updates()] == ["generator"]
    assert set(build(Pix2Pix, pixel=0)[0].generator_loss(step)) == {"adversarial"}


@pytest.mark.parametrize(
    ("model_class", "options"), [(CycleGan, {}), (SharedLatent, {"noise": 0}), (Pix2Pix, {})]
)
def test_a_discriminator_makes_its_own_fakes_when_none_were_kept(model_class, options):
    model, step, _, _ = build(model_class, **options)
    anew = model.discriminator_loss(Step(step.batch, step.number))
    model.generator_loss(step)
    torch.testing.assert_close(model.discriminator_loss(step), anew)


@pytest.mark.parametrize(
    ("model_class", "options"),
    [(CycleGan, {"identity": 1, "features": 1}), (SharedLatent, {"domain": 1, "semantic": 1}), (Pix2Pix, {})],
)
def test_domains_may_differ_in_size_and_channels(model_class, options):
    model, step, a, _ = build(model_class, a=(1, 9, 9), b=(3, 18, 27), **options)
    for update in model.updates():
        sum(update.loss(step).values()).backward()
        assert all(p.grad is not None for module in update.modules for p in module.parameters())
    assert model.translate(a, "b").shape == (2, 3, 18, 27)
    assert model.translate(torch.zeros(1, 3, 5, 7), "b").shape == (1, 3, 10, 21)


@pytest.mark.parametrize("model_class", MODELS)
def test_translate_takes_any_size_and_tiles_large_pictures(model_class, monkeypatch):
    model, *_ = build(model_class)
    assert model.translate(torch.zeros(1, 3, 1, 1)).shape == (1, 3, 1, 1)
    x = torch.rand(2, 3, 101, 150)
    whole = model.translate(x, scale=1)
    monkeypatch.setattr(two_domains, "TILE_PIXELS", 1000)
    torch.testing.assert_close(model.translate(x, scale=1), whole, atol=1e-4, rtol=0)
    assert whole.shape == x.shape


def test_a_vector_code_answers_at_the_training_size():
    model, *_ = build(SharedLatent, a=(1, 9, 9), b=(3, 7, 7), code_size=8)
    assert model.translate(torch.zeros(2, 1, 101, 150), "b").shape == (2, 3, 7, 7)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: build(SharedLatent, tied=3), "Tie at most 2"),
        (lambda: build(Pix2Pix, pixel=0, gan=0), "both 0"),
        (lambda: build(CycleGan, encoder="resnet18"), "model.features is 0"),
        (lambda: build(Pix2Pix)[0].translate(torch.zeros(1, 3, 8, 8), "a"), "cannot translate to 'a'"),
        (lambda: build(Pix2Pix, features=1), "model.features has no effect"),
        (lambda: build(Pix2Pix)[0].translate(torch.zeros(1, 3, 8, 8), scale=0), "scale of 0"),
        (lambda: build(Pix2Pix)[0].translate(torch.zeros(1, 3, 8, 8), z=torch.zeros(1, 2)), "z must"),
        (lambda: build(Pix2Pix)[0].translate(torch.zeros(3, 8, 8)), "pictures, 1, 3 or 4 channels"),
        (lambda: build(Pix2Pix)[0].translate(torch.zeros(1, 3, 8, 8).byte()), "give floats"),
    ],
)
def test_mistakes_get_a_plain_message(mistake, message):
    with pytest.raises(UserError, match=message):
        mistake()
