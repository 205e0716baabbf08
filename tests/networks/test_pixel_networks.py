from functools import partial

import pytest
import torch
import torch.nn.functional as F

from genexp.errors import UserError
from genexp.networks import CausalTransformer, DiagonalBiLstm, GatedPixelCnn, PlainLstm, RowLstm
from genexp.networks.autoregressive.causal import gate
from genexp.networks.autoregressive.lstm_cell import lstm_cell
from genexp.networks.autoregressive.transformer import causal_attention, rotate, rotations

NETWORKS = {
    "plain_lstm": partial(PlainLstm, hidden=6, layers=2),
    "row_lstm": partial(RowLstm, hidden=4, layers=3, reach=2),
    "one_row_lstm": partial(RowLstm, hidden=4, layers=1, reach=1),
    "diagonal_bilstm": partial(DiagonalBiLstm, hidden=4, layers=2, reach=2),
    "gated_pixel_cnn": partial(GatedPixelCnn, width=6, layers=3, reach=2),
    "transformer": partial(CausalTransformer, width=16, layers=2, heads=2, reach=1),
}
every_network = pytest.mark.parametrize("make", NETWORKS.values(), ids=NETWORKS)


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def sight(make, height, width):
    """[p, q]: whether the gradient of pixel p's features reaches pixel q. Item p answers for pixel p."""
    count = height * width
    x = torch.randn(count, height, width, 2, dtype=torch.float64, requires_grad=True)
    own = make((height, width, 2)).double()(x).flatten(1, 2).diagonal()
    (gradient,) = torch.autograd.grad(own, x, torch.randn_like(own))
    return gradient.flatten(1, 2).abs().sum(-1) > 0


def earlier(count):
    return torch.ones(count, count, dtype=torch.bool).tril(-1)


@every_network
def test_no_pixel_sees_itself_or_a_later_one(make):
    seen = sight(make, 5, 6)
    assert not (seen & ~earlier(30)).any()
    assert seen.diagonal(-6).all()


@pytest.mark.parametrize(
    "make",
    [
        partial(DiagonalBiLstm, hidden=3, layers=1, reach=1),
        partial(PlainLstm, hidden=4),
        partial(GatedPixelCnn, width=4, layers=5, reach=1),
        partial(CausalTransformer, width=8, layers=1, reach=1),
    ],
)
def test_every_earlier_pixel_is_seen(make):
    assert torch.equal(sight(make, 6, 7), earlier(42))


@every_network
@pytest.mark.parametrize("height, width", [(5, 6), (1, 4), (4, 1)])
@torch.no_grad()
def test_the_cursor_gives_the_features_of_the_full_pass(make, height, width):
    network = make((height, width, 2)).double()
    x = torch.randn(3, height, width, 2, dtype=torch.float64)
    expected = network(x)
    above, previous = torch.zeros_like(x[:, 0]), torch.zeros_like(x[:, 0, 0])
    cursor = network.cursor(above)
    for i in range(height):
        cursor.start_row(above)
        for j in range(width):
            torch.testing.assert_close(cursor.step(previous, torch.tensor([j])), expected[:, i, j])
            previous = x[:, i, j]
        above = x[:, i]


def test_the_wavefront_equals_convolutions_run_layer_by_layer():
    network = RowLstm((5, 6, 2), hidden=3, layers=4).double()
    pictures = torch.randn(2, 5, 6, 2, dtype=torch.float64)
    x = network.first(pictures)[1].permute(1, 0, 3, 2)
    for to_gates, to_state, to_stream in zip(
        network.input_to_state, network.state_to_state, network.to_stream, strict=True
    ):
        h = c = torch.zeros(2, 3, 6, dtype=torch.float64)
        rows = []
        for row in x:
            gates = F.conv1d(F.pad(row, (1, 0)), to_gates.view(2, 6, 12).permute(2, 1, 0))
            gates = gates + F.conv1d(h, to_state.view(3, 3, 12).permute(2, 1, 0), padding=1)
            i, f, g, o = gates.chunk(4, 1)
            c = f.sigmoid() * c + i.sigmoid() * g.tanh()
            h = o.sigmoid() * c.tanh()
            rows.append(row + to_stream.T @ h)
        x = torch.stack(rows)
    torch.testing.assert_close(network(pictures), x.permute(1, 0, 3, 2))


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_the_cell_is_torchs_lstm_cell(device):
    reference = torch.nn.LSTMCell(3, 4, bias=False).double()
    x, h, c = (torch.randn(5, size, dtype=torch.float64) for size in (3, 4, 4))
    parts = (x @ reference.weight_ih.T, h @ reference.weight_hh.T, c)
    parts = tuple(part.detach().to(device).requires_grad_() for part in parts)
    torch.testing.assert_close(lstm_cell(*parts), reference(x, (h, c)), check_device=False)
    assert torch.autograd.gradcheck(lstm_cell, parts)


def test_the_gate_is_tanh_times_sigmoid():
    a, b = torch.randn(2, 5, 3)
    torch.testing.assert_close(gate(torch.cat([a, b], -1)), 2 * a.tanh() * (2 * b).sigmoid())


@pytest.mark.parametrize("length", [1, 3, 30])
def test_attention_in_bands_is_torchs_causal_attention(length):
    q, k, v = torch.randn(3, 2, 3, length, 4)
    expected = F.scaled_dot_product_attention(q, k, v, is_causal=True)
    torch.testing.assert_close(causal_attention(q, k, v), expected)


def test_rotary_scores_depend_on_the_offset_in_rows_and_columns_and_on_nothing_else():
    q, k = torch.randn(2, 1, 8, dtype=torch.float64).expand(2, 20, 8).contiguous()
    turns = rotations(4, 5, 8, q)
    scores = (rotate(q, turns) @ rotate(k, turns).T).view(4, 5, 4, 5)
    torch.testing.assert_close(scores[1:, :, 1:], scores[:-1, :, :-1])
    torch.testing.assert_close(scores[:, 1:, :, 1:], scores[:, :-1, :, :-1])
    torch.testing.assert_close(scores[2, 3, 2, 3], q[0] @ k[0])
    assert len(scores[3, 2].round(decimals=6).unique()) == 20


def test_a_width_that_the_heads_cannot_share_is_refused():
    with pytest.raises(UserError, match="multiple of 12"):
        CausalTransformer((2, 2, 1), width=64, heads=3)


@pytest.mark.gpu
@every_network
def test_cuda_gives_the_gradients_of_the_cpu(make):
    network, x = make((5, 6, 2)).double(), torch.randn(3, 5, 6, 2, dtype=torch.float64)
    expected = torch.autograd.grad(network(x).square().sum(), list(network.parameters()))
    found = torch.autograd.grad(network.cuda()(x.cuda()).square().sum(), list(network.parameters()))
    torch.testing.assert_close(found, expected, check_device=False)
