import numpy as np
import pytest
import soundfile
from PIL import Image

from genexp.inference import complete
from genexp.models import WaveNet
from tests.support import visible

QUICK = ("trainer.max_steps=1", "trainer.limit_val_batches=0")


@pytest.fixture(scope="module")
def painter(train):
    return train("model=pixel_cnn", "data=colour_digits", "data.size=8", "model.network.layers=1", *QUICK)


@pytest.fixture(scope="module")
def grey_painter(train):
    return train("model=pixel_rnn", "data.size=8", "model.network.layers=1", "model.conditional=true", *QUICK)


@pytest.fixture(scope="module")
def singer(train):
    return train("model=wavenet", "data.window=64", "data.count=20", "model.layers=2", *QUICK)


def noise(*shape):
    return np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)


def pixels_in(folder):
    return [np.array(Image.open(path)) for path in sorted(folder.glob("*.png"))]


@pytest.mark.parametrize(
    "run, shape, top",
    [
        ("painter", (8, 8, 3), 2),
        ("painter", (50, 37, 3), 13),
        ("grey_painter", (8, 8), 2),
        ("grey_painter", (16, 16, 3), 4),
    ],
)
def test_the_top_is_untouched_and_the_endings_differ(cli, request, tmp_path, run, shape, top):
    picture = noise(*shape)
    Image.fromarray(picture).save(tmp_path / "照片.png")
    run = request.getfixturevalue(run)
    assert (
        cli("complete", run, tmp_path / "照片.png", "--keep", 0.25, "-n", 3, "--out", tmp_path / "out").code
        == 0
    )
    endings = pixels_in(tmp_path / "out")
    assert len({ending.tobytes() for ending in endings}) == 3
    for ending in endings:
        assert ending.shape == shape
        assert np.array_equal(ending[:top], picture[:top])
        assert not np.array_equal(ending[top], picture[top])


def test_the_hidden_part_has_no_effect(cli, grey_painter, tmp_path):
    picture = noise(40, 40)
    for name, hidden in (("black", 0), ("white", 255)):
        picture[20:] = hidden
        Image.fromarray(picture).save(tmp_path / "picture.png")
        cli("complete", grey_painter, tmp_path / "picture.png", "-n", 16, "--out", tmp_path / name)
    assert len(pixels_in(tmp_path / "black")) == 16
    assert np.array_equal(pixels_in(tmp_path / "black"), pixels_in(tmp_path / "white"))


def test_a_folder_skips_what_is_broken_and_nothing_is_overwritten(cli, painter, tmp_path):
    (tmp_path / "in").mkdir()
    for name in ("a.png", "a.jpg"):
        Image.fromarray(noise(8, 8, 3)).save(tmp_path / "in" / name)
    (tmp_path / "in" / "broken.png").write_text("no picture")
    for seed, runs in ((0, 1), (0, 1), (1, 2)):
        result = cli("complete", painter, tmp_path / "in", "-n", 1, "--seed", seed, "--out", tmp_path / "out")
        assert result.code == 0
        assert "broken.png" in result.err
        assert len(pixels_in(tmp_path / "out")) == 2 * runs


def test_earlier_endings_are_not_completed_again(cli, painter, tmp_path):
    Image.fromarray(noise(8, 8, 3)).save(tmp_path / "a.png")
    for seed in range(2):
        cli("complete", painter, tmp_path, "-n", 1, "--seed", seed, "--out", tmp_path / "out")
    assert [path.name for path in visible(tmp_path / "out")] == ["a_1.png", "a_1_2.png"]


@pytest.mark.parametrize("flags, kept, length", [((), 50, 100), (("--seconds", 0.01), 100, 140)])
def test_a_sound_keeps_its_start_sample_for_sample(cli, singer, tmp_path, flags, kept, length):
    clip = np.random.default_rng(0).integers(-32768, 32768, 100, dtype=np.int16)
    soundfile.write(tmp_path / "clip.wav", clip, 4000)
    assert cli("complete", singer, tmp_path / "clip.wav", *flags, "--out", tmp_path).code == 0
    ending, rate = soundfile.read(tmp_path / "clip_4.wav", dtype="int16")
    assert (rate, len(ending)) == (4000, length)
    assert np.array_equal(ending[:kept], clip[:kept])
    assert ending[kept:].any()


@pytest.mark.parametrize(
    "run, name, flags, cure",
    [
        ("painter", "a.png", ("--keep", 50), "from 0 to 1"),
        ("painter", "a.png", ("--keep", 0.95), "lower it"),
        ("painter", "a.png", ("-n", 0), "at least 1"),
        ("painter", "a.png", ("--seconds", 1), "means nothing"),
        ("painter", "a.png", ("--temperature", -1), "from 0 up"),
        ("painter", "a.png", ("--condition", "7"), "not conditional"),
        ("painter", "a.wav", (), "no picture files"),
        ("singer", "a.wav", ("--seconds", 1e12), "Lower --seconds"),
        ("singer", "a.wav", ("--keep", 1), "--seconds"),
    ],
)
def test_mistakes_are_explained(cli, request, tmp_path, run, name, flags, cure):
    Image.fromarray(noise(8, 8, 3)).save(tmp_path / "a.png")
    soundfile.write(tmp_path / "a.wav", np.zeros(10), 4000)
    result = cli("complete", request.getfixturevalue(run), tmp_path / name, *flags, "--out", tmp_path / "out")
    assert result.code != 0
    assert cure in result.err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("flags", [("--keep", 0.99), ("--seconds", 0.01)])
def test_the_end_of_a_long_recording_gives_what_all_of_it_would(cli, singer, tmp_path, monkeypatch, flags):
    soundfile.write(tmp_path / "long.wav", np.random.default_rng(0).uniform(-1, 1, 5000), 4000)
    cli("complete", singer, tmp_path / "long.wav", *flags, "-n", 1, "--out", tmp_path / "all")
    lengths, symbols = [], WaveNet._extend
    monkeypatch.setattr(complete, "FEWEST_HEARD", 0)
    monkeypatch.setattr(
        WaveNet, "_extend", lambda m, x, *rest: lengths.append(x.shape[2]) or symbols(m, x, *rest)
    )
    cli("complete", singer, tmp_path / "long.wav", *flags, "-n", 1, "--out", tmp_path / "end")
    assert lengths == [16 * 64]
    assert (tmp_path / "end" / "long_1.wav").read_bytes() == (tmp_path / "all" / "long_1.wav").read_bytes()
