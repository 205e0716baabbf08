"""WaveNet's stack of dilated, causal, gated convolutions."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from genexp.networks.autoregressive.causal import WindowConv, gate


class _Layer(nn.Module):
    def __init__(self, width: int, taps: int, dilation: int, last: bool) -> None:
        super().__init__()
        self.span = (taps - 1) * dilation
        self.conv = WindowConv(width, 2 * width, 1, taps, dilation)
        self.to_stream = None if last else nn.Linear(width, width)

    def forward(self, x: Tensor, mixed: Tensor, out: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """The next layer's input and this layer's skip output, given the convolution of `x`."""
        z = gate(mixed)
        return x if self.to_stream is None else torch.add(x, self.to_stream(z), out=out), z


class DilatedStack(nn.Module):
    """(N, T, width) -> (N, T, skip_width). Position t sees `receptive_field` inputs, up to its own."""

    def __init__(self, width: int, skip_width: int, taps: int, dilations: Sequence[int]) -> None:
        super().__init__()
        self.width, self.taps, self.dilations = width, taps, tuple(dilations)
        self.receptive_field = 1 + (taps - 1) * sum(dilations)
        self.layers: Any = nn.ModuleList(
            _Layer(width, taps, dilation, last=depth == len(dilations))
            for depth, dilation in enumerate(dilations, 1)
        )
        # The sum of a 1x1 convolution of each layer's output is one linear map of them all.
        self.skip = nn.Linear(len(dilations) * width, skip_width)

    def forward(self, x: Tensor) -> Tensor:
        x = x[:, None]
        skips = []
        for layer in self.layers:
            mixed = layer.conv.slide(x, left=layer.span)
            x, z = layer(x.to(mixed.dtype), mixed)
            skips.append(z)
        return self.skip(torch.cat(skips, -1))[:, 0]


class DilatedCursor:
    """Computes the stack one position at a time. Each layer keeps its recent inputs in a ring.

    On a GPU a step costs what its kernels cost to launch. So all rings are one tensor, read by one
    kernel and written by one, and each layer writes straight into the next one's window.
    """

    def __init__(self, stack: DilatedStack, n: int) -> None:
        self.stack = stack
        weight = stack.skip.weight
        dilations = torch.tensor(stack.dilations, device=weight.device).repeat_interleave(n)
        sizes = dilations * (stack.taps - 1) + 1  # one ring for each layer and item, end to end
        starts = sizes.cumsum(0) - sizes
        self.rings = weight.new_zeros(int(sizes.sum()), stack.width)
        self.following = torch.arange(1, len(self.rings) + 1, device=weight.device)
        self.following[starts + sizes - 1] = starts
        # The cursor's position: the row of `rings` that each tap reads.
        taps = starts[:, None] + dilations[:, None] * torch.arange(stack.taps, device=weight.device)
        self.rows = taps.view(-1, n, stack.taps)
        self.windows = weight.new_zeros(*self.rows.shape, stack.width)
        self.inputs = self.windows[:, :, -1]
        self.first, *later = self.inputs
        self.plan = list(zip(stack.layers, self.windows.flatten(2), [*later, None], strict=True))

    def step(self, x: Tensor) -> Tensor:
        """The next position: (N, width) -> (N, skip_width)."""
        torch.index_select(self.rings, 0, self.rows.flatten(), out=self.windows.flatten(0, 2))
        self.first.copy_(x)
        skips = []
        for layer, window, out in self.plan:
            x, z = layer(x, layer.conv(window), out)
            skips.append(z)
        self.rings.index_put_((self.rows[..., -1],), self.inputs)
        self.rows.copy_(self.following[self.rows])
        return self.stack.skip(torch.cat(skips, -1))
