"""Gaussian paths x_t = alpha(t) x + sigma(t) noise, from noise at t = 0 to data at t = 1."""

import math
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import torch
from torch import Tensor

PathName = Literal["linear", "cosine", "ddpm"]
Time = Any  # a tensor with one time for each item in training; a float in a solver, which export unrolls

BETA_MIN, BETA_MAX = 0.1, 20.0  # DDPM's 1e-4 and 0.02, times its 1,000 steps


class Mix(NamedTuple):
    """A path's coefficients at a time, and their derivatives."""

    alpha: Time
    sigma: Time
    d_alpha: Time
    d_sigma: Time

    def state(self, x: Tensor, noise: Tensor) -> Tensor:
        return self.alpha * x + self.sigma * noise

    def velocity(self, x: Tensor, noise: Tensor) -> Tensor:
        return self.d_alpha * x + self.d_sigma * noise

    @property
    def log_snr(self) -> float:
        """log(alpha / sigma), of floats."""
        if self.alpha == 0 or self.sigma == 0:
            return math.inf if self.alpha else -math.inf
        return math.log(self.alpha / self.sigma)


Path = Callable[[Time], Mix]


def linear(t: Time) -> Mix:
    """Rectified flow."""
    return Mix(t, 1 - t, 1.0, -1.0)


def cosine(t: Time) -> Mix:
    """Preserves the variance (Nichol and Dhariwal, 2021)."""
    sin, rate = _functions(t).sin, math.pi / 2
    alpha, sigma = sin(rate * t), sin(rate * (1 - t))  # not cos, which misses 0 at t = 1
    return Mix(alpha, sigma, rate * sigma, -rate * alpha)


def ddpm(t: Time) -> Mix:
    """Preserves the variance, with a noise rate beta that rises linearly (Ho et al., 2020)."""
    functions, s = _functions(t), 1 - t
    beta = BETA_MIN + s * (BETA_MAX - BETA_MIN)
    integral = s * (BETA_MIN + beta) / 2
    alpha, sigma = functions.exp(-integral / 2), (-functions.expm1(-integral)) ** 0.5
    return Mix(alpha, sigma, beta * alpha / 2, -beta * alpha**2 / (2 * sigma + 1e-30))


PATHS: dict[PathName, Path] = {"linear": linear, "cosine": cosine, "ddpm": ddpm}


def _functions(t: Time) -> Any:
    return torch if isinstance(t, Tensor) else math
