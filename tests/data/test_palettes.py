import numpy as np
import pytest
import torch

from genexp.data import folder, paired, palette
from genexp.data.batches import to_model_range
from genexp.data.quantise import nearest_colour
from genexp.errors import UserError

COLOURS = "255 255 255\n0 0 0\n254 255 255\n9 80 7\n"


@pytest.fixture
def sprites(tmp_path):
    def write(pixels, colours=COLOURS):
        (tmp_path / "pixel_color.txt").write_bytes(pixels.encode())
        (tmp_path / "colormap.txt").write_bytes(colours.encode())
        return tmp_path

    return write


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_the_nearest_colour_is_exact_under_autocast(device):
    generator = torch.Generator().manual_seed(0)
    x = torch.randint(240, 256, (4, 3, 9, 7), generator=generator)
    colours = torch.randint(240, 256, (167, 3), generator=generator)
    expected = (x[:, None] - colours[..., None, None]).square().sum(2).argmin(1)
    with torch.autocast(device, torch.bfloat16):
        found = nearest_colour(*(to_model_range(values.to(device, torch.uint8)) for values in (x, colours)))
    assert torch.equal(found.cpu(), expected)


@pytest.mark.parametrize("pixels", ["0 1 2 0\n2 2 1 1\n", "\ufeff0;1;2;0;\r\n\r\n 2,\t2  1 1.0"])
def test_the_lectures_files_are_kept_exactly(sprites, pixels):
    data = palette(sprites(pixels))
    colours = np.array(data.spec["x"].palette)
    assert colours.tolist() == [[255, 255, 255], [0, 0, 0], [254, 255, 255], [9, 80, 7]]
    expected = colours[[[[0, 1], [2, 0]], [[2, 2], [1, 1]]]].transpose(0, 3, 1, 2)
    np.testing.assert_array_equal(data.tables[0].arrays["x"], expected)


def test_a_cut_line_is_skipped_and_a_shape_can_be_given(sprites):
    data = palette(sprites("0 1 2 3 0 1\n0 1\n3 3 3 1 1 1"), size=(2, 3))
    assert data.skipped == [{"name": "pixel_color.txt, line 2", "reason": "it has 2 pixels, not 6"}]
    assert data.tables[0].arrays["x"][1, 1].tolist() == [[80] * 3, [0] * 3]


@pytest.mark.parametrize(
    ("pixels", "colours", "message"),
    [
        ("0 1 2 4", COLOURS, "uses colour 4"),
        ("0 1 2 3\n0 1 -1 3", COLOURS, "Line 2 .* '-1'"),
        ("0 1 2", COLOURS, "no square"),
        ("0", "0.5 0.5 1", "whole numbers"),
        ("0", "0 256 0", "R G B"),
    ],
)
def test_damaged_files_are_refused(sprites, pixels, colours, message):
    with pytest.raises(UserError, match=message):
        palette(sprites(pixels, colours))


def test_a_palette_is_clustered_from_the_training_split_alone(draw):
    draw("train/0.png", colour=(200, 0, 0))
    draw("train/1.png", colour=(0, 0, 200))
    data = palette(draw("test/0.png", colour=(150, 90, 0)))
    assert data.spec["x"].palette == ((0, 0, 200), (200, 0, 0))
    assert data.tables[0].read(data.tables[0].splits["test"])["x"][0, :, 0, 0].tolist() == [200, 0, 0]


def test_every_pixel_becomes_its_nearest_of_167_colours(draw):
    draw("white.png", colour=255)
    root = draw(*(f"{i}.png" for i in range(12)))
    data = palette(root)
    colours = np.array(data.spec["x"].palette)
    original = np.moveaxis(folder(root).tables[0].arrays["x"], 1, -1)
    nearest = colours[np.square(original[..., None, :] - colours).sum(-1).argmin(-1)]
    assert len(colours) == 167
    assert [255, 255, 255] in colours.tolist()
    np.testing.assert_array_equal(np.moveaxis(data.tables[0].arrays["x"], 1, -1), nearest)


def test_the_lectures_pictures_can_be_padded(sprites):
    data = palette(sprites("1 1 1 1"), size=(2, 4), fit="pad")
    assert data.tables[0].arrays["x"][0, 0].tolist() == [[255, 0, 0, 255]] * 2


def test_reduced_colours_follow_a_swap(draw):
    draw("A/0.png", colour=10)
    root = draw("B/0.png", colour=20)
    palettes = [paired(root, swap=swap, colours=2).spec["a"].palette for swap in (False, True)]
    assert palettes == [((10,),), ((20,),)]


def test_reduced_colours_follow_the_background_of_an_array(tmp_path):
    np.save(tmp_path / "a.npy", np.zeros((2, 5, 5, 4), np.uint8))
    for colour in ((255, 0, 0), (0, 0, 255)):
        assert folder(tmp_path / "a.npy", background=colour, colours=2).spec["x"].palette == (colour,)
