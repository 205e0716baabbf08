import numpy as np
import pytest
import torch

from genexp.data.augmentation import flip_and_jitter
from genexp.training.sampler import InfiniteSampler


@pytest.mark.parametrize(("count", "per_step", "world_size"), [(10, 3, 2), (3, 8, 1), (64, 4, 4), (1, 2, 2)])
def test_ranks_together_read_every_row_once_an_epoch(count, per_step, world_size):
    orders = [InfiniteSampler(count, per_step, rank, world_size, 7) for rank in range(world_size)]
    stream = np.stack([order.at(range(count)) for order in orders], 1).reshape(-1, count)
    assert (np.sort(stream) == np.arange(count)).all()
    assert count < 4 or (stream[0] != stream[1]).any()


def test_a_step_reads_the_same_rows_however_it_is_reached():
    assert (
        InfiniteSampler(50, 8, 0, 1, 7).at(range(40))[31:]
        == InfiniteSampler(50, 8, 0, 1, 7).at(range(31, 40))
    ).all()


def test_half_the_pictures_are_mirrored():
    torch.manual_seed(0)
    x = torch.randn(400, 3, 4, 5)
    result = flip_and_jitter({"x": x}, flip=True, jitter=1.0)["x"]
    same, mirrored = ((result == each).flatten(1).all(1) for each in (x, x.flip(3)))
    assert (same ^ mirrored).all()
    assert 160 < mirrored.sum() < 240


def test_jitter_crops_both_pictures_of_a_pair_alike_and_stays_inside():
    torch.manual_seed(0)
    ramp = torch.arange(40.0).expand(50, 1, 40, 40)
    result = flip_and_jitter({"a": ramp, "b": -ramp}, flip=False, jitter=1.25)
    torch.testing.assert_close(result["a"], -result["b"])
    slopes = result["a"].diff(dim=3)[..., 1:-1]
    torch.testing.assert_close(slopes, torch.full_like(slopes, 1 / 1.25), atol=1e-4, rtol=0)
    assert result["a"][:, 0, 0, 0].std() > 1
