"""Tiny models with known answers, and with faults, as a user's own code."""

import os
import random
import signal

import torch
from torch import nn

from genexp.models import Model, Samples, Update


class Centre(Model):
    """Moves a point to the mean of the data."""

    def __init__(self, spec, fault: str | None = None, fault_step: int = 0):
        super().__init__(spec)
        self.fault, self.fault_step = fault, fault_step
        self.point = nn.Linear(1, 2, bias=False)
        self.tied = self.point
        nn.init.ones_(self.point.weight)
        self.register_buffer("noise", torch.zeros(3), persistent=False)
        self.register_buffer("weights_seen", torch.zeros(2), persistent=False)

    def updates(self):
        return [Update("centre", [self.point, self.tied], self.loss)]

    def loss(self, step):
        x = step.batch["x"]
        self.noise.normal_()
        self.weights_seen.copy_(self.point.weight.detach()[:, 0])
        terms = {"distance": (x - self.point.weight.T).square().sum(1).mean() / 2}
        if self.fault:
            terms["fault"] = FAULTS[self.fault](self, x, step)
        return terms

    def measure(self, batch):
        return {"distance": (batch["x"] - self.point.weight.T).norm(dim=1)}


class Spray(Centre, Samples):
    """Samples noise, and counts what it draws."""

    drawn = 0

    def generate(self, n, labels, spread: float = 1.0):
        self.drawn += n
        return spread * torch.randn(n, 2)


class _ReadsItsGradient(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return x.sum() * 0

    @staticmethod
    def backward(ctx, gradient):
        return gradient.new_zeros(2, 1) * gradient.item()


def _warn_of_a_requeue(model, x, step):
    if step.number + 1 == model.fault_step:
        os.kill(os.getpid(), signal.SIGUSR2)
    return x.new_zeros(())


FAULTS = {
    "requeue": _warn_of_a_requeue,
    "diverge": lambda model, x, step: torch.where(step.number + 1 >= model.fault_step, torch.nan, 0.0),
    "memory": lambda model, x, step: torch.empty(2**50, device=x.device).sum(),
    "per_item": lambda model, x, step: x.sum(1),
    "item": lambda model, x, step: x.mean() * x.max().item(),
    "branch": lambda model, x, step: x.mean() if x.sum() > 0 else x.max(),
    "mask": lambda model, x, step: x[x > 0].sum(),
    "upload": lambda model, x, step: (x * torch.tensor([1.0, 2.0], device=x.device)).sum(),
    "python_random": lambda model, x, step: x.mean() * random.random(),
    "backward": lambda model, x, step: _ReadsItsGradient.apply(model.point.weight),
}
