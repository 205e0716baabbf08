"""The projected discriminator, reused fakes and the anchor."""

import numpy as np
import pytest
import torch
from sklearn.decomposition import PCA
from torch.nn.functional import avg_pool2d, relu

from genexp import losses
from genexp.data import Dataset, DataSpec, Field, Table, ring
from genexp.data.batches import to_batch
from genexp.errors import UserError
from genexp.models import Anchoring, ConditionalGan, CycleGan, Gan, Pix2Pix, SharedLatent, Step
from genexp.networks import Mlp, PatchDiscriminator, ProjectedDiscriminator, ResidualTranslator, ResizeConv
from genexp.unused import chosen_by_user

PROJECTED = ProjectedDiscriminator("test_resnet", stages=(0, 2), width=8)


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def blends(shape=(3, 16, 16), count=200, label_gain=0):
    """Mixtures of three patterns, of which the second class is brighter by `label_gain`."""
    rng = np.random.default_rng(0)
    label = np.arange(count)[:, None] % 2
    pictures = (rng.normal(size=(count, 3)) * [16, 8, 4]) @ rng.normal(size=(3, np.prod(shape)))
    x = (pictures + 110 + label_gain * label).clip(0, 255).astype("uint8").reshape(count, *shape)
    fields = {"x": Field("picture", shape), "label": Field("labels", (1,), vocabularies={"kind": ("a", "b")})}
    splits = {"train": np.arange(count), "val": np.arange(0), "test": np.arange(0)}
    return Dataset(DataSpec("pictures", fields), [Table({"x": x, "label": label}, splits)], "blends")


def started(data, model_class=Gan, count=4, **options):
    model = model_class(data.spec, ResizeConv(4), losses.Hinge(), code_size=8, **options)
    model.init_from_data(data)
    return model, Step(to_batch(data.tables[0].read(np.arange(count)), model.device), torch.tensor(0.0))


def test_reused_fakes_give_both_losses_from_one_pass_of_each_network(random_timm):
    model, step = started(blends(), projected=PROJECTED, reuse_fakes=True)
    fakes, passes = [], []
    model.generator.register_forward_hook(lambda _, __, x: fakes.append(x))
    random_timm[0].register_forward_hook(lambda *_: passes.append(1))
    found = {update.name: update.loss(step)["adversarial"] for update in model.updates()}
    assert list(found) == ["generator", "discriminator"] and len(fakes) == 1 and len(passes) == 2
    real, fake = model.discriminator(step.batch["x"]), model.discriminator(fakes[0])
    torch.testing.assert_close(found["generator"], -fake.mean())
    torch.testing.assert_close(found["discriminator"], relu(1 - real).mean() + relu(1 + fake).mean())
    found["discriminator"].backward()
    assert all(weight.grad is None for weight in model.generator.parameters())


@pytest.mark.parametrize("shape", [(1, 32, 32), (4, 33, 50), (3, 130, 128)])
@pytest.mark.parametrize("regulariser", ["Regulariser", "R1", "SpectralNorm"])
def test_every_weight_learns_at_any_shape_and_the_frozen_ones_never(random_timm, shape, regulariser):
    options = {"projected": PROJECTED, "reuse_fakes": True, "anchor": Anchoring(2), "augment": ["shift"]}
    options["regulariser"] = getattr(losses, regulariser)()
    model, step = started(blends(shape, 10), ConditionalGan, count=2, **options)
    for update in model.updates():
        terms = update.loss(step)
        sum(terms.values()).backward()
    assert ("penalty" in terms) == (regulariser == "R1")
    assert all(weight.grad.isfinite().all() for weight in model.parameters())
    assert not any(weight.requires_grad for weight in random_timm[0].parameters())
    assert model.discriminate(step.batch["x"], step.batch["label"]).shape == (2,)


def test_a_projected_discriminator_tells_transparent_from_white(random_timm):
    model, _ = started(blends((4, 16, 16), 10), projected=PROJECTED)
    x = torch.ones(2, 4, 16, 16)
    x[1, 3] = -1
    assert model.eval().discriminate(x).diff().abs() > 1e-4


