"""The gated U-Net, the terms that keep content, pix2pix's noise, and translating at the learned scale."""

import pytest
import torch
from torch.distributions import Normal, kl_divergence
from torch.nn import functional as F

from genexp import losses
from genexp.data.spec import DataSpec, Field
from genexp.models import CycleGan, Pix2Pix, SharedLatent, Step
from genexp.models.translation.contrastive import TEMPERATURE, patch_nce
from genexp.networks import GatedUNet, PatchDiscriminator, ProjectedDiscriminator, ResidualTranslator, UNet
from genexp.networks.picture_layers import resized
from genexp.networks.translation.detail import with_detail

PROJECTED = ProjectedDiscriminator("test_resnet", stages=(1, 2), width=8, norm="none")


def build(model_class, a=(3, 16, 16), b=(3, 16, 16), generator=None, mask=False, **options):
    torch.manual_seed(0)
    spec = DataSpec("paired", {"a": Field("picture", a), "b": Field("picture", b, mask=mask)})
    networks = generator or GatedUNet(12, 3), PatchDiscriminator(4, norm="none")
    model = model_class(spec, *networks, losses.NonSaturating(), **options)
    step = Step({"a": torch.rand(4, *a) * 2 - 1, "b": torch.rand(4, *b) * 2 - 1}, torch.zeros(()))
    return model, step, step.batch["a"], step.batch["b"]


def correlation(x, y):
    return torch.stack([x.flatten(), y.flatten()]).corrcoef()[0, 1]


@pytest.mark.parametrize("model_class", [CycleGan, SharedLatent])
@pytest.mark.parametrize("from_input", [True, False])
def test_a_generator_starts_at_its_input_only_if_asked(model_class, from_input):
    model, _, a, _ = build(model_class, generator=GatedUNet(12, 3, from_input=from_input))
    found = correlation(model.eval().translate(a), a)
    assert found > 0.999 if from_input else found.abs() < 0.3


def test_a_shared_latent_translation_depends_on_the_code_alone():
    model, _, a, _ = build(SharedLatent, a=(3, 13, 18), b=(3, 13, 18))
    for weight in model.parameters():
        weight.data += torch.randn_like(weight) / 10
    code = model.eval().coders.encode(a, "a")
    torch.testing.assert_close(model.translate(a), model.coders.decode(code, "b"))


def test_both_updates_share_two_frozen_passes_and_each_d_learns_against_the_other_domain(random_timm):
    model, step, a, b = build(CycleGan, projected=PROJECTED, cycle=0, pixel=2, untranslated=0.5, pool_size=0)
    judge, fake = model.adversaries["b"], model.generators["b"](a)
    real_term = F.softplus(-judge(b)).mean()
    expected = [
        {"b_adversarial": F.softplus(-judge(fake)).mean(), "a_pixel": 2 * (fake - a).abs().mean()},
        {
            "b_adversarial": real_term + F.softplus(judge(fake)).mean(),
            "b_untranslated": 0.5 * (real_term + F.softplus(judge(a)).mean()),
        },
    ]
    passes = []
    model.adversaries["a"](a)  # loads its network
    for network in random_timm:
        network.register_forward_hook(lambda *_: passes.append(1))
    for update, wanted in zip(model.updates(), expected, strict=True):
        terms = update.loss(step)
        torch.testing.assert_close({name: terms[name] for name in wanted}, wanted)
    assert len(passes) == 2


