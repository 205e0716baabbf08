"""A method, a network, a loss and a data set of your own, with no change to genexp."""

import numpy as np
import torch
from pydantic import PositiveInt
from sklearn.datasets import make_moons
from torch import nn

from genexp.data import Dataset, DataSpec, Field, Table
from genexp.models import Samples, Update


class FlowMatching(Samples):
    """Learns the velocity v(x_t, t) along x_t = (1 - t) noise + t x, and samples by following it."""

    def __init__(self, spec, network, steps: PositiveInt = 32):
        super().__init__(spec)
        self.shape, self.steps = spec["x"].shape, steps
        self.velocity = network(int(np.prod(self.shape)))

    def updates(self):
        return [Update("flow", [self.velocity], self.loss)]

    def loss(self, step):
        x = self.standardise(step.batch["x"]).flatten(1)
        noise, t = torch.randn_like(x), torch.rand(len(x), 1, device=x.device)
        return {"velocity": (self.velocity(noise.lerp(x, t), t) - (x - noise)).square().mean()}

    def generate(self, n, labels):
        x = torch.randn(n, *self.shape, device=self.device).flatten(1)
        for t in torch.arange(self.steps, device=self.device) / self.steps:
            x = x + self.velocity(x, t.expand(n, 1)) / self.steps
        return self.standardise.restore(x.unflatten(1, self.shape))


class Velocity(nn.Sequential):
    def __init__(self, size, width: PositiveInt = 128):
        hidden = [nn.Linear(size + 1, width), nn.SiLU(), nn.Linear(width, width), nn.SiLU()]
        super().__init__(*hidden, nn.Linear(width, size))

    def forward(self, x, t):
        return super().forward(torch.cat([x, t], 1))


def moons(noise: float = 0.05):
    points = make_moons(20_000, noise=noise, random_state=0)[0].astype(np.float32)
    train, val, test = np.split(np.arange(len(points)), [16_000, 18_000])
    table = Table({"x": points}, {"train": train, "val": val, "test": test})
    return Dataset(DataSpec("points", {"x": Field("points", (2,))}), [table], fingerprint=f"moons {noise}")
