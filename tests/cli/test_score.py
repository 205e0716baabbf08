import csv
import json

import numpy as np
import pytest
import soundfile
import torch
from PIL import Image

import genexp
from genexp.data import digits
from genexp.inference.inputs import read_item
from genexp.models import Vae

QUICK = ("trainer.max_steps=2", "trainer.limit_val_batches=0")


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pictures")
    Image.fromarray(digits().table_of("x").arrays["x"][np.array([0])][0, 0]).save(folder / "数字 [1].png")
    Image.fromarray(np.random.default_rng(0).integers(256, size=(40, 30, 3), dtype=np.uint8)).save(
        folder / "noise.png"
    )
    (folder / "broken.png").write_text("not a picture")
    return folder


@pytest.fixture(scope="module")
def vae(train):
    return train("model=vae", "network=mlp", "data.size=12", "trainer.max_steps=60", QUICK[1])


def test_a_digit_is_likelier_than_noise_and_a_broken_file_is_named(cli, vae, pictures):
    result = cli("score", vae, pictures, "--json")
    scores = json.loads(result.out)
    assert scores.keys() == {"数字 [1].png", "noise.png"}
    assert scores["noise.png"]["log_likelihood"] < 2 * scores["数字 [1].png"]["log_likelihood"] < 0
    assert "broken.png" in result.err


def test_a_file_scores_the_same_alone(cli, vae, pictures):
    header, row = cli("score", vae, pictures / "数字 [1].png").out.splitlines()
    assert header.split() == ["log_likelihood", "file"]
    assert row in cli("score", vae, pictures).out.splitlines()


@pytest.mark.parametrize("name", ["broken.png", "missing.png"])
def test_nothing_to_score_is_an_error(cli, vae, pictures, name):
    result = cli("score", vae, pictures / name)
    assert (result.code, result.out) == (1, "")
    assert name in result.err


def test_points_come_from_a_text_file(cli, train, tmp_path):
    run, file = train("model=energy", "data=ring", *QUICK), tmp_path / "points.csv"
    file.write_text("1,0\n0.5, -0.5\n")
    expected = genexp.load(run, "cpu").discriminate(torch.tensor([[1, 0], [0.5, -0.5]])).tolist()
    scores = json.loads(cli("score", run, file, "--json").out)
    assert [scores[f"points.csv:{line}"]["discriminator"] for line in (1, 2)] == pytest.approx(
        expected, abs=1e-5
    )
    file.write_text("1,0\n1,2,3\n")
    assert "Line 2" in cli("score", run, file, "--json").err


def test_a_score_that_is_not_finite_is_null_in_json(cli, vae, pictures, monkeypatch):
    monkeypatch.setattr(Vae, "log_likelihood", lambda *_: torch.tensor([-torch.inf]))
    assert json.loads(cli("score", vae, pictures, "--json").out)["noise.png"] == {"log_likelihood": None}


def test_a_conditional_discriminator_needs_the_condition_and_uses_it(cli, train, pictures):
    run = train("model=cgan", "data.size=12", *QUICK)
    assert "condition" in cli("score", run, pictures).err
    zero, one = (cli("score", run, pictures, "--condition", digit) for digit in "01")
    assert zero.code == one.code == 0
    assert zero.out != one.out


def test_sound_is_also_scored_per_sample(cli, train, tmp_path):
    run = train("model=wavenet", "data.batch_size=1", *QUICK)
    soundfile.write(
        tmp_path / "a.wav", np.sin(np.arange(333) / 5) / 2, genexp.load(run).spec["x"].sample_rate
    )
    scores = json.loads(cli("score", run, tmp_path, "--json").out)["a.wav"]
    assert scores["bits_per_sample"] == pytest.approx(-scores["log_likelihood"] / np.log(2) / 333)


def test_a_model_with_no_score_is_refused(cli, train, pictures):
    assert "cannot score" in cli("score", train("model=supervised", "data.size=12", *QUICK), pictures).err


def test_a_file_is_fitted_as_the_training_pictures_were(train, pictures):
    run = train("model=vae", "data=folder", f"data.path={pictures}", "data.size=8", "data.fit=pad", *QUICK)
    item = read_item(pictures / "noise.png", genexp.load(run).spec["x"])
    assert (item[:, :, 0] == 1).all()  # the white margin of a tall picture


def test_an_autoencoder_ranks_a_folder_the_oddest_first(cli, train, tmp_path):
    run = train("model=autoencoder", "network=mlp", "data.size=12", "trainer.max_steps=60", QUICK[1])
    (tmp_path / "in").mkdir()
    for number, digit in enumerate(digits().table_of("x").arrays["x"][np.arange(40) * 100]):
        Image.fromarray(digit[0]).save(tmp_path / "in" / f"{number}.png")
    Image.new("L", (28, 28), "white").save(tmp_path / "in" / "=white.png")
    assert cli("score", run, tmp_path / "in", "--out", tmp_path / "out").code == 0
    header, *rows = csv.reader((tmp_path / "out" / "scores.csv").read_text().splitlines())
    errors = [float(row[2]) for row in rows]
    assert header == ["rank", "file", "squared_error"] and rows[0][:2] == ["1", "'=white.png"]
    assert len(errors) == 41 and errors == sorted(errors, reverse=True)
    assert Image.open(tmp_path / "out" / "extremes.png").width > 8 * 12
    assert "no effect" in cli("score", run, tmp_path / "in", "--seed", 1).err
