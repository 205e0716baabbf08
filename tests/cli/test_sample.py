from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
import torch
from PIL import Image

import genexp
from genexp.data.batches import to_bytes
from genexp.data.io.listing import list_files
from genexp.inference import sample, writing
from tests.support import QUICK, visible

TINY = ["trainer.max_steps=2", "data.batch_size=4", "trainer.limit_val_batches=0"]


@pytest.fixture(scope="module")
def cgan(train):
    return train("model=cgan", *TINY)


@pytest.mark.parametrize("threads_from", [0, 10**6])
def test_files_are_pythons_pictures_however_many_are_drawn(cgan, cli, tmp_path, monkeypatch, threads_from):
    monkeypatch.setattr(sample, "THREADS_FROM", threads_from)
    cli("sample", cgan, "-n", 260, "--seed", 5, "--out", tmp_path, "--device", "cpu")
    written = np.stack([Image.open(path) for path in visible(tmp_path)])
    model = genexp.load(cgan)
    assert (written == to_bytes(model.sample(300, seed=5))[:260, 0].numpy()).all()
    assert not torch.equal(model.sample(3, seed=5), model.sample(3, seed=6))


def test_nothing_is_overwritten(cgan, cli, tmp_path):
    for _ in range(2):
        cli("sample", cgan, "-n", 2, "--out", tmp_path, "--format", "jpg")
        cli("sample", cgan, "--grid", "--out", tmp_path)
    assert sorted(Image.open(path).format for path in visible(tmp_path)) == ["JPEG"] * 4 + ["PNG"] * 2


def test_a_second_draw_into_a_folder_adds_new_pictures(cgan, cli, tmp_path):
    for _ in range(2):
        cli("sample", cgan, "-n", 3, "--out", tmp_path)
    assert len({path.read_bytes() for path in visible(tmp_path)}) == 6


@pytest.mark.parametrize("content", [b"\xef\xbb\xbf7\r\n\r\n 3 \r\n", b"1,digit=7\n2,digit=3\n"])
def test_a_file_of_conditions_gives_one_picture_a_line(cgan, cli, tmp_path, content):
    (tmp_path / "asked.txt").write_bytes(content)
    cli("sample", cgan, "--condition", tmp_path / "asked.txt", "--out", tmp_path / "out")
    assert sorted(path.name for path in visible(tmp_path / "out")) == ["00000_7.png", "00001_3.png"]


def test_an_empty_file_of_conditions_is_named_as_the_cause(cgan, cli, tmp_path):
    (tmp_path / "asked.txt").write_text("\n")
    assert "is empty" in cli("sample", cgan, "--condition", tmp_path / "asked.txt", "--out", tmp_path).err


def test_a_tilde_that_names_no_user_is_part_of_the_name(cgan, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cli("sample", cgan, "--grid", "--out", "~my results")
    assert (tmp_path / "~my results" / "grid.png").exists()


def test_a_jpeg_shows_the_background_through_transparency(tmp_path):
    with (tmp_path / "a.jpg").open("wb") as file:
        writing.media_file(0, "a.jpg", Image.new("RGBA", (8, 8), (255, 0, 0, 0)), (0, 0, 0)).save(file)
    assert Image.open(tmp_path / "a.jpg").getpixel((0, 0)) == (0, 0, 0)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--condition seven", "0, 1, 2"),
        ("--condition " + "7" * 300, "0, 1, 2"),
        ("--temperature 0.5", "means nothing"),
        ("sampler.stpes=3", "means nothing"),
        ("module.lr=1", "no effect"),
        ("model.code_size=3", "does not fit"),
        ("-n 1000000000000", "at most"),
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


def test_seeds_are_not_used_again_after_files_are_deleted(cgan, cli, tmp_path):
    for _ in range(2):
        cli("sample", cgan, "-n", 4, "--out", tmp_path)
    for path in visible(tmp_path)[::2]:
        path.unlink()
    cli("sample", cgan, "-n", 4, "--out", tmp_path)
    assert len({path.read_bytes() for path in visible(tmp_path)}) == len(visible(tmp_path)) == 8


@pytest.mark.parametrize("seed", [(), ("--seed", 0)])
def test_a_stopped_draw_leaves_whole_files_and_is_finished_by_the_same_command(
    cgan, cli, tmp_path, monkeypatch, seed
):
    save, calls = Image.Image.save, iter(range(270))

    def stopping(image, file, **options):
        if next(calls, None) is None:
            file.write(b"half")
            raise KeyboardInterrupt
        save(image, file, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Image.Image, "save", stopping)
        assert cli("sample", cgan, "-n", 300, *seed, "--out", tmp_path / "stopped").code == 130
    assert len(visible(tmp_path / "stopped")) == 270 and not list(tmp_path.rglob("*.partial"))
    assert (
        "270 from an earlier run" in cli("sample", cgan, "-n", 300, *seed, "--out", tmp_path / "stopped").out
    )
    cli("sample", cgan, "-n", 300, *seed, "--out", tmp_path / "whole")
    stopped, whole = (
        {p.name: p.read_bytes() for p in visible(tmp_path / name)} for name in ("stopped", "whole")
    )
    assert stopped == whole


def test_samples_do_not_become_data(cgan, cli, tmp_path):
    Image.new("L", (8, 8)).save(tmp_path / "mine.png")
    cli("sample", cgan, "-n", 3, "--out", tmp_path / "samples")
    assert [file.name for file in list_files(tmp_path, "picture").files] == ["mine.png"]


def test_a_count_that_cannot_fit_is_refused(cgan, cli, tmp_path, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda path: SimpleNamespace(free=10**9))
    assert "Lower -n" in cli("sample", cgan, "-n", 10**8, "--out", tmp_path / "out").err
    with pytest.raises(genexp.UserError, match="of memory"):
        genexp.load(cgan).sample(10**12)
