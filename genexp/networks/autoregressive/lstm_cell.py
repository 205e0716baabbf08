"""One step of an LSTM: c' = sigmoid(f) c + sigmoid(i) tanh(g), and h = sigmoid(o) tanh(c')."""

from typing import Any

import torch
from torch import Tensor

aten = torch.ops.aten


def lstm_cell(from_input: Tensor, from_state: Tensor, c: Tensor) -> tuple[Tensor, Tensor]:
    """The next (h, c), from the two parts of the gates i, f, g, o."""
    if not c.is_cuda:
        return _Cell.apply(from_input, from_state, c)
    # The kernel behind `nn.LSTMCell`: one launch, and one more for the gradient.
    rows = (part.flatten(0, -2) for part in (from_input, from_state, c))
    h, next_c, _ = aten._thnn_fused_lstm_cell(*rows)
    return h.view_as(c), next_c.view_as(c)


class _Cell(torch.autograd.Function):
    """Torch has no such kernel for the CPU. This makes half the passes over memory that autograd would."""

    @staticmethod
    def forward(ctx: Any, from_input: Tensor, from_state: Tensor, c: Tensor) -> tuple[Tensor, Tensor]:
        z = from_input + from_state
        # Each gate in one piece, or narrow layers would miss the vectorised loops.
        i, f, g, o = gates = _by_gate(z).contiguous()
        g.add_(g)  # tanh x = 2 sigmoid 2x - 1, and on some CPUs torch's tanh takes ten times as long
        gates.sigmoid_()
        g.add_(g).sub_(1)
        next_c = (f * c).addcmul_(i, g)
        squashed = (next_c + next_c).sigmoid_().mul_(2).sub_(1)
        ctx.save_for_backward(gates, c, squashed)
        ctx.layout = z.shape, z.stride()
        return o * squashed, next_c

    @staticmethod
    def backward(ctx: Any, dh: Tensor, dc: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        gates, c, squashed = ctx.saved_tensors
        i, f, g, o = gates
        dh = dh.contiguous()
        dc = aten.tanh_backward(dh * o, squashed).add_(dc)
        di, df, dg, do = slopes = torch.empty_like(gates)
        for slope, outer, factor in ((di, dc, g), (df, dc, c), (do, dh, squashed)):
            torch.mul(outer, factor, out=slope)
        aten.sigmoid_backward.grad_input(slopes, gates, grad_input=slopes)
        aten.tanh_backward.grad_input(dc * i, g, grad_input=dg)
        dz = slopes.new_empty_strided(*ctx.layout)  # as the convolutions left it, so that they copy nothing
        _by_gate(dz).copy_(slopes)
        return dz, dz, dc.mul_(f)


def _by_gate(z: Tensor) -> Tensor:
    return z.unflatten(-1, (4, -1)).movedim(-2, 0)
