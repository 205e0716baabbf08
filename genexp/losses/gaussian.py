"""Diagonal Gaussians, given as a mean m and a log-variance s."""

import math

import torch
from torch import Tensor

LOG_2_PI = math.log(2 * math.pi)


def rsample(mean: Tensor, log_var: Tensor) -> Tensor:
    """m + exp(s / 2) e, with e standard normal: a sample that gradients pass through."""
    return torch.addcmul(mean, (log_var / 2).exp(), torch.randn_like(mean))


def kl_to_standard_normal(mean: Tensor, log_var: Tensor) -> Tensor:
    """KL(N(m, exp s) || N(0, I)) = 1/2 sum(exp(s) - (1 + s) + m^2), in nats: (N, ...) -> (N,)."""
    return torch.addcmul(log_var.expm1() - log_var, mean, mean).flatten(1).sum(1) / 2


def log_density(x: Tensor, mean: Tensor, log_var: Tensor) -> Tensor:
    """log N(x; m, exp s) for each number on its own."""
    return torch.addcmul(log_var + LOG_2_PI, (x - mean).square(), (-log_var).exp()) / -2
