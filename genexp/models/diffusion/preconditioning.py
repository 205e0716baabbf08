"""Leaves to the network only what a Gaussian model of small patches gets wrong."""

import math
from collections.abc import Callable

import torch
from torch import Tensor, nn

from genexp.models.diffusion.paths import Path
from genexp.models.diffusion.predictions import Prediction

LARGEST_PATCH = 8
LEAST_VARIANCE = 1e-4


class Preconditioner(nn.Module):
    """The scalings of Karras et al. (2022), for each principal component of the patches on its own.

    Most components of a photo's patches are faint. The network's errors shrink with them, so it leaves no
    grain, and a network that gives 0 is already the best for Gaussian patches.
    """

    belongs_to_weights = True  # they are learned in this basis, so `init_from` keeps it
    mean: Tensor
    basis: Tensor
    variance: Tensor

    def __init__(self, shape: tuple[int, ...], patch: int, path: Path, prediction: Prediction) -> None:
        super().__init__()
        channels, height, width = shape
        common = math.gcd(patch, height, width)
        self.patch = max(side for side in range(1, LARGEST_PATCH + 1) if common % side == 0)
        self.path, self.prediction = path, prediction
        size = channels * self.patch**2
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("basis", torch.eye(size))
        self.register_buffer("variance", torch.ones(size))

    def fit(self, pictures: Tensor) -> None:
        patches = self._patches(pictures).flatten(0, 2).double()
        variance, basis = torch.linalg.eigh(torch.atleast_2d(patches.T.cov(correction=0)))
        self.mean.copy_(patches.mean(0))
        self.basis.copy_(basis)
        self.variance.copy_(variance.clamp(LEAST_VARIANCE))

    def forward(self, network: Callable[[Tensor], Tensor], state: Tensor, t: Tensor) -> Tensor:
        """The prediction's target, at times `t`, (N,)."""
        mix = self.path(t.view(-1, 1, 1, 1))
        (a, b), alpha, sigma = self.prediction.coefficients(mix), mix.alpha, mix.sigma
        total = alpha**2 * self.variance + sigma**2
        components = _turned(self._patches(state) - alpha * self.mean, self.basis)
        residual = self._patches(network(self._pictures(components * total.rsqrt())))
        expected = (a * alpha * self.variance + b * sigma) / total * components
        deviation = (a * sigma - b * alpha) * (self.variance / total).sqrt()
        return self._pictures(_turned(expected.addcmul(deviation, residual), self.basis.T) + a * self.mean)

    def _patches(self, pictures: Tensor) -> Tensor:
        return nn.functional.pixel_unshuffle(pictures, self.patch).permute(0, 2, 3, 1)

    def _pictures(self, patches: Tensor) -> Tensor:
        return nn.functional.pixel_shuffle(patches.permute(0, 3, 1, 2), self.patch)


def _turned(patches: Tensor, basis: Tensor) -> Tensor:
    with torch.autocast(patches.device.type, enabled=False):
        return patches @ basis
