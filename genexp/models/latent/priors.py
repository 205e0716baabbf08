"""P(z) over an encoder's latents. Users see them whitened, so that N(0, I) is the prior of any model."""

from typing import Literal

import torch
from torch import Tensor, nn

from genexp.limits import require_memory
from genexp.losses.gaussian import kl_to_standard_normal

PriorName = Literal["standard", "fitted"]

MOMENTUM = 0.01
SHRINKAGE = 1e-3  # towards the diagonal: with few items, the covariance is singular


class Prior(nn.Module):
    """N(0, I)."""

    def whiten(self, z: Tensor) -> Tensor:
        return z

    def colour(self, white: Tensor) -> Tensor:
        """The inverse of `whiten`."""
        return white

    def log_det(self) -> Tensor | float:
        """Of `whiten`."""
        return 0.0

    def kl(self, mean: Tensor, log_var: Tensor) -> Tensor:
        """KL(N(mean, exp log_var) || P(z)), (N,)."""
        return kl_to_standard_normal(mean, log_var)

    def track(self, mean: Tensor, log_var: Tensor | None = None) -> None:
        """Take note of a training batch's latents, or of their posteriors."""

    def refit(self) -> None:
        """For `Update.after`."""


class FittedPrior(Prior):
    """N(m, L L'), with the running mean and the full covariance of the training latents.

    For a VAE that is the Gaussian with the highest ELBO, so training is variational EM.
    """

    mean: Tensor
    covariance: Tensor
    cholesky: Tensor
    whitening: Tensor  # the inverse of `cholesky`

    def __init__(self, size: int) -> None:
        super().__init__()
        require_memory(12 * size**2, f"A fitted prior over {size:,} numbers", "Lower model.code_size.")
        self.register_buffer("mean", torch.zeros(size))
        for name in ("covariance", "cholesky", "whitening"):
            self.register_buffer(name, torch.eye(size))

    def whiten(self, z: Tensor) -> Tensor:
        with torch.autocast(z.device.type, enabled=False):
            return (z - self.mean) @ self.whitening.T

    def colour(self, white: Tensor) -> Tensor:
        return self.mean + white @ self.cholesky.T

    def log_det(self) -> Tensor:
        return self.whitening.diagonal().log().sum()

    def kl(self, mean: Tensor, log_var: Tensor) -> Tensor:
        trace = log_var.exp() * self.whitening.square().sum(0)
        return (trace + self.whiten(mean).square() - 1 - log_var).sum(1) / 2 - self.log_det()

    @torch.no_grad()
    def track(self, mean: Tensor, log_var: Tensor | None = None) -> None:
        self.mean.lerp_(mean.mean(0), MOMENTUM)
        centred = mean - self.mean
        with torch.autocast(mean.device.type, enabled=False):
            self.covariance.lerp_(centred.T @ centred / len(mean), MOMENTUM)
        if log_var is not None:
            self.covariance.diagonal().add_(log_var.exp().mean(0), alpha=MOMENTUM)

    def refit(self) -> None:
        ridge = torch.diag(SHRINKAGE * self.covariance.diagonal() + 1e-12)
        # The _ex form does not wait for the device to report errors.
        self.cholesky.copy_(torch.linalg.cholesky_ex(self.covariance + ridge).L)
        identity = torch.eye(len(ridge), device=ridge.device)
        self.whitening.copy_(torch.linalg.solve_triangular(self.cholesky, identity, upper=False))


def prior_for(name: PriorName, size: int) -> Prior:
    return FittedPrior(size) if name == "fitted" else Prior()
