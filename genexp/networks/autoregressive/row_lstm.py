"""The Row LSTM of van den Oord et al. (2016): each layer computes a whole row from the row above."""

import torch
from pydantic import PositiveInt
from torch import Tensor

from genexp.networks.autoregressive.causal import LineConvs, linear_maps, project
from genexp.networks.autoregressive.lstm_cell import lstm_cell
from genexp.networks.pixel_network import Cursor, MaskedConv, MaskedConvCursor, PictureShape, PixelNetwork


def _layers(
    x: Tensor, from_input: Tensor, from_state: Tensor, c: Tensor, to_stream: Tensor
) -> tuple[Tensor, ...]:
    """Residual layers side by side, along the first dimension. Returns their output, h and c."""
    h, c = lstm_cell(from_input, from_state, c)
    return x + project(h, to_stream), h, c


class RowLstm(PixelNetwork):
    """Each layer, at row i and column j, with x of 2 * `hidden` features:

        gates = K_is [x(i, j-1), x(i, j)] + K_ss [h(i-1, j-1), h(i-1, j), h(i-1, j+1)]
        h(i, j), c(i, j) = LSTM(gates, c(i-1, j))
        x(i, j) += K_out h(i, j)

    The layers have no biases: x carries those of the first convolution to all of them.
    """

    def __init__(
        self, shape: PictureShape, hidden: PositiveInt = 32, layers: PositiveInt = 3, reach: PositiveInt = 3
    ) -> None:
        super().__init__()
        self.outputs = 2 * hidden
        self.first = MaskedConv(shape, self.outputs, reach)
        self.input_to_state = linear_maps(layers, 2 * self.outputs, 4 * hidden)
        self.state_to_state = linear_maps(layers, 3 * hidden, 4 * hidden)
        self.to_stream = linear_maps(layers, hidden, self.outputs)

    def forward(self, x: Tensor) -> Tensor:
        """A wavefront: while layer 0 is at row i, layer l is at row i - l, and all share each kernel."""
        _, x = self.first(x)
        n, height, width, _ = x.shape
        layers, hidden, _ = self.to_stream.shape
        # Cast once: autocast would do it again at every row.
        weights = [maps.to(x.dtype) for maps in (self.input_to_state, self.state_to_state, self.to_stream)]
        beside, above = LineConvs(2, width, x), LineConvs(3, width, x)
        rows = x.movedim(1, 0).split(1)
        fresh = x.new_zeros(1, n, width, hidden)
        x, h, c = rows[0][:0].detach(), fresh[:0], fresh[:0]
        finished = []
        for step in range(height + layers - 1):
            if step < height:
                x = torch.cat([rows[step], x])
            else:  # a layer has passed the last row
                h, c = h[1:], c[1:]
            if step < layers:  # a layer reaches the first row
                h, c = torch.cat([h, fresh]), torch.cat([c, fresh])
            busy = slice(max(0, step - height + 1), step + 1)
            to_gates, state_to_state, to_stream = weights if len(x) == layers else (w[busy] for w in weights)
            x, h, c = _layers(x, beside(x, to_gates), above(h, state_to_state), c, to_stream)
            if step >= layers - 1:
                x, last = x.split([len(x) - 1, 1])
                finished.append(last.squeeze(0))
        return torch.stack(finished, 1)

    def cursor(self, row: Tensor) -> Cursor:
        return _Cursor(self, row)


class _Cursor(Cursor):
    def __init__(self, network: RowLstm, row: Tensor) -> None:
        n, width, _ = row.shape
        layers, hidden, _ = network.to_stream.shape
        self.network = network
        self.first = MaskedConvCursor(network.first, row)
        self.above = LineConvs(3, width, row)
        self.h, self.c = row.new_zeros(2, layers, n, width, hidden)
        self.from_state = row.new_zeros(layers, n, width, 4 * hidden)
        self.lefts = row.new_zeros(layers, n, 1, network.outputs)
        self.weights = list(zip(network.input_to_state.split(1), network.to_stream.split(1), strict=True))

    def start_row(self, above: Tensor) -> None:
        self.first.start_row(above)
        self.from_state.copy_(self.above(self.h, self.network.state_to_state))
        self.lefts.zero_()

    def step(self, previous: Tensor, column: Tensor) -> Tensor:
        x = self.first.step(previous, column)[None, :, None]
        here = (self.lefts, self.from_state.index_select(2, column), self.c.index_select(2, column))
        kept = (part.split(1) for part in here)
        states = []
        for (to_gates, to_stream), left, from_state, c in zip(self.weights, *kept, strict=True):
            output, h, c = _layers(x, project(torch.cat([left, x], -1), to_gates), from_state, c, to_stream)
            states.append((x, h, c))
            x = output
        xs, hs, cs = zip(*states, strict=True)
        torch.cat(xs, out=self.lefts)
        self.h.index_copy_(2, column, torch.cat(hs))
        self.c.index_copy_(2, column, torch.cat(cs))
        return x[0, :, 0]
