"""Points come in any units. Networks, learning rates and penalties work best in one."""

import torch
from torch import Tensor, nn

from genexp.data.spec import Field


class Standardise(nn.Module):
    """x -> (x - centre) / scale for each column of points, and back. Pictures and sound pass untouched.

    A constant column has a scale of 0. It is only centred, and `restore` gives back its one value.
    """

    centre: Tensor
    scale: Tensor

    def __init__(self, field: Field | None) -> None:
        super().__init__()
        shape = field.shape if field and field.kind == "points" else ()
        self.active = bool(shape)
        if self.active:
            self.register_buffer("centre", torch.zeros(shape))
            self.register_buffer("scale", torch.ones(shape))

    def fit(self, x: Tensor) -> None:
        """Give each column of `x` mean 0 and variance 1."""
        deviation, mean = torch.std_mean(x.double(), dim=0, correction=0)
        self.centre.copy_(mean)
        self.scale.copy_(deviation)

    def fit_range(self, x: Tensor, limit: float) -> None:
        """Make each column of `x` run from -`limit` to `limit`."""
        low, high = x.double().aminmax(dim=0)
        self.centre.copy_((low + high) / 2)
        self.scale.copy_((high - low) / (2 * limit))

    def forward(self, x: Tensor) -> Tensor:
        return (x - self.centre) / self._divisor() if self.active else x

    def restore(self, x: Tensor) -> Tensor:
        return torch.addcmul(self.centre, x, self.scale) if self.active else x

    def restore_nll(self, nll: Tensor) -> Tensor:
        """-log density of standardised items -> that in the data's units, by the change of variables."""
        return nll + self._divisor().log().sum() if self.active else nll

    def pin_constants(self, gaussians: Tensor) -> Tensor:
        """Means then log-variances, (..., 2 D), with N(0, 1) for each constant column.

        Its learned variance would vanish, and its gradient then drown those of the other columns.
        """
        return gaussians * (self.scale != 0).repeat(2) if self.active else gaussians

    def _divisor(self) -> Tensor:
        return self.scale.masked_fill(self.scale == 0, 1)