@pytest.mark.parametrize("model_class", [CycleGan, SharedLatent, Pix2Pix])
def test_translators_take_a_projected_discriminator(random_timm, model_class):
    spec = DataSpec("paired", {"a": Field("picture", (1, 12, 12)), "b": Field("picture", (3, 12, 12))})
    networks = ResidualTranslator(4, 1, 1), PatchDiscriminator(4)
    model = model_class(spec, *networks, losses.LeastSquares(), augment=["shift"], projected=PROJECTED)
    step = Step({"a": torch.rand(2, 1, 12, 12), "b": torch.rand(2, 3, 12, 12)}, torch.zeros(()))
    for update in model.updates():
        model.zero_grad()
        sum(term for name, term in update.loss(step).items() if "adversarial" in name).backward()
        assert all(weight.grad is not None for weight in update.modules[0].parameters())
    assert random_timm
    with chosen_by_user(["model.discriminator.width"]), pytest.raises(UserError, match="no effect"):
        model_class(spec, *networks, losses.LeastSquares(), projected=PROJECTED)


def test_anchored_codes_are_whitened_principal_components_and_noise_with_the_priors_moments():
    model, step = started(blends(count=2000), count=2000, anchor=Anchoring(3, share=1, correlation=0.8))
    x = step.batch["x"]
    z = model.anchor.codes(x, [x])
    components = PCA(3, whiten=True).fit_transform(avg_pool2d(x, 2).flatten(1))
    correlations = np.abs(np.corrcoef(z.T, components.T)[:8, 8:])
    np.testing.assert_allclose(correlations, 0.8 * np.eye(8, 3), atol=0.08)
    torch.testing.assert_close(z.T @ z / len(z), torch.eye(8), atol=0.1, rtol=0)


def test_anchored_codes_say_nothing_of_the_label():
    model, step = started(
        blends(label_gain=40), ConditionalGan, 200, anchor=Anchoring(3, share=1, correlation=1)
    )
    x, labels = step.batch["x"], step.batch["label"]
    z = model.anchor.codes(x, [x], labels)[:, :3]
    assert (z[::2].mean(0) - z[1::2].mean(0)).abs().max() < 0.1 and z.std(0).min() > 0.9


@pytest.mark.parametrize(("count", "copies", "anchored"), [(1, False, 0), (12, False, 2), (40, True, 0)])
def test_too_few_different_pictures_leave_more_of_the_code_to_noise(count, copies, anchored):
    data = blends(count=count)
    data.tables[0].arrays["x"][: count * copies] = 77
    model, step = started(data, count=1, anchor=Anchoring(8))
    assert model.anchor.correlation.count_nonzero() == anchored
    assert all(term.isfinite() for term in model.generator_loss(step).values())


def test_truncation_scales_the_code_and_keeps_a_mixtures_components():
    model = Gan(ring(count=100).spec, Mlp([], []), losses.Hinge(), code_size=4).eval()
    full, half, centre = (model.sample(9, seed=0, truncation=value) for value in (1.0, 0.5, 0.0))
    torch.testing.assert_close(half, (full + centre) / 2)
    mixture = Gan(ring(count=100).spec, Mlp([], []), losses.Hinge(), code_size=4, components=3).eval()
    assert len(mixture.sample(99, seed=0, truncation=0.0).round(decimals=0).unique(dim=0)) > 1
    with pytest.raises(UserError, match="truncation"):
        model.sample(1, truncation=-1.0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"projected": PROJECTED}, "needs pictures"),
        ({"anchor": Anchoring(2)}, "needs pictures"),
        ({"anchor": Anchoring(0, pixel=1)}, "model.anchor.pixel has no effect"),
        ({"augment_probability": 0.5}, "model.augment is empty"),
    ],
)
def test_what_cannot_apply_is_refused(options, message):
    with pytest.raises(UserError, match=message):
        Gan(ring(count=100).spec, Mlp([4], [4]), losses.Hinge(), **options)