@pytest.mark.parametrize("projected", [None, PROJECTED])
@pytest.mark.parametrize(
    ("model_class", "options"),
    [
        (CycleGan, {"pixel": 1, "contrastive": 1, "untranslated": 1}),
        (SharedLatent, {"pixel": 1, "untranslated": 1, "code_size": 4}),
        (Pix2Pix, {"noise_size": 2, "kl": 1}),
    ],
)
def test_every_term_takes_other_channels_odd_sizes_and_a_penalty(
    random_timm, model_class, options, projected
):
    options = options | {"projected": projected, "regulariser": losses.R1(), "augment": ["colour", "shift"]}
    model, step, a, _ = build(model_class, a=(1, 9, 14), b=(4, 18, 28), **options)
    for update in model.updates():
        sum(update.loss(step).values()).backward()
        assert all(p.grad.isfinite().all() for module in update.modules for p in module.parameters())
    assert model.translate(a).shape == (4, 4, 18, 28)


def test_patch_nce_is_the_cross_entropy_of_finding_each_patchs_own_place():
    queries, keys = torch.randn(2, 3, 7, 5, generator=torch.Generator().manual_seed(0))
    logits = F.cosine_similarity(queries[:, :, None], keys[:, None], 3) / TEMPERATURE
    expected = F.cross_entropy(logits.flatten(0, 1), torch.arange(7).repeat(3))
    torch.testing.assert_close(patch_nce(queries, keys), expected)


@pytest.mark.parametrize("generator", [GatedUNet(4), UNet(4), ResidualTranslator(4, blocks=1)])
def test_encoder_maps_are_those_of_a_whole_pass(generator):
    network, x, seen = generator.translator(3, 3, (32, 32)).eval(), torch.rand(2, 3, 32, 32), []
    maps = network.encoder_maps(x)
    for layer in network.modules():
        if type(layer).__name__ == "Conv" and layer.stride[0] == 2:
            layer.register_forward_hook(lambda _, __, y: seen.append(y))
    network(x)
    torch.testing.assert_close(maps, seen)


def test_pix2pix_asks_for_the_truth_only_where_z_came_from_it(random_timm):
    model, step, a, b = build(Pix2Pix, noise_size=3, kl=2, pixel=5, features=7, projected=PROJECTED)
    terms, fake = model.generator_loss(step), step.kept_as("fake")[0]
    mean, log_variance = model.style(a[:3], b[:3])
    maps = zip(*(model.adversary.network.project(x[:3]) for x in (fake, b)), strict=True)
    expected = {
        "pixel": 5 * (fake - b)[:3].abs().mean(),
        "kl": 2 * kl_divergence(Normal(mean, (log_variance / 2).exp()), Normal(0, 1)).sum(1).mean(),
        "features": 7 * sum((x - y).abs().mean() for x, y in maps) / 2,
    }
    torch.testing.assert_close({name: terms[name] for name in expected}, expected)


@pytest.mark.parametrize("gain", [1, -1, 0.5, 0])
def test_fine_detail_gets_the_gain_that_the_translation_gave_the_coarse(gain):
    torch.manual_seed(0)
    x = F.interpolate(torch.rand(2, 3, 16, 24) - 0.5, scale_factor=5) + torch.rand(2, 3, 80, 120) / 5
    enlarged = with_detail(gain * resized(x, (16, 24)) + 0.1, x)
    torch.testing.assert_close(enlarged, gain * x + 0.1, atol=1e-4, rtol=0)


def test_a_large_picture_gets_the_answer_that_it_has_at_the_training_size():
    model, _, a, _ = build(CycleGan, generator=ResidualTranslator(4, 1, 1), cycle=0)
    large = F.interpolate(a, scale_factor=6, mode="bicubic").clamp(-1, 1)
    learned = model.eval().translate(resized(large, (16, 16)))
    default, own_scale = (resized(model.translate(large, scale=s), (16, 16)) for s in (None, 1))
    assert correlation(default, learned) > 0.9 and correlation(own_scale, learned) < 0.5


def test_an_enlarged_mask_has_no_values_between_its_classes():
    model, *_ = build(Pix2Pix, generator=UNet(4), mask=True)
    large = torch.rand(1, 3, 64, 64)
    small = model.eval().translate(resized(large, (16, 16)))
    assert torch.equal(model.translate(large).unique(), small.unique())
