"""Flows learn, and serve their commands."""

import json
import math

import numpy as np
import pytest
import torch
from PIL import Image

import genexp
from genexp import UserError
from genexp.evaluation.media import to_image
from tests.support import record, visible

BLOBS = [
    "data=ring",
    "data.modes=2",
    "data.sigma=0.2",
    "data.count=2000",
    "data.batch_size=128",
    "module.optimizer=adam",
    "module.lr=0.01",
    "model.network.widths=[32,32]",
    "model.network.octaves=2",
    "trainer.max_steps=300",
    "trainer.val_check_interval=300",
    "evaluation.samples=200",
]
TINY = [
    "model=flow_matching",
    "data.size=8",
    "model.network={grid:4,widths:[8],blocks:[1],embedding_size:8}",
    "model.conditional=true",
    "model.precondition=true",
    "model.guide_steps=1",
    "sampler.autoguidance=1.5",
    "sampler.steps=3",
    "module.optimizer=adam",
    "trainer.max_steps=3",
    "evaluation.samples=8",
]


@pytest.fixture(scope="module")
def points(train):
    return train("model=flow_matching", "model.conditional=true", "model.label_dropout=0.5", *BLOBS)


@pytest.fixture(scope="module")
def pictures(train):
    return train(*TINY)


@pytest.mark.parametrize("model", ["diffusion", "mean_flow"])
def test_it_learns_two_blobs(train, model):
    own = ["model.target=derivative"] if model == "mean_flow" else []
    x = genexp.load(train(f"model={model}", *BLOBS, *own)).sample(500, seed=0)
    assert (x[:, 0] > 0).float().mean() == pytest.approx(0.5, abs=0.1)
    assert ((x[:, 0].abs() - 1).abs() < 0.5).float().mean() > 0.7  # a Gaussian would have 0.48


def test_it_draws_the_label_and_knows_the_density(points, cli, tmp_path):
    model = genexp.load(points)
    assert model.sample(200, seed=0, condition="1").mean(0).tolist() == pytest.approx([-1, 0], abs=0.1)
    assert model.sample(200, seed=0, condition="1", guidance=0)[:, 0].std() > 0.8
    assert (points / "samples" / "paths").is_dir()
    found = genexp.evaluate(points, ["evaluation.samples=200"])["metrics"]["log_likelihood"]
    assert found == pytest.approx(-1 - math.log(2 * math.pi * 0.2**2), abs=0.2)  # minus a blob's entropy
    (tmp_path / "x.csv").write_text("1,0\n0,0\n")
    usual, odd = json.loads(cli("score", points, tmp_path / "x.csv", "--json").out).values()
    assert usual["log_likelihood"] > odd["log_likelihood"] + 2
    assert "anything but pictures" in cli("complete", points, tmp_path / "x.csv").err


def test_encoded_points_decode_to_themselves(points, cli, tmp_path):
    (tmp_path / "x.csv").write_text("1.1,0.1\n-0.8,-0.2\n")
    assert cli("encode", points, tmp_path / "x.csv", "--out", tmp_path / "codes").code == 0
    again = np.loadtxt(tmp_path / "codes" / "reconstructions" / "points.csv", delimiter=",")
    assert again == pytest.approx(np.array([[1.1, 0.1], [-0.8, -0.2]]), abs=0.05)


def test_the_swiss_roll_is_scored_by_its_histogram(train):
    run = train("model=flow_matching", "data=swiss_roll", "trainer.max_steps=1", "sampler.steps=1")
    (validation,) = record(run)["validations"]
    assert validation["real"]["jensen_shannon"] < 0.025 < 0.2 < validation["metrics"]["jensen_shannon"]


def test_the_commands_for_pictures(pictures, cli, tmp_path):
    picture = to_image(torch.rand(1, 8, 8) * 2 - 1)
    picture.save(file := tmp_path / "x.png")
    assert cli("complete", pictures, file, "-n", 1, "--out", tmp_path / "endings").code == 0
    same = np.array(Image.open(*visible(tmp_path / "endings"))) == np.array(picture)
    assert same[:4].all() and not same[4:].all()
    assert cli("explore", pictures, "--steps", 2, "--out", tmp_path / "walks").code == 0
    assert len(visible(tmp_path / "walks")) == 5
    assert "anything but points" in cli("score", pictures, file).err
    assert (pictures / "samples" / "noise_to_picture").is_dir()
    # The command compares the file with torch before it saves it.
    exported = cli("export", pictures, "sampler.steps=1", "--out", tmp_path / "x.onnx")
    assert "z (batch, 64), labels (batch, 1) -> output (batch, 1, 8, 8)" in exported.out, exported.err


def test_fine_tuning_keeps_the_basis_that_the_weights_were_learned_in(train, pictures):
    tuned = train(*TINY, "data.colours=2", f"init_from={pictures}")
    assert torch.equal(*(genexp.load(run).predictor.preconditioner.basis for run in (pictures, tuned)))


def test_a_small_folder_warns_of_copying(train, tmp_path, capsys):
    for number in range(4):
        to_image(torch.rand(1, 8, 8)).save(tmp_path / f"{number}.png")
    folder = ["data=folder", f"data.path={tmp_path}", "trainer.max_steps=1", "trainer.limit_val_batches=0"]
    train("model=diffusion", *folder)
    assert "copy them" in " ".join("".join(capsys.readouterr()).split())


@pytest.mark.parametrize(
    "setting",
    ["sampler.guidance=3", "sampler.autoguidance=2", "model.label_dropout=0.2", "model.precondition=true"],
)
def test_idle_settings_are_refused(train, setting):
    with pytest.raises(UserError, match="no effect"):
        train("model=flow_matching", *BLOBS, setting)
