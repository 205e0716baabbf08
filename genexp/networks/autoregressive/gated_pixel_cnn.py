"""The gated PixelCNN of van den Oord et al. (2016): two stacks of convolutions, and no blind spot."""

from typing import Annotated, Any

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from genexp.networks.autoregressive.causal import WindowConv, gate, push
from genexp.networks.pixel_network import Cursor, MaskedConv, MaskedConvCursor, PictureShape, PixelNetwork


class _Layer(nn.Module):
    """The vertical stack v sees whole earlier rows; the horizontal stack x adds the pixels to the left."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.vertical = WindowConv(width, 2 * width, 2, 3)
        self.link = nn.Linear(2 * width, 2 * width, bias=False)
        self.horizontal = WindowConv(width, 2 * width, 1, 2, bias=False)
        self.to_stream = nn.Linear(width, width, bias=False)
        self.dropout = nn.Dropout(dropout)

    def down(self, v: Tensor, top: int) -> tuple[Tensor, Tensor]:
        """The next v, and what it tells the horizontal stack. `top` is 0 if `v` starts a row early."""
        mixed = self.vertical.slide(v, top, 1, 1)
        return v[:, 1 - top :] + self.dropout(gate(mixed)), self.link(mixed)

    def across(self, x: Tensor, mixed: Tensor, out: Tensor | None = None) -> Tensor:
        """The next x, given its horizontal convolution plus the link."""
        return torch.add(x, self.to_stream(self.dropout(gate(mixed))), out=out)


class GatedPixelCnn(PixelNetwork):
    """A pixel sees `reach + layers` rows up and as many columns to each side."""

    def __init__(
        self,
        shape: PictureShape,
        width: PositiveInt = 32,
        layers: PositiveInt = 7,
        reach: PositiveInt = 3,
        dropout: Annotated[float, Field(ge=0, lt=1)] = 0.0,
    ) -> None:
        super().__init__()
        self.outputs = width
        self.first = MaskedConv(shape, width, reach)
        self.layers: Any = nn.ModuleList(_Layer(width, dropout) for _ in range(layers))

    def forward(self, x: Tensor) -> Tensor:
        v, x = self.first(x)
        for layer in self.layers:
            v, link = layer.down(v, top=1)
            x = layer.across(x, layer.horizontal.slide(x, left=1) + link)
        return x

    def cursor(self, row: Tensor) -> Cursor:
        return _Cursor(self, row)


class _Cursor(Cursor):
    """The vertical stack runs once for each row, and the horizontal stack once for each pixel."""

    def __init__(self, network: GatedPixelCnn, row: Tensor) -> None:
        n, columns, _ = row.shape
        self.layers = list(network.layers)
        depth, width = len(self.layers), network.outputs
        self.first = MaskedConvCursor(network.first, row)
        self.rows = row.new_zeros(depth, n, 2, columns, width)
        self.links = row.new_zeros(columns, depth, n, 2 * width)
        self.windows = row.new_zeros(depth, n, 2 * width)
        self.lefts, self.inputs = self.windows.chunk(2, -1)

    def start_row(self, above: Tensor) -> None:
        self.first.start_row(above)
        v = self.first.above
        for layer, rows, links in zip(self.layers, self.rows, self.links.unbind(1), strict=True):
            v, link = (part[:, 0] for part in layer.down(push(rows, v), top=0))
            links.copy_(link.transpose(0, 1))
        self.lefts.zero_()

    def step(self, previous: Tensor, column: Tensor) -> Tensor:
        first, *later = self.inputs
        x = first.copy_(self.first.step(previous, column))
        links = self.links.index_select(0, column)[0]
        # Each layer writes straight into the next one's window.
        for layer, window, link, out in zip(self.layers, self.windows, links, [*later, None], strict=True):
            x = layer.across(x, link.addmm_(window, layer.horizontal.weight.T), out)
        self.lefts.copy_(self.inputs)
        return x
