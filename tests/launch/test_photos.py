"""The default GAN on photos, from the command to the exported file."""

import numpy as np
import pytest
import torch
import yaml

import genexp
from genexp.networks import weights
from genexp.training.capture_check import Trace, obstacle_between
from genexp.training.engine import Engine
from tests.support import assert_same_training, checkpoint, unportable


@pytest.fixture
def photos(tmp_path):
    np.save(
        tmp_path / "photos.npy", np.random.default_rng(0).integers(256, size=(20, 34, 40, 3), dtype="uint8")
    )
    small = ["data.batch_size=2", "model.network.width=4", "trainer.limit_val_batches=0"]
    return ["data=folder", f"data.path={tmp_path / 'photos.npy'}", *small]


def model_config(run):
    return yaml.safe_load((run / "config.yaml").read_text())["model"]


def test_a_projected_run_resumes_exactly_can_be_captured_and_samples_without_its_frozen_network(
    photos, train, cli, random_timm, monkeypatch, tmp_path
):
    monkeypatch.setattr(weights, "weights_at_hand", lambda name: name.startswith("resnet"))
    photos += ["model.projected.network=test_resnet"]
    run = genexp.resume(train(*photos, "trainer.max_steps=1"), ["trainer.max_steps=3"])
    traces, advance = [Trace() for _ in range(3)], Engine.advance
    monkeypatch.setattr(Engine, "advance", lambda engine: advance(engine, traces[engine.step]))
    assert_same_training(run, train(*photos, "trainer.max_steps=3"))
    assert traces[1].operations and obstacle_between(traces[1], traces[2]) is None
    assert not any("frozen" in name for name in checkpoint(run)["weights"])

    random_timm.clear()
    assert cli("sample", run, "sampler.truncation=0.7", "-n", 2, "--out", tmp_path / "drawn").code == 0
    assert cli("export", run, "--out", tmp_path / "g.onnx").code == 0
    assert not random_timm


def test_without_weights_the_plain_discriminator_trains(photos, train, monkeypatch):
    monkeypatch.setattr(weights, "weights_at_hand", lambda name: False)
    assert model_config(train(*photos, "trainer.max_steps=1"))["projected"] is None


def test_plain_asks_for_no_weights_and_may_be_of_another_family(photos, train, monkeypatch):
    monkeypatch.delattr(weights, "weights_at_hand")
    other = ["+network@model.discriminator=mlp", "model.discriminator.encoder_widths=[7]"]
    model = genexp.load(train(*photos, "discriminator=plain", *other, "trainer.max_steps=1"))
    assert next(model.discriminator.parameters()).shape == torch.Size([7, 3 * 34 * 40])


def test_a_gan_and_a_vae_are_scored_alike_so_that_a_sweep_ranks_them(photos, train, random_timm, monkeypatch):
    monkeypatch.setattr(weights, "weights_at_hand", lambda name: name.startswith("vit"))
    runs = [train(*photos, f"model={name}", "trainer.max_steps=1") for name in ("gan", "vae")]
    gan, vae = (checkpoint(run)["config"]["evaluation"] for run in runs)
    assert gan == vae and gan["score"] == "dino_distance"


@pytest.mark.parametrize(
    "job",
    [
        "model=gan model.projected.network=test_resnet model.augment=[colour,shift,cutout]",
        "model=vae model.perceptual_network=test_resnet model.code_size=16",
    ],
)
def test_the_losses_on_photos_can_be_deterministic(job, photos, train, random_timm, monkeypatch):
    monkeypatch.setattr(weights, "weights_at_hand", lambda name: name.startswith("resnet"))
    trace, advance = Trace(), Engine.advance

    def traced(engine):
        with trace:
            advance(engine)

    monkeypatch.setattr(Engine, "advance", traced)
    train(*photos, *job.split(), "trainer.deterministic=true", "trainer.max_steps=1")
    assert (bool(random_timm), unportable(trace)) == (True, set())
