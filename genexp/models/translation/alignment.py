"""Brings two domains to one framing, where one shows its subject smaller than the other."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from genexp.data.dataset import Dataset
from genexp.models.data_init import some_items

PACE = 5  # a learned warp must move faster than the convolutions, or they fake it by drawing in the margins


class Framing(nn.Module):
    """A zoom, slant and shift from a's frame to b's, which convolutions find hard to learn.

    A domain's subject lies where its pictures differ from one another. The map gives that region the same
    centre and covariance in both; it uses no labels. What it uncovers gets the colour of a's border.
    """

    source: Tensor  # takes a place (down, across, 1) in b's frame to the same one in a's
    inverse: Tensor
    border: Tensor

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.register_buffer("source", torch.eye(3))
        self.register_buffer("inverse", torch.eye(3))
        self.register_buffer("border", torch.zeros(channels, 1, 1))

    def measure(self, data: Dataset) -> None:
        a, b = (some_items(data, domain) for domain in "ab")
        self.source.copy_(_frame(a) @ _frame(b).inverse())
        self.inverse.copy_(self.source.inverse())
        self._measure_border(a)

    def _measure_border(self, a: Tensor) -> None:
        edges = torch.cat([a[:, :, [0, -1]].flatten(2), a[..., [0, -1]].flatten(2)], 2)
        self.border.copy_(edges.transpose(0, 1).flatten(1).median(1).values[:, None, None])

    def forward(self, a: Tensor) -> Tensor:
        return self._sampled(a, self.source)

    def undo(self, a: Tensor) -> Tensor:
        return self._sampled(a, self.inverse)

    def _sampled(self, x: Tensor, matrix: Tensor) -> Tensor:
        down, across = _places(x)[..., None]
        # Not a matrix product, which autocast would round to a pixel or worse.
        grid = (down * matrix[:2, 0] + across * matrix[:2, 1] + matrix[:2, 2]).flip(2)
        moved = F.grid_sample(x - self.border, grid.expand(x.shape[0], -1, -1, -1), align_corners=False)
        return (moved + self.border).contiguous(memory_format=torch.channels_last)


class Warp(Framing):
    """The same map as a layer: it starts as the identity, and the generator's losses train it."""

    def __init__(self, channels: int) -> None:
        super().__init__(channels)
        self.change = nn.Parameter(torch.zeros(6))

    def measure(self, data: Dataset) -> None:
        self._measure_border(some_items(data, "a"))

    def forward(self, a: Tensor) -> Tensor:
        return self._sampled(a, self._matrix())

    def undo(self, a: Tensor) -> Tensor:
        # Written out, since ONNX has no inverse.
        (p, q, u), (r, s, v) = self._matrix()
        adjugate = torch.stack([s, -q, q * v - s * u, -r, p, r * u - p * v]).view(2, 3)
        return self._sampled(a, adjugate / (p * s - q * r))

    def _matrix(self) -> Tensor:
        return self.source[:2] + PACE * self.change.view(2, 3)


def _places(x: Tensor) -> Tensor:
    """(2, H, W): each pixel's centre, down and across, from -1 to 1."""
    axes = [(torch.arange(side, device=x.device) * 2 + 1) / side - 1 for side in x.shape[2:]]
    return torch.stack(torch.meshgrid(*axes, indexing="ij"))


def _frame(pictures: Tensor) -> Tensor:
    """The affine map from a standard normal to the subject, with each pixel weighted by its variance."""
    weights = pictures.var(0, correction=0).sum(0).flatten() + 1e-8
    places = _places(pictures).flatten(1)
    within_a_pixel = torch.diag(1 / (3 * torch.tensor(pictures.shape[2:]) ** 2))
    frame = torch.eye(3)
    # Triangular, so that rows stay level.
    frame[:2, :2] = torch.linalg.cholesky(places.cov(correction=0, aweights=weights) + within_a_pixel)
    frame[:2, 2] = places @ weights / weights.sum()
    return frame
