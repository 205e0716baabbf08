import numpy as np
import pytest
from PIL import Image

from genexp.data import palette
from tests.support import checkpoint

QUICK = (
    "model=pixel_transformer",
    "model.network.layers=1",
    "trainer.max_steps=1",
    "trainer.limit_val_batches=0",
)
COLOURS = np.array([(255, 255, 255), (200, 0, 0), (0, 0, 90), (0, 70, 0), (200, 0, 0)])  # 4 is 1 again
LINES = np.random.default_rng(0).integers(5, size=(70, 20))


@pytest.fixture(scope="module")
def run(train, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sprites")
    np.savetxt(folder / "colormap.txt", COLOURS, "%d")
    np.savetxt(folder / "pixel_color.txt", LINES, "%d")
    return train(*QUICK, "data=palette", f"data.path={folder}", "data.size=[5,4]")


@pytest.fixture
def complete(cli, run, tmp_path):
    def call(lines, *flags, out="out"):
        (tmp_path / "tops.txt").write_text("\r\n".join(" ".join(map(str, line)) for line in lines))
        return cli("complete", run, tmp_path / "tops.txt", *flags, "--out", tmp_path / out)

    return call


def test_the_transformer_gets_its_pointer_on_data_with_a_palette(run):
    assert checkpoint(run)["config"]["model"]["output"] == "pointer"


def test_each_line_is_finished_in_its_place(complete, tmp_path):
    given = [line[: 4 if number == 3 else 12] for number, line in enumerate(LINES)]
    assert complete(given, "-n", 2).code == 0
    first, second = (np.loadtxt(tmp_path / "out" / f"tops_{n}.txt", int) for n in (1, 2))
    assert first.shape == second.shape == (70, 20)
    for top, *endings in zip(given, first, second, strict=True):
        assert all(np.array_equal(ending[: len(top)], top) for ending in endings)
    assert (first[:, 12:] != second[:, 12:]).any(1).all()
    assert (first[3, 4:12] != second[3, 4:12]).any()


def test_a_line_gets_the_ending_of_its_picture(cli, run, complete, tmp_path):
    Image.fromarray(COLOURS[LINES[0]].reshape(5, 4, 3).astype("uint8")).save(tmp_path / "a.png")
    flags = "-n", 1, "--keep", 0.6
    cli("complete", run, tmp_path / "a.png", *flags, "--out", tmp_path / "picture")
    complete(LINES[:1], *flags)
    expected = np.array(Image.open(tmp_path / "picture" / "a_1.png")).reshape(20, 3)
    assert np.array_equal(COLOURS[np.loadtxt(tmp_path / "out" / "tops_1.txt", int)], expected)


def test_a_repeat_adds_nothing_and_other_lines_overwrite_nothing(complete, tmp_path):
    complete(LINES[:2], "-n", 1)
    before = (tmp_path / "out" / "tops_1.txt").read_text()
    assert "already holds" in complete(LINES[:2], "-n", 1).err
    complete(LINES[2:4], "-n", 1)
    assert (tmp_path / "out" / "tops_1.txt").read_text() == before
    names = sorted(path.name for path in (tmp_path / "out").glob("tops*"))
    assert names == ["tops_1.png", "tops_1.txt", "tops_1_2.png", "tops_1_2.txt"]


@pytest.mark.parametrize(
    "line, flags, cure",
    [
        ([0] * 21, (), "5 x 4"),
        ([0] * 7, (), "whole rows of 4"),
        ([0] * 8, ("--keep", 0.6), "needs 12"),
        ([0] * 20, ("--keep", 1), "lower it"),
        ([0, 0, 5, 0], (), "from 0 to 4"),
        ([0, 0, -1, 0], (), "whole numbers"),
    ],
)
def test_a_bad_line_refuses_the_file(complete, tmp_path, line, flags, cure):
    result = complete([LINES[0], line], *flags)
    assert result.code != 0
    assert cure in result.err
    assert not (tmp_path / "out").exists()


def test_sampled_lines_are_the_sampled_pictures_and_can_be_read_as_data(cli, run, tmp_path):
    for form in ("txt", "png"):
        assert cli("sample", run, "-n", 12, "--seed", 1, "--format", form, "--out", tmp_path / form).code == 0
    pictures = np.stack([Image.open(path) for path in sorted((tmp_path / "png").glob("*.png"))])
    lines, colours = (
        np.loadtxt(tmp_path / "txt" / name, int) for name in ("pixel_color.txt", "colormap.txt")
    )
    assert np.array_equal(colours, COLOURS)
    assert np.array_equal(colours[lines].reshape(pictures.shape), pictures)
    assert np.array_equal(palette(tmp_path / "txt", size=[5, 4]).spec["x"].palette, COLOURS)


def test_lines_need_a_palette_and_no_grid(cli, train, run, tmp_path):
    grey, out = train(*QUICK, "data.size=4"), ("--out", tmp_path / "out")
    (tmp_path / "a.txt").write_text("0 0 0 0")
    assert "data=palette" in cli("complete", grey, tmp_path / "a.txt", *out).err
    assert "data=palette" in cli("sample", grey, "--format", "txt", *out).err
    assert "Leave one out" in cli("sample", run, "--format", "txt", "--grid", *out).err
    assert "absent.txt" in cli("complete", run, tmp_path / "absent.txt", *out).err
    assert not (tmp_path / "out").exists()
