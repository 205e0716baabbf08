"""What a pixel model asks of its network, and the first layer that the 2-D networks share."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

from genexp.networks.autoregressive.causal import WindowConv, push, smooth_table

PictureShape = tuple[int, int, int]  # height, width, and input features


class Cursor(ABC):
    """Computes a network's features one pixel at a time, from the state that each layer keeps.

    Both methods are replayed from CUDA graphs, so they change that state in place.
    """

    @abstractmethod
    def start_row(self, above: Tensor) -> None:
        """Move to the next row. `above` is the row just finished, (N, W, inputs): zeros at the top."""

    @abstractmethod
    def step(self, previous: Tensor, column: Tensor) -> Tensor:
        """The features (N, outputs) at `column`, an int64 tensor of shape (1,).

        `previous` is the pixel before it in reading order, (N, inputs): zeros for the first.
        """


class PixelNetwork(nn.Module, ABC):
    """(N, H, W, inputs) -> (N, H, W, outputs). A pixel's features depend only on the pixels before it."""

    outputs: int

    @abstractmethod
    def cursor(self, row: Tensor) -> Cursor:
        """A cursor above the first row of pictures whose rows are like `row`, (N, W, inputs)."""


class MaskedConv(nn.Module):
    """A square convolution that sees neither its centre nor anything after it (the paper's mask A).

    Its own row wraps round to the end of the row above. Without that, a row's last pixel would be hidden
    from most of the next row, even in a Diagonal BiLSTM. Each row and each column has a bias of its own,
    which tells the layers where they are.
    """

    def __init__(self, shape: PictureShape, outputs: int, reach: int) -> None:
        super().__init__()
        height, width, inputs = shape
        self.row_bias = nn.Parameter(smooth_table(height, outputs) / 4)
        self.column_bias = nn.Parameter(smooth_table(width, outputs) / 4)
        self.reach = reach
        self.above = WindowConv(inputs, outputs, reach, 2 * reach + 1, bias=False)
        self.left = WindowConv(inputs, outputs, 1, reach, bias=False)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """The part that comes from earlier rows, and the whole."""
        above = self.above.slide(x, self.reach, self.reach, self.reach)[:, :-1]
        above = above + (self.row_bias[:, None] + self.column_bias).to(above.dtype)
        left = self.left.slide(x.flatten(1, 2)[:, None], left=self.reach)[:, 0, :-1]
        return above, above + left.unflatten(1, x.shape[1:3])


class MaskedConvCursor(Cursor):
    def __init__(self, conv: MaskedConv, row: Tensor) -> None:
        n, width, inputs = row.shape
        self.conv = conv
        self.rows = row.new_zeros(n, conv.reach, width, inputs)
        self.lefts = row.new_zeros(n, conv.reach, inputs)
        self.above = row.new_zeros(n, width, conv.above.out_features)
        self.next_row = row.new_zeros(1, dtype=torch.long)

    def start_row(self, above: Tensor) -> None:
        reach = self.conv.reach
        bias = self.conv.row_bias.index_select(0, self.next_row) + self.conv.column_bias
        torch.add(self.conv.above.slide(push(self.rows, above), 0, reach, reach)[:, 0], bias, out=self.above)
        self.next_row.add_(1)

    def step(self, previous: Tensor, column: Tensor) -> Tensor:
        lefts = push(self.lefts, previous).flatten(1)
        return self.above.index_select(1, column)[:, 0].addmm_(lefts, self.conv.left.weight.T)
