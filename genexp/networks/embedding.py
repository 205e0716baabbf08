"""Labels as vectors."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn


class LabelEmbedding(nn.Module):
    """(..., attributes) int64 -> (..., size): the sum of one learned vector per attribute's value.

    So a combination of values that training never saw still has a meaning. It starts at unit variance.
    """

    first_rows: Tensor
    data_buffers = ("first_rows",)

    def __init__(self, class_counts: Sequence[int], size: int) -> None:
        super().__init__()
        self.table = nn.Embedding(sum(class_counts), size)
        nn.init.normal_(self.table.weight, std=len(class_counts) ** -0.5)
        self.register_buffer("first_rows", torch.tensor([0, *class_counts[:-1]]).cumsum(0))

    def forward(self, labels: Tensor) -> Tensor:
        return self.table(labels + self.first_rows).sum(-2)
