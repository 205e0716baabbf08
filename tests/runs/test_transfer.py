"""`init_from` keeps what was learned, and what comes from the data follows the new data."""

import numpy as np
import pytest
import torch
from torch import nn
from torch.testing import assert_close

from genexp.data import Dataset, DataSpec, Field, Table
from genexp.errors import UserError
from genexp.losses import NonSaturating
from genexp.models import Autoencoder, ConditionalGan, Gan, GaussianMixture, Model, PixelModel, Update, Vae
from genexp.models.translation.base import TwoDomains
from genexp.networks import CausalTransformer, Dcgan, GatedPixelCnn, Mlp, ResizeConv
from genexp.runs import transfer as module
from genexp.runs.weight_conversion import label_rows

RED, GREEN, BLUE = (200, 0, 0), (0, 200, 0), (0, 0, 200)


def dataset(field, x, **vocabularies):
    fields, arrays = {"x": field}, {"x": x}
    if vocabularies:
        fields["label"] = Field("labels", (len(vocabularies),), vocabularies=vocabularies)
        arrays["label"] = np.zeros((len(x), len(vocabularies)), np.int64)
    spec = DataSpec("points" if field.kind == "points" else "pictures", fields)
    return Dataset(spec, [Table(arrays, {"train": np.arange(len(x))})], repr((spec, x.sum())))


def pictures(side=8, palette=(), **vocabularies):
    random = np.random.default_rng(0)
    x = random.integers(256, size=(16, 3, side, side))
    if palette:
        x = np.moveaxis(np.array(palette)[random.integers(len(palette), size=(16, side, side))], -1, 1)
    return dataset(Field("picture", (3, side, side), palette), x.astype(np.uint8), **vocabularies)


def points(mean, deviation):
    x = np.random.default_rng(0).choice([-1.0, 1.0], (1, 2)) * np.array([[-1], [1]] * 8)
    return dataset(Field("points", (2,)), (mean + deviation * x).astype(np.float32))


@pytest.fixture
def tuned(monkeypatch, caplog):
    """Returns the old model, the new one after the transfer, and what the user is told."""
    caplog.set_level("INFO", "genexp")
    monkeypatch.setattr(module.log, "propagate", True)

    def run(build_old, old_data, build_new, data):
        torch.manual_seed(0)
        old = build_old(old_data.spec)
        old.init_from_data(old_data)
        with torch.no_grad():
            for parameter in old.parameters():
                parameter.add_(torch.randn_like(parameter), alpha=0.1)
        new = build_new(data.spec)
        config, old_config = (
            {"model": {"code_size": getattr(each, "code_size", None)}} for each in (new, old)
        )
        source = type("Source", (), {"config": old_config, "weights": old.state_dict()})
        source.spec, source.provenance = old_data.spec.to_dict(), old_data
        monkeypatch.setattr(module, "read_checkpoint", lambda path, sections: source)
        module.transfer(new, config, data, "RUN")
        return old.eval().requires_grad_(False), new.eval().requires_grad_(False), caplog.text

    return run


def gan(spec, code_size=4):
    return Gan(spec, Dcgan(4), NonSaturating(), code_size=code_size)


def cgan(spec):
    return ConditionalGan(spec, Dcgan(4), NonSaturating(), code_size=6, label_size=3)


PALETTE_MODELS = {
    "pixels": lambda spec: PixelModel(
        spec, lambda shape: GatedPixelCnn(shape, layers=2, width=4), head_width=4
    ),
    "pointer": lambda spec: PixelModel(spec, CausalTransformer, "pointer", head_width=4),
    "vae": lambda spec: Vae(spec, Dcgan(4), code_size=2),
    "mlp_vae": lambda spec: Vae(spec, Mlp([4], [4]), code_size=2),
    "gmm": lambda spec: GaussianMixture(spec, 2, "categorical"),
}


@pytest.mark.parametrize("name", PALETTE_MODELS)
def test_a_palette_in_another_order_gives_the_same_distribution(tuned, name):
    build, data = PALETTE_MODELS[name], pictures(palette=(BLUE, RED, GREEN))
    old, new, _ = tuned(build, pictures(palette=(RED, GREEN, BLUE)), build, data)
    x = torch.tensor(data.tables[0].arrays["x"][:3]) / 127.5 - 1
    found = []
    for model in (old, new):
        torch.manual_seed(0)
        found.append(model.log_likelihood(x))
    assert_close(*found)


@pytest.mark.parametrize("name", PALETTE_MODELS)
def test_only_the_new_palettes_colours_are_drawn(tuned, name):
    build = PALETTE_MODELS[name]
    _, new, told = tuned(
        build, pictures(4, (RED, GREEN)), build, pictures(4, (BLUE, (0, 0, 100), (0, 0, 50)))
    )
    assert (new.sample(2, seed=0)[:, :2] == -1).all()
    assert "palette is this data's own" in told
    assert "anew" not in told


def test_labels_are_matched_by_name(tuned):
    before = pictures(hair=("blue", "red"), eyes=("green", "red"))
    after = pictures(eyes=("aqua", "green", "red"), hair=("red",))
    old, new, told = tuned(cgan, before, cgan, after)
    z, x = torch.randn(1, 6), torch.rand(1, 3, 8, 8)
    then, now = (model.labels_for("red hair green eyes", 1) for model in (old, new))
    assert_close(new.decode(z, now), old.decode(z, then))
    assert_close(new.discriminate(x, now), old.discriminate(x, then))
    assert "New labels: aqua." in told


