"""Parts of networks that look only backwards. Features are the last dimension throughout.

Each part serves both the full pass, which trains, and the step that computes one new position.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn


class WindowConv(nn.Linear):
    """A convolution, as a linear map of one flattened window. `slide` applies it at every position."""

    def __init__(
        self, inputs: int, outputs: int, rows: int, columns: int, dilation: int = 1, bias: bool = True
    ) -> None:
        super().__init__(rows * columns * inputs, outputs, bias)
        self.window = (rows, columns, inputs)
        self.dilation = dilation

    def slide(self, x: Tensor, top: int = 0, left: int = 0, right: int = 0) -> Tensor:
        """(N, H, W, inputs), with so many zeros added on each side -> (N, H', W', outputs)."""
        padded = F.pad(x, (0, 0, left, right, top, 0)).permute(0, 3, 1, 2)
        kernel = self.weight.unflatten(1, self.window).permute(0, 3, 1, 2)
        return F.conv2d(padded, kernel, self.bias, dilation=(1, self.dilation)).permute(0, 2, 3, 1)


def gate(x: Tensor) -> Tensor:
    """The gated activation 2 tanh(a) sigmoid(2b), of the halves a and b of `x`.

    The weights absorb the factors of 2, which make it tanh(a) (1 + tanh(b)): two kernels, not three.
    """
    if x.is_cuda:
        a, b = x.tanh().chunk(2, -1)
        return torch.addcmul(a, a, b)
    # On some CPUs torch's own tanh takes ten times as long as its sigmoid.
    a, b = (x + x).sigmoid_().chunk(2, -1)
    return a.mul(4).sub_(2).mul_(b)


class LineConvs:
    """Several 1-D convolutions at once, each with input and weights of its own.

    (maps, N, length, inputs) and (maps, taps * inputs, outputs) -> (maps, N, length, outputs). The taps start
    one position back. A recurrence calls this at every step, so each device gets its fastest form.
    """

    def __init__(self, taps: int, length: int, like: Tensor) -> None:
        self.taps = taps
        positions = torch.arange(length, device=like.device)
        wanted = torch.stack([positions + tap - 1 for tap in range(taps)], 1)
        self.picker = (wanted.view(-1, 1) == positions).to(like.dtype)

    def __call__(self, x: Tensor, weights: Tensor) -> Tensor:
        if x.is_cuda:
            # A matrix of zeros and ones gathers the windows in one kernel; padding and joining take several.
            lines = x.flatten(0, 1)
            windows = torch.bmm(self.picker.expand(len(lines), -1, -1), lines)
            return project(windows.view(*x.shape[:-1], -1), weights)
        maps, _, length, _ = x.shape
        groups = x.movedim(0, 2).flatten(2)[:, None].movedim(3, 1)
        kernels = weights.mT.reshape(-1, 1, self.taps, x.shape[-1]).movedim(3, 1)
        y = F.conv2d(groups, kernels, padding=(0, 1), groups=maps).movedim(1, 3).squeeze(1)
        return y[:, :length].unflatten(2, (maps, -1)).movedim(2, 0)


def project(x: Tensor, weights: Tensor) -> Tensor:
    """Several linear maps at once: (maps, ..., inputs) and (maps, inputs, outputs)."""
    return torch.bmm(x.flatten(1, -2), weights).view(*x.shape[:-1], -1)


def linear_maps(count: int, inputs: int, outputs: int) -> nn.Parameter:
    """Weights for `project` that keep the variance of their input."""
    return nn.Parameter(torch.randn(count, inputs, outputs) * inputs**-0.5)


def push(history: Tensor, newest: Tensor) -> Tensor:
    """Drop the oldest entry of `history`, (N, entries, ...), and append `newest`, in place."""
    return history.copy_(torch.cat([history[:, 1:], newest[:, None]], 1))


def smooth_table(levels: int, width: int) -> Tensor:
    """Random waves along `levels` rows, as first weights: close levels start out alike."""
    frequencies = torch.logspace(0, 1.7, width)
    return torch.cos(torch.linspace(-1, 1, levels)[:, None] * frequencies + 2 * torch.pi * torch.rand(width))


def head(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    """The output layers, which treat each position on its own."""
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))
