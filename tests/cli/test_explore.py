import numpy as np
import pytest
import torch
from PIL import Image

import genexp
from genexp.evaluation.media import to_image
from tests.support import visible

QUICK = ("trainer.max_steps=2", "trainer.limit_val_batches=0")


@pytest.fixture(scope="module")
def vae(train):
    return train("model=vae", "data.size=12", *QUICK)


def test_it_writes_grids_and_animations_and_replaces_nothing(cli, vae, tmp_path):
    for steps in (5, 5, 4):
        assert cli("explore", vae, "--out", tmp_path, "--dims", 3, 7, "--steps", steps).code == 0
    assert len(visible(tmp_path)) == 10
    assert Image.open(tmp_path / "sweep_3_7.png").size == (72, 72)
    assert Image.open(tmp_path / "sweep_3_7.gif").n_frames > 2
    assert Image.open(tmp_path / "sweep_3_7_2.png").size == (58, 58)


def test_an_interpolation_between_files_starts_and_ends_at_their_reconstructions(cli, vae, tmp_path):
    x = torch.tensor([-1.0, 1.0]).view(2, 1, 1, 1).expand(2, 1, 12, 12)
    files = [tmp_path / "black.png", tmp_path / "white.png"]
    for picture, file in zip(x, files, strict=True):
        to_image(picture).save(file)
    cli("explore", vae, "--out", tmp_path, "--between", *files)
    row, model = (
        np.array(Image.open(tmp_path / "interpolation.png"), int)[2:-2, 2:-2],
        genexp.load(vae, "cpu"),
    )
    for cell, picture in zip((row[:, :12], row[:, -12:]), model.decode(model.encode(x)), strict=True):
        assert abs(cell - np.array(to_image(picture))).max() <= 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--dims", 0, 10], "0 to 9"),
        (["--dims", 2, 2], "different"),
        (["--steps", 1], "--steps"),
        (["--condition", "7"], "not conditional"),
        (["--between", "missing.png", "missing.png"], "missing.png"),
    ],
)
def test_mistakes_are_named_and_nothing_is_written(cli, vae, tmp_path, options, message):
    result = cli("explore", vae, "--out", tmp_path / "out", *options)
    assert result.code == 1
    assert message in result.err
    assert not (tmp_path / "out").exists()


def test_a_condition_changes_what_a_conditional_model_shows(cli, train, tmp_path):
    run = train("model=cgan", "data.size=12", *QUICK)
    for digit in "01":
        cli("explore", run, "--out", tmp_path / digit, "--condition", digit)
    assert len({(tmp_path / digit / "interpolation.png").read_bytes() for digit in "01"}) == 2


def test_points_are_drawn_as_paths(cli, train, tmp_path):
    assert cli("explore", train("model=gan", "data=ring", *QUICK), "--out", tmp_path).code == 0
    assert Image.open(tmp_path / "interpolation.gif").n_frames > 2


def test_a_model_with_no_code_is_refused(cli, train, tmp_path):
    assert "cannot explore" in cli("explore", train("model=gmm", "data=ring", *QUICK), "--out", tmp_path).err