def test_a_renamed_attribute_keeps_the_values_that_are_not_ambiguous():
    old = Field("labels", (2,), vocabularies={"a": ("cat", "red"), "b": ("dog", "red")})
    new = Field("labels", (1,), vocabularies={"class": ("dog", "red", "cat", "eel")})
    assert label_rows(new, old) == [2, None, 0, None]


def test_a_cgan_starts_as_the_gan_whatever_the_label(tuned):
    old, new, told = tuned(gan, pictures(16), cgan, pictures(16, kind=("cat", "dog")))
    z = torch.randn(2, 6)
    assert_close(new.decode(z, torch.tensor([[0], [1]])), old.decode(z[:, :4]))
    assert_close(
        new.discriminator.network.body[:-1].state_dict(), old.discriminator.network[:-1].state_dict()
    )
    assert "New labels: cat, dog." in told
    assert "start anew: decoder.embedding.table." in told


def test_at_twice_the_size_the_layers_near_the_pixels_are_kept(tuned):
    old, new, told = tuned(gan, pictures(16), gan, pictures(32))
    maps = torch.randn(1, 8, 4, 4)
    assert_close(new.generator.decoder[-6:](maps), old.generator.decoder[-6:](maps))
    assert "start anew: decoder.0" in told


def test_larger_first_maps_are_the_old_ones_stretched(tuned):
    old, new, told = tuned(gan, pictures(16), gan, pictures(24))
    z = torch.randn(2, 4)
    stretched = nn.functional.interpolate(old.generator.decoder[:2](z), 6, mode="bilinear")
    assert_close(new.generator.decoder[:2](z), stretched)
    assert "anew" not in told


def test_standardisation_follows_the_data_even_where_that_is_standard(tuned):
    def build(spec):
        return Autoencoder(spec, Mlp([4], [4]), code_size=2)

    old, new, told = tuned(build, points(500, 20), build, points(0, 1))
    z = torch.randn(5, 2)
    assert_close(new.decode(z), (old.decode(z) - 500) / 20, atol=1e-4, rtol=0)
    assert "Set from this data: standardise." in told


def test_a_vae_starts_from_an_autoencoder_and_says_what_it_leaves(tuned):
    old, new, told = tuned(
        lambda spec: Autoencoder(spec, Dcgan(4), prior="fitted"),
        pictures(16),
        lambda spec: Vae(spec, Dcgan(4)),
        pictures(16),
    )
    assert_close(new.encoder[:-1].state_dict(), old.encoder[:-1].state_dict())
    assert_close(new.decoder[:-1].state_dict(), old.decoder[:-1].state_dict())
    assert "no place for: prior." in told


def test_the_photo_generator_keeps_all_but_its_new_last_layers_at_twice_the_size(tuned):
    def build(spec):
        return Gan(spec, ResizeConv(4), NonSaturating(), code_size=4)

    old, new, _ = tuned(build, pictures(32), build, pictures(64))
    z = torch.randn(2, 4)
    assert_close(new.generator.decoder[:-4](z), old.generator.decoder[:-1](z))


def test_a_refusal_names_the_network_that_would_fit(train, cli, tmp_path):
    small = ["model=autoencoder", "data.size=8", "trainer.max_steps=1", "trainer.limit_val_batches=0"]
    first = train(*small, "network=mlp")
    assert "add network=mlp." in cli("train", *small, f"init_from={first}", f"out={tmp_path / 'run'}").err


def test_alignment_follows_the_data(tuned):
    class Aligned(TwoDomains):
        def __init__(self, spec):
            super().__init__(spec, reframe=True)
            self.generator = nn.Linear(2, 2)

        def updates(self):
            return [Update("generator", [self.generator], None)]

    def domains(margin):
        b = np.random.default_rng(0).integers(256, size=(16, 1, 8, 8), dtype=np.uint8)
        a = np.pad(b[..., margin:, margin:], [(0, 0), (0, 0), (margin, 0), (margin, 0)])
        spec = DataSpec("paired", dict.fromkeys("ab", Field("picture", (1, 8, 8))))
        return Dataset(spec, [Table({"a": a, "b": b}, {"train": np.arange(16)})], str(margin))

    old, new, _ = tuned(Aligned, domains(4), Aligned, domains(0))
    assert old.framing.source[0, 0] < 0.6
    assert_close(new.framing.source, torch.eye(3))
    assert_close(new.generator.weight, old.generator.weight)


def test_a_model_of_your_own_needs_no_hook_for_what_init_from_data_sets(tuned):
    class Own(Model):
        def __init__(self, spec):
            super().__init__(spec)
            self.layer = nn.Linear(2, 2)
            self.register_buffer("top", torch.zeros(()))
            self.register_buffer("basis", torch.randn(3))

        def init_from_data(self, data):
            self.top = torch.tensor(data.tables[0].arrays["x"].max())

        def updates(self):
            return [Update("main", [self.layer], None)]

    old, new, _ = tuned(Own, points(5, 1), Own, points(8, 1))
    assert new.top == 9
    assert_close(new.basis, old.basis)


@pytest.mark.parametrize(
    ("build", "data", "cause"),
    [
        (lambda spec: Gan(spec, Mlp([4], [4]), NonSaturating()), pictures(), "none of its layers"),
        (lambda spec: Vae(spec, Mlp([4], [4])), points(0, 1), "it learned pictures"),
        (lambda spec: Vae(spec, Dcgan(4), fixed_decoder=True), pictures(32), "holds fixed"),
    ],
)
def test_it_is_refused_where_nothing_useful_would_come_of_it(tuned, build, data, cause):
    with pytest.raises(UserError, match=cause):
        tuned(lambda spec: Vae(spec, Dcgan(4)), pictures(16), build, data)
