import numpy as np
import pytest
import soundfile
import torch
from PIL import Image

import genexp
from genexp.data.batches import to_bytes
from genexp.inference import writing
from tests.support import QUICK

TINY = ["trainer.max_steps=2", "data.batch_size=4", "trainer.limit_val_batches=0"]


@pytest.fixture(scope="module")
def cgan(train):
    return train("model=cgan", *TINY)


@pytest.mark.parametrize("threads_from", [0, 10**6])
def test_files_are_pythons_pictures_however_many_are_drawn(cgan, cli, tmp_path, monkeypatch, threads_from):
    monkeypatch.setattr(writing, "THREADS_FROM", threads_from)
    cli("sample", cgan, "-n", 260, "--seed", 5, "--out", tmp_path, "--device", "cpu")
    written = np.stack([Image.open(path) for path in sorted(tmp_path.iterdir())])
    model = genexp.load(cgan)
    assert (written == to_bytes(model.sample(300, seed=5))[:260, 0].numpy()).all()
    assert not torch.equal(model.sample(3, seed=5), model.sample(3, seed=6))


def test_nothing_is_overwritten(cgan, cli, tmp_path):
    for _ in range(2):
        cli("sample", cgan, "-n", 2, "--out", tmp_path, "--format", "jpg")
        cli("sample", cgan, "--grid", "--out", tmp_path)
    assert sorted(Image.open(path).format for path in tmp_path.iterdir()) == ["JPEG"] * 4 + ["PNG"] * 2


def test_a_second_draw_into_a_folder_adds_new_pictures(cgan, cli, tmp_path):
    for _ in range(2):
        cli("sample", cgan, "-n", 3, "--out", tmp_path)
    assert len({path.read_bytes() for path in tmp_path.iterdir()}) == 6


@pytest.mark.parametrize("content", [b"\xef\xbb\xbf7\r\n\r\n 3 \r\n", b"1,digit=7\n2,digit=3\n"])
def test_a_file_of_conditions_gives_one_picture_a_line(cgan, cli, tmp_path, content):
    (tmp_path / "asked.txt").write_bytes(content)
    cli("sample", cgan, "--condition", tmp_path / "asked.txt", "--out", tmp_path / "out")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["00000_7.png", "00001_3.png"]


def test_an_empty_file_of_conditions_is_named_as_the_cause(cgan, cli, tmp_path):
    (tmp_path / "asked.txt").write_text("\n")
    assert "is empty" in cli("sample", cgan, "--condition", tmp_path / "asked.txt", "--out", tmp_path).err


def test_a_tilde_that_names_no_user_is_part_of_the_name(cgan, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cli("sample", cgan, "--grid", "--out", "~my results")
    assert (tmp_path / "~my results" / "grid.png").exists()


def test_a_jpeg_shows_the_background_through_transparency(tmp_path):
    writing.write(Image.new("RGBA", (8, 8), (255, 0, 0, 0)), tmp_path / "a.jpg", (0, 0, 0))
    assert Image.open(tmp_path / "a.jpg").getpixel((0, 0)) == (0, 0, 0)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--condition seven", "0, 1, 2"),
        ("--condition " + "7" * 300, "0, 1, 2"),
        ("--temperature 0.5", "means nothing"),
        ("--device cuda:99", "no device"),
    ],
)
def test_a_mistake_writes_nothing(cgan, cli, tmp_path, flags, words):
    assert words in cli("sample", cgan, *flags.split(), "--out", tmp_path / "out").err
    assert not (tmp_path / "out").exists()


def test_points_become_a_table_and_sound_becomes_clips(train, cli, tmp_path):
    cli("sample", train(*QUICK, *TINY), "-n", 300, "--out", tmp_path)
    assert np.loadtxt(tmp_path / "samples.csv", delimiter=",").shape == (300, 2)
    cli("sample", train("model=wavenet", *TINY), "-n", 1, "--seconds", 0.01, "--out", tmp_path)
    assert soundfile.info(tmp_path / "00000.wav").duration == pytest.approx(0.01)


def test_python_turns_words_into_labels_and_names_a_wrong_tensor(cgan):
    model = genexp.load(cgan)
    labels = model.labels_for("7", 2)
    assert labels.tolist() == [[7], [7]]
    pictures = model.decode(torch.zeros(2, model.code_size), labels)
    with pytest.raises(genexp.UserError, match="labels_for"):
        model.discriminate(pictures, "7")
    for wrong in (pictures[0], pictures[..., :20], to_bytes(pictures)):
        with pytest.raises(genexp.UserError, match=r"floats of shape \(N, 1, 28, 28\)"):
            model.discriminate(wrong, labels)
