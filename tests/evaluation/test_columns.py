import torch

from genexp.evaluation.accumulator import Accumulator


def test_rows_are_kept_in_order_and_seldom_moved():
    columns, places = Accumulator(), set()
    numbers = torch.arange(3000.0).view(-1, 3)
    for rows in (numbers[:0], *numbers.split(7)):
        columns.add(whole=rows, first=rows[:, 0])
        places.add(columns["whole"].data_ptr())
    assert torch.equal(columns["whole"], numbers)
    assert columns.means() == {"whole": 1499.5, "first": 1498.5}
    assert len(places) <= 10
