import pytest
import torch

from genexp.errors import UserError
from genexp.losses.augment import RandomChange


def augmented(kinds, x, *condition):
    return RandomChange(kinds, x)(x, *condition)


@pytest.fixture
def x():
    torch.manual_seed(0)
    return torch.rand(32, 3, 16, 24) + 0.1


def test_colour_is_brightness_then_saturation_then_contrast(x):
    torch.manual_seed(1)
    brightness, saturation, contrast = torch.rand(3, len(x), 1, 1, 1)
    expected = x + brightness - 0.5
    expected = torch.lerp(expected.mean(1, keepdim=True), expected, 2 * saturation)
    expected = torch.lerp(expected.mean((1, 2, 3), keepdim=True), expected, contrast + 0.5)
    torch.manual_seed(1)
    torch.testing.assert_close(augmented(["colour"], x)[0], expected)


def test_each_picture_gets_a_shift_of_its_own(x):
    padded = torch.nn.functional.pad(x, (3, 3, 2, 2))
    places = [(i, j) for i in range(5) for j in range(7)]
    found = [
        [(i, j) for i, j in places if torch.equal(after, before[:, i : i + 16, j : j + 24])]
        for before, after in zip(padded, augmented(["shift"], x)[0], strict=True)
    ]
    assert all(len(matches) == 1 for matches in found)
    assert len({matches[0] for matches in found}) > 10


def test_cutout_blanks_at_most_a_quarter_and_passes_the_gradient_of_the_rest(x):
    (cut,) = augmented(["cutout"], x.requires_grad_())
    cut.sum().backward()
    blank = (cut == 0).float().mean((1, 2, 3))
    assert blank.max() == 0.25 and blank.min() >= 0.05
    assert torch.equal(x.grad, (cut == x).float())


def test_a_picture_condition_moves_with_x_and_labels_stay(x):
    labels = torch.arange(len(x))[:, None]
    moved, condition, same = augmented(["shift", "cutout"], x, x[:, :1], labels)
    assert torch.equal(moved[:, :1], condition) and not torch.equal(moved, x)
    assert same is labels


def test_points_are_refused():
    with pytest.raises(UserError, match="needs pictures"):
        augmented(["shift"], torch.zeros(4, 2))


@pytest.mark.parametrize(
    ("kinds", "untouched"),
    [(["colour"], 0.7), (["shift"], 0.71), (["cutout"], 0.7), (["colour", "shift", "cutout"], 0.35)],
)
def test_each_kind_is_applied_with_the_probability_on_its_own(x, kinds, untouched):
    x = x.repeat(40, 1, 1, 1)
    (changed,) = RandomChange(kinds, x, 0.3)(x)
    is_same = (changed - x).abs().amax((1, 2, 3)) < 1e-5
    assert is_same.float().mean() == pytest.approx(untouched, abs=0.04)


def test_colour_leaves_opacity_alone(x):
    x = torch.cat([x, x[:, :1]], 1)
    assert torch.equal(augmented(["colour"], x)[0][:, 3], x[:, 3])
