"""The one LightningModule: it runs any model's list of updates."""

import time
from contextlib import nullcontext
from functools import partial
from typing import Any

import torch
from pytorch_lightning import LightningModule
from torch import Tensor

from genexp.errors import UserError
from genexp.models.base import Model, Step
from genexp.runs.checkpoint import Checkpoint
from genexp.runs.loading import channels_last
from genexp.seeding import reseed
from genexp.training.capture_check import Trace
from genexp.training.cuda_graph import GraphRunner
from genexp.training.distributed import all_gather
from genexp.training.ema import Ema
from genexp.training.lightning.strategy import uses_bf16
from genexp.training.loader import DeviceLoader
from genexp.training.meters import LossMeter
from genexp.training.optimisers import UpdateOptimiser, parameters_by_update
from genexp.training.settings import Settings

SECONDS_PER_TRAINING_STEP = 0.05


class AlternatingModule(LightningModule):
    """For each update in turn: hold the other networks fixed, compute the loss, step."""

    def __init__(self, model: Model, settings: Settings, resumed: Checkpoint | None = None) -> None:
        super().__init__()
        self.automatic_optimization = False
        self.model, self.settings, self.resumed = channels_last(model), settings, resumed
        self.step = resumed.step if resumed else 0  # iterations finished
        self.pause_at = 0  # the next step at which the callbacks have work; they set it
        self.bf16 = uses_bf16(settings.trainer, model)
        repeats = max(settings.module.of(update.name).repeats for update in model.updates())
        self.batches_per_step = repeats * settings.trainer.accumulate_grad_batches

    def configure_optimizers(self) -> list[torch.optim.Optimizer]:
        settings, updates = self.settings.module, self.model.updates()
        owned = parameters_by_update(self.model, settings)
        self.optimisers = [UpdateOptimiser(u, owned[u.name], settings.of(u.name)) for u in updates]
        compiles = settings.compile and self.device.type == "cuda"
        self.losses = {u.name: torch.compile(u.loss) if compiles else u.loss for u in updates}
        moving = [p for each in self.optimisers if each.update.averaged for p in each.parameters]
        self.average = Ema(self.model, moving, settings.ema_decay)
        self.model.requires_grad_(False)
        return [each.optimizer for each in self.optimisers]

    def on_fit_start(self) -> None:
        self._count_steps()

    def on_train_start(self) -> None:
        if self.resumed:
            self._restore(self.resumed)
        self.model.train()
        self.number = torch.zeros((), device=self.device)
        self.ledger = LossMeter(self.step, self.settings.trainer.log_every_n_steps)
        self.feed: DeviceLoader = self.trainer.datamodule.feed  # type: ignore[attr-defined]
        # Made here, not earlier: a graph captured before `Trainer.fit` crashes at replay.
        graphed = (
            self.device.type == "cuda" and self.trainer.world_size == 1 and self.settings.module.cuda_graph
        )
        self.runner = GraphRunner(self.iterate) if graphed else None

    def training_step(self, feed: DeviceLoader) -> None:
        # Lightning's own work for a step outlasts a small model's iteration, so one call runs several.
        deadline = time.monotonic() + (SECONDS_PER_TRAINING_STEP if self.trainer.world_size == 1 else 0)
        self.advance(feed)
        while self.step < self.pause_at and time.monotonic() < deadline:
            self.advance(feed)
        self._count_steps()

    def advance(self, feed: DeviceLoader, trace: Trace | None = None) -> None:
        """One iteration: the host sets its inputs, and the device does the rest."""
        if self.runner:
            self.runner.prepare()
        feed.advance(self.step)
        self.number.fill_(self.step)
        for optimiser in self.optimisers:
            optimiser.schedule(self.step, self.settings.trainer.max_steps)
        reseed(self.device, self.settings.seed, self.step, self.global_rank)
        self.ledger.enter(self.runner() if self.runner else self.iterate(trace))
        self.average.update(self.step)
        self.step += 1

    def iterate(self, trace: Trace | None) -> Tensor:
        """The device's part of an iteration, which is what a graph holds. Returns every logged value."""
        steps = [Step(batch, self.number) for batch in self.feed.batches()]
        accumulated = self.settings.trainer.accumulate_grad_batches
        logged: list[tuple[str, Tensor]] = []
        for optimiser in self.optimisers:
            _set_trainable(optimiser, True)
            for repeat in range(optimiser.settings.repeats):
                optimiser.forget_gradients()
                for step in steps[repeat * accumulated : (repeat + 1) * accumulated]:
                    logged += self._backward(optimiser, step, trace)
                optimiser.step()
                if optimiser.update.after:
                    with torch.no_grad(), trace or nullcontext():
                        optimiser.update.after()
            _set_trainable(optimiser, False)
        self.ledger.names = [name for name, _ in logged]
        return torch.stack([value for _, value in logged])

    def _backward(
        self, optimiser: UpdateOptimiser, step: Step, trace: Trace | None
    ) -> list[tuple[str, Tensor]]:
        update, accumulated = optimiser.update, self.settings.trainer.accumulate_grad_batches
        # Autocast's cache of cast weights would outlive the capture.
        autocast = partial(torch.autocast, self.device.type, torch.bfloat16, cache_enabled=False)
        with autocast() if self.bf16 else nullcontext(), trace or nullcontext():
            terms = update.loss(step) if trace else self.losses[update.name](step)
        _check_terms(update.name, terms)
        first, *rest = terms.values()
        total = sum(rest, first)
        (total / accumulated if accumulated > 1 else total).backward()
        logged = [(f"loss/{update.name}/{name}", term.detach().float()) for name, term in terms.items()]
        logged += [(f"watch/{name}", value) for name, value in step.watched.items()]
        step.watched = {}
        return logged

    def _count_steps(self) -> None:
        # Lightning counts optimiser steps, and sees none under a graph. Here a step is an iteration.
        self.trainer.fit_loop.epoch_loop.manual_optimization.optim_step_progress.total.completed = self.step

    def training_state(self) -> dict[str, Any]:
        """What a resume needs beyond the averaged weights. Every rank must call this."""
        return {
            "weights": dict(self.model.state_dict()),
            "optimizers": {each.update.name: each.state() for each in self.optimisers},
            "buffers": all_gather({name: buffer.cpu() for name, buffer in self.model.named_buffers()}),
        }

    def _restore(self, checkpoint: Checkpoint) -> None:
        """The raw weights are in the model already."""
        self.average.model().load_state_dict(checkpoint.weights)
        for optimiser in self.optimisers:
            optimiser.restore(checkpoint.training["optimizers"].get(optimiser.update.name, {}))
        by_rank = checkpoint.training["buffers"]
        saved = by_rank[self.global_rank % len(by_rank)]
        for name, buffer in self.model.named_buffers():
            buffer.copy_(saved[name])


def _set_trainable(optimiser: UpdateOptimiser, trainable: bool) -> None:
    for parameter in optimiser.parameters:
        parameter.requires_grad = trainable


def _check_terms(update: str, terms: object) -> None:
    if not isinstance(terms, dict) or not terms:
        raise UserError(
            f'The loss of the update "{update}" must return named terms, as in {{"error": error}}.'
        )
    for name, term in terms.items():
        if not isinstance(term, Tensor) or term.ndim:
            raise UserError(
                f"The loss term {update}/{name} must be a tensor of one number: take its .mean()."
            )
