"""Tiny models with known answers, and with faults, as a user's own code."""

import json
import os
import random
import signal
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from pytorch_lightning import Callback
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


def _signals(*names):
    def fault(model, x, step):
        for name in names if step.number + 1 == model.fault_step else ():
            os.kill(os.getpid(), getattr(signal, name, signal.SIGTERM))  # on Windows, any of them kills
        return x.new_zeros(())

    return fault


FAULTS = {
    "requeue": _signals("SIGTERM", "SIGUSR2"),  # as Slurm preempts
    "kill": _signals("SIGKILL"),
    "kill_rank": lambda *args: _signals(*["SIGKILL"] * (os.environ["RANK"] == "1"))(*args),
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


class Counter(Callback):
    """Notes every hook that it gets, and keeps a total over resumes."""

    def __init__(self, stop_at: int = 0, fail_at: int = 0):
        self.stop_at, self.fail_at, self.total = stop_at, fail_at, np.zeros(2)

    def setup(self, trainer, module, stage):
        self.seen = defaultdict(list)

    def on_train_batch_start(self, trainer, module, batch, batch_idx):
        self.seen["start"].append([trainer.current_epoch, batch_idx, trainer.global_step])
        self.before = module.model.point.weight.detach()[:, 0].clone()

    def on_train_batch_end(self, trainer, module, outputs, batch, batch_idx):
        expected = (batch["x"] - self.before).square().sum(1).mean() / 2
        self.seen["loss_error"].append(abs(outputs["loss"] - expected).item())
        self.total += batch["x"].sum(0).numpy()
        module.log("mine/batches", float(trainer.global_step))
        trainer.should_stop |= trainer.global_step == self.stop_at
        assert trainer.global_step != self.fail_at

    def on_before_backward(self, trainer, module, loss):
        self.seen["backward"].append(loss.item())

    def on_before_optimizer_step(self, trainer, module, optimizer):
        self.seen["gradient"].append(optimizer.param_groups[0]["params"][0].grad.norm().item())

    def on_train_epoch_end(self, trainer, module):
        self.seen["epoch_end"].append(trainer.global_step)

    def on_validation_batch_end(self, trainer, module, outputs, batch, batch_idx):
        self.seen["held_out"].append(list(batch["x"].shape))

    def on_validation_epoch_end(self, trainer, module):
        self.seen["score"].append([trainer.global_step, trainer.callback_metrics["val/distance"].item()])

    def on_train_end(self, trainer, module):
        path = Path(trainer.default_root_dir, f"seen{trainer.global_rank}.json")
        path.write_text(json.dumps(self.seen | {"total": self.total.tolist()}))

    def state_dict(self):
        return {"total": self.total}

    def load_state_dict(self, state):
        self.total = state["total"]


class WatchesGradients(Callback):
    def on_after_backward(self, trainer, module):
        module.log("mine/gradient", module.model.point.weight.grad.norm())
