import numpy as np
import pytest
import torch
from scipy.linalg import sqrtm
from scipy.spatial import KDTree
from sklearn.metrics.pairwise import polynomial_kernel

from genexp.data import grid
from genexp.evaluation import distances
from genexp.evaluation.metrics.modes import mode_scores
from genexp.evaluation.metrics.swd import Descriptors, sliced_wasserstein


@pytest.fixture
def sets():
    torch.manual_seed(0)
    return torch.randn(300, 5) @ torch.randn(5, 5), torch.randn(200, 5) @ torch.randn(5, 5) + 0.5


def test_frechet_distance_equals_the_textbook_formula(sets):
    (mean_x, cov_x), (mean_y, cov_y) = ((s.numpy().mean(0), np.cov(s.numpy().T)) for s in sets)
    expected = np.square(mean_x - mean_y).sum() + np.trace(cov_x + cov_y - 2 * sqrtm(cov_x @ cov_y).real)
    assert distances.frechet_distance(*sets) == pytest.approx(expected, rel=1e-5)


def test_frechet_distance_with_fewer_items_than_features():
    x = torch.randn(4, 50, generator=torch.Generator().manual_seed(0))
    assert distances.frechet_distance(x, x + 2) == pytest.approx(50 * 2**2, abs=1e-3)


def test_kid_is_the_unbiased_mmd(sets):
    x, y = (s.double().numpy() for s in sets)
    within = [polynomial_kernel(s)[~np.eye(len(s), dtype=bool)].mean() for s in (x, y)]
    assert distances.kernel_distance(*sets) == pytest.approx(sum(within) - 2 * polynomial_kernel(x, y).mean())


def test_kid_in_blocks_is_about_zero_for_one_distribution():
    x, y = torch.randn(2, 3000, 8, generator=torch.Generator().manual_seed(0))
    assert abs(distances.kernel_distance(x, y)) < 0.01 < distances.kernel_distance(x + 0.2, y)
    assert abs(distances.kernel_distance(x, y[:900])) < 0.01 < distances.kernel_distance(x + 0.2, y[:900])


def test_chamfer_distance_equals_a_tree_search(sets, monkeypatch):
    monkeypatch.setattr(distances, "BLOCK", 64)
    x, y = sets
    expected = KDTree(x).query(y)[0].mean() + KDTree(y).query(x)[0].mean()
    assert distances.chamfer_distance(x, y) == pytest.approx(expected)


def test_precision_sees_stray_samples_and_recall_missing_ones(monkeypatch):
    monkeypatch.setattr(distances, "BLOCK", 7)
    real = torch.arange(20.0)[:, None]
    # The last ball is centred on 9.1, and its third neighbour is 3 away: it reaches 12.
    assert distances.precision_and_recall(real[:10] + 0.1, real) == pytest.approx((1, 13 / 20))
    assert distances.precision_and_recall(torch.cat([real, real[:5] + 100]), real) == pytest.approx((0.8, 1))


def test_swd_of_a_shift_is_its_mean_projection(sets):
    x = sets[0][:, :2]
    assert sliced_wasserstein(x, x + torch.tensor([3.0, 4.0])) == pytest.approx(5 * 2 / np.pi, rel=0.08)
    assert sliced_wasserstein(x, x.flip(0).repeat(3, 1)) == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("shape", [(1, 1, 1), (3, 5, 40), (4, 33, 17)])
def test_swd_takes_pictures_of_any_shape(shape):
    x = torch.rand(3, *shape, generator=torch.Generator().manual_seed(0))
    assert sliced_wasserstein(x, x) == 0 < sliced_wasserstein(x, x[:2] / 2)


def test_swd_is_the_same_for_a_set_that_comes_in_batches():
    x, y = torch.rand(2, 23, 3, 30, 30, generator=torch.Generator().manual_seed(0))
    assert sliced_wasserstein(Descriptors(23, x.split(5)), y) == pytest.approx(sliced_wasserstein(x, y))


def test_mode_scores_of_the_data_and_of_three_faults():
    data = grid(count=25_000)
    field, table = data.spec["x"], data.tables[0]
    points = torch.tensor(table.arrays["x"])
    centres = (points / 2).round() * 2
    own = mode_scores(points, field)
    expected = {"modes": 25, "good_share": 1 - np.exp(-4.5), "spread": 1, "mode_distance": 0.015}
    assert own == pytest.approx(expected, abs=0.01)

    dropped = mode_scores(points[centres[:, 0] < 3], field)
    stray = mode_scores(torch.cat([points, points[:6250] + 1]), field)
    tight = mode_scores(torch.lerp(centres, points, 0.5) + 0.01, field)
    assert dropped["modes"] == 20
    assert stray["good_share"] == pytest.approx(0.8 * own["good_share"])
    assert tight["spread"] == pytest.approx(0.5, abs=0.03)
    assert all(fault["mode_distance"] > 0.2 for fault in (dropped, stray, tight))
    assert mode_scores(points + 1, field)["modes"] == 0
