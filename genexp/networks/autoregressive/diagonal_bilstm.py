"""The Diagonal BiLSTM of van den Oord et al. (2016): even one layer sees every earlier pixel."""

import torch
import torch.nn.functional as F
from pydantic import PositiveInt
from torch import Tensor

from genexp.networks.autoregressive.causal import LineConvs, linear_maps, project
from genexp.networks.autoregressive.lstm_cell import lstm_cell
from genexp.networks.pixel_network import Cursor, MaskedConv, MaskedConvCursor, PictureShape, PixelNetwork


def skew(x: Tensor) -> Tensor:
    """Shift row i of (..., H, W, C) right by i, so that each diagonal is one of H + W - 1 columns."""
    height = x.shape[-3]
    return F.pad(x, (0, 0, 0, height)).flatten(-3, -2)[..., :-height, :].unflatten(-2, (height, -1))


def unskew(x: Tensor) -> Tensor:
    height = x.shape[-3]
    return F.pad(x.flatten(-3, -2), (0, 0, 0, height)).unflatten(-2, (height, -1))[..., :-height, :]


def _join(x: Tensor, rightward: Tensor, leftward_above: Tensor, to_stream: Tensor) -> Tensor:
    """A layer's output. The leftward scan has seen the rest of its row, so it serves the row below."""
    return x + (rightward + leftward_above) @ to_stream


class DiagonalBiLstm(PixelNetwork):
    """Each layer scans from both top corners. Rightward, at row i and column j:

        gates = K_is x(i, j) + K_ss [h(i-1, j), h(i, j-1)]
        h(i, j), c(i, j) = LSTM(gates, c(i, j-1))

    The leftward scan h' is its mirror image, and x(i, j) += K_out (h(i, j) + h'(i-1, j)).
    The layers have no biases, so the state stays zero in the padding of a skewed picture.
    """

    def __init__(
        self, shape: PictureShape, hidden: PositiveInt = 32, layers: PositiveInt = 2, reach: PositiveInt = 3
    ) -> None:
        super().__init__()
        self.outputs = 2 * hidden
        self.first = MaskedConv(shape, self.outputs, reach)
        # Layer l has the maps 2l (rightward) and 2l + 1 (leftward).
        self.input_to_state = linear_maps(2 * layers, self.outputs, 4 * hidden)
        self.state_to_state = linear_maps(2 * layers, 2 * hidden, 4 * hidden)
        self.to_stream = linear_maps(layers, hidden, self.outputs)

    def forward(self, x: Tensor) -> Tensor:
        _, x = self.first(x)
        n, height, _, _ = x.shape
        above_and_before = LineConvs(2, height, x)  # two rows of the last diagonal
        # Cast once: autocast would do it again at every diagonal.
        scans = self.input_to_state.split(2), self.state_to_state.to(x.dtype).split(2)
        for to_gates, state_to_state, to_stream in zip(*scans, self.to_stream, strict=True):
            diagonals = skew(torch.stack([x, x.flip(2)])).movedim(3, 0).flatten(2, 3)
            h = c = x.new_zeros(2, n, height, len(to_stream))
            states = []
            for from_input in (diagonals @ to_gates).unflatten(2, (n, height)):
                h, c = lstm_cell(from_input, above_and_before(h, state_to_state), c)
                states.append(h)
            rightward, mirrored = unskew(torch.stack(states, 3))
            x = _join(x, rightward, F.pad(mirrored.flip(2), (0, 0, 0, 0, 1, -1)), to_stream)
        return x

    def cursor(self, row: Tensor) -> Cursor:
        return _Cursor(self, row)


class _Cursor(Cursor):
    """The rightward scans move with the cursor. The leftward ones cross each row once it is finished."""

    def __init__(self, network: DiagonalBiLstm, row: Tensor) -> None:
        n, width, _ = row.shape
        layers, hidden, _ = network.to_stream.shape
        self.network = network
        self.first = MaskedConvCursor(network.first, row)
        self.inputs = row.new_zeros(width, layers, n, network.outputs)
        self.rightward, self.leftward = row.new_zeros(2, width, layers, n, hidden)
        self.h, self.c = row.new_zeros(2, layers, n, hidden)
        scans = (maps[::2, None] for maps in (network.input_to_state, network.state_to_state))
        self.weights = list(zip(*scans, network.to_stream, strict=True))

    def start_row(self, above: Tensor) -> None:
        self.first.start_row(above)
        from_input = self.inputs @ self.network.input_to_state[1::2]
        h, c = self.h.zero_(), self.c.zero_()
        for column in reversed(range(len(from_input))):
            neighbours = torch.cat([self.leftward[column], h], -1)
            h, c = lstm_cell(from_input[column], project(neighbours, self.network.state_to_state[1::2]), c)
            self.leftward[column] = h

    def step(self, previous: Tensor, column: Tensor) -> Tensor:
        x = self.first.step(previous, column)[None]
        neighbours = torch.cat([self.rightward.index_select(0, column)[0], self.h], -1)
        kept = (part.split(1) for part in (neighbours, self.c, self.leftward.index_select(0, column)[0]))
        states = []
        for (to_gates, state_to_state, to_stream), near, c, leftward in zip(self.weights, *kept, strict=True):
            h, c = lstm_cell(project(x, to_gates), project(near, state_to_state), c)
            states.append((x, h, c))
            x = _join(x, h, leftward, to_stream)
        xs, hs, cs = zip(*states, strict=True)
        self.inputs.index_copy_(0, column, torch.cat(xs)[None])
        self.rightward.index_copy_(0, column, torch.cat(hs, out=self.h)[None])
        torch.cat(cs, out=self.c)
        return x[0]
