import pytest
import torch

from genexp.models.translation.history_pool import HistoryPool


def numbered(start, n):
    return torch.arange(start, start + n).float().reshape(n, 1, 1, 1)


@pytest.mark.parametrize("batch_size", [1, 3, 10, 16])
def test_every_fake_is_shown_once_or_is_still_in_the_pool(batch_size):
    torch.manual_seed(0)
    pool = HistoryPool(10, (1, 1, 1))
    shown = torch.cat([pool(numbered(i * batch_size, batch_size)) for i in range(40)]).flatten().tolist()
    assert shown[:10] == list(range(10))
    assert sorted(shown[10:] + pool.pictures.flatten().tolist()) == list(range(40 * batch_size))


def test_half_of_what_a_full_pool_shows_is_old():
    torch.manual_seed(0)
    pool = HistoryPool(50, (1, 1, 1))
    old = torch.cat([pool(new := numbered(8 * i, 8)) != new for i in range(300)])
    assert old[50:].float().mean() == pytest.approx(0.5, abs=0.04)


def test_the_pool_is_training_state_and_can_be_turned_off():
    assert not HistoryPool(5, (1, 1, 1)).state_dict()
    assert HistoryPool(0, (1, 1, 1))(numbered(0, 4)).equal(numbered(0, 4))
