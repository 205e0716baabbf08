"""Points come in any units. Networks, rates and penalties work best in one."""

import torch
from torch import Tensor, nn

from genexp.data.spec import Field


class Standardise(nn.Module):
    """Takes points to mean 0 and variance 1, and back. Items with a fixed range pass untouched."""

    centre: Tensor
    scale: Tensor

    def __init__(self, field: Field) -> None:
        super().__init__()
        self.active = field.value_range is None
        if self.active:
            self.register_buffer("centre", torch.zeros(field.shape))
            self.register_buffer("scale", torch.ones(field.shape))

    def fit(self, x: Tensor) -> None:
        deviation, centre = torch.std_mean(x, dim=0, correction=0)
        self.centre.copy_(centre)
        self.scale.copy_(torch.where(deviation > 0, deviation, 1))

    def forward(self, x: Tensor) -> Tensor:
        return (x - self.centre) / self.scale if self.active else x

    def restore(self, x: Tensor) -> Tensor:
        return torch.addcmul(self.centre, x, self.scale) if self.active else x
