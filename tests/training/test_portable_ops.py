"""The stand-ins give torch's own values and gradients, without the kernels that they replace."""

from functools import partial

import pytest
import torch
from torch.nn import functional as F

from genexp.training.capture_check import Trace
from genexp.training.portable_ops import PortableOps
from tests.support import unportable

GRID = torch.rand(2, 4, 5, 2, generator=torch.Generator().manual_seed(0)) * 2.6 - 1.3
OPERATIONS = [
    partial(F.interpolate, size=(4, 13), mode="bilinear", antialias=True),
    partial(F.interpolate, size=12, mode="bicubic", align_corners=True),
    partial(F.interpolate, size=(3, 4), mode="area"),
    partial(F.adaptive_avg_pool2d, output_size=4),
    torch.nn.AdaptiveAvgPool2d((None, 11)),
    partial(F.pad, pad=(1, 3, 0, 2), mode="reflect"),
    lambda x: F.pad(x[:, None], (0, 0, 2, 2, 1, 1), "reflect"),
    partial(F.grid_sample, grid=GRID, align_corners=False),
    partial(F.grid_sample, grid=GRID, padding_mode="border", align_corners=True),
]


@pytest.mark.parametrize("operation", OPERATIONS)
def test_a_stand_in_equals_torchs_own(operation):
    x = torch.randn(2, 3, 7, 9, generator=torch.Generator().manual_seed(1), requires_grad=True)

    def with_gradient(y):
        return y, torch.autograd.grad(y.sin().sum(), x)

    with Trace() as own:
        expected = with_gradient(operation(x))
    with Trace() as trace:
        with PortableOps():
            y = operation(x)
        found = with_gradient(y)
    torch.testing.assert_close(found, expected)
    assert (bool(unportable(own)), unportable(trace), trace.obstacle) == (True, set(), None)
