"""The exact density of a flow, by the instantaneous change of variables (Chen et al., 2018)."""

import math
from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor

from genexp.models.diffusion.solvers import Velocity, rk4_step


def log_density(velocity: Velocity, x: Tensor, times: Sequence[float]) -> Tensor:
    """log p(x), (N,), for points that `velocity` carries along `times` to N(0, I)."""

    def with_divergence(state: Tensor, t: float) -> Tensor:
        with torch.enable_grad():
            points = state[:, :-1].detach().requires_grad_()
            v = velocity(points, t)
            diagonal = [
                torch.autograd.grad(v[:, dim].sum(), points, retain_graph=True)[0][:, dim]
                for dim in range(v.shape[1])
            ]
        return torch.column_stack([v.detach(), torch.stack(diagonal).sum(0)])

    state = torch.nn.functional.pad(x, (0, 1))
    for t, s in pairwise(times):
        state = rk4_step(with_divergence, state, t, s)
    noise, log_det = state[:, :-1], state[:, -1]
    return log_det - (noise.square() + math.log(2 * math.pi)).sum(1) / 2
