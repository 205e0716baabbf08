"""Draws the hidden part of an item, with a model that was trained on whole ones."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor

from genexp.models.diffusion.solvers import SOLVERS, Flow, diffuse

ROUNDS = 3


def inpaint(flow: Flow, known: Tensor, is_known: Tensor, times: Sequence[float]) -> Tensor:
    """Ancestral sampling, with the known part put into each estimate of the data.

    Each step is undone by noise and taken again, so that the two parts come to agree (Lugmayr et al., 2022).
    """

    def estimate(x: Tensor, t: float) -> tuple[Tensor, Tensor]:
        mix, (data, noise) = flow.path(t), flow.estimate(x, t)
        return known.where(is_known, data), ((x - mix.alpha * known) / mix.sigma).where(is_known, noise)

    x = torch.randn_like(known)
    for t, s in pairwise(times):
        for again in range(ROUNDS if times[0] < t and s < 1 else 1):
            if again:
                x = diffuse(x, flow.path(s), flow.path(t))
            (x,) = SOLVERS["ancestral"](Flow(flow.path, estimate), x, (t, s))
    return x
