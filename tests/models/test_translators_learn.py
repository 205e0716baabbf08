"""Short real runs, on digits whose right translation is known."""

import pytest
import torch

import genexp
from genexp.data import digit_domains, digit_pairs
from genexp.data.batches import to_batch
from genexp.models.translation.content import ContrastiveEncoder

SMALL = ("data.size=12", "trainer.limit_val_batches=0", "model.generator.width=8", "module.lr=2e-3")
SHALLOW = ("model.generator.halvings=1", "model.generator.blocks=0", "model.discriminator.width=8")


def held_out(data, field):
    table = data.table_of(field)
    return to_batch(table.read(table.splits["val"]), torch.device("cpu"))


@pytest.mark.parametrize("model", ["cyclegan", "shared_latent"])
def test_the_negative_is_learned_without_pairs(train, model):
    learned = genexp.load(train(f"model={model}", *SMALL, *SHALLOW, "trainer.max_steps=200"))
    for source, to in ("ab", "ba"):
        x = held_out(digit_domains(size=12), source)[source]
        mean_picture_error = (x.mean(0) - x).abs().mean()
        assert (learned.translate(x, to) + x).abs().mean() < mean_picture_error * 0.7


def test_pix2pix_follows_its_input(train):
    learned = genexp.load(train("model=pix2pix", *SMALL, "trainer.max_steps=300"))
    pairs = held_out(digit_pairs(size=12), "a")
    brightness = torch.stack([x.amax(1).flatten() for x in (learned.translate(pairs["a"]), pairs["b"])])
    other_brightness = torch.stack([brightness[0], pairs["b"].amax(1).roll(250, 0).flatten()])
    assert brightness.corrcoef()[0, 1] > other_brightness.corrcoef()[0, 1] + 0.2


def test_the_contrastive_encoder_sees_the_digit_and_not_its_colours(monkeypatch):
    monkeypatch.setattr("genexp.models.translation.content.STEPS", 80)
    torch.manual_seed(0)
    data, encoder = digit_domains(size=12), ContrastiveEncoder()
    encoder.init_from_data(data)
    x = held_out(data, "a")["a"]
    assert encoder.distance(x, -x) < encoder.distance(x, x.roll(125, 0)) / 2
    assert not any(weight.requires_grad for weight in encoder.parameters())
