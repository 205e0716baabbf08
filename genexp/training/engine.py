"""Runs a model's updates, one iteration at a time. It knows nothing of Lightning."""

from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.optim import Optimizer
from torch.utils._triton import has_triton

from genexp.console import log
from genexp.data.batches import Batch
from genexp.errors import UserError
from genexp.models.base import Model, Step
from genexp.runs.checkpoint import Checkpoint
from genexp.runs.loading import channels_last
from genexp.seeding import reseed, seeded
from genexp.training.capture_check import Trace
from genexp.training.cuda_graph import GraphRunner
from genexp.training.devices import NO_TRITON, uses_bf16
from genexp.training.distributed import all_gather
from genexp.training.ema import Ema
from genexp.training.loader import DeviceLoader
from genexp.training.meters import CURE, Diverged, LossMeter
from genexp.training.optimisers import UpdateOptimiser
from genexp.training.portable_ops import PortableOps
from genexp.training.settings import Settings
from genexp.training.updates import optimisers_for


class Hooks:
    """What a host may do inside an iteration. A graph would skip it, and `reason` says who needs it."""

    reason: str | None = None

    def before_zero_grad(self, optimizer: Optimizer) -> None: ...

    def before_backward(self, loss: Tensor) -> None: ...

    def after_backward(self) -> None: ...

    def before_optimizer_step(self, optimizer: Optimizer) -> None: ...

    def timed(self, update: str, part: str) -> AbstractContextManager[Any]:
        return nullcontext()


class Engine:
    """For each update in turn: hold the other networks fixed, compute the loss, step."""

    def __init__(
        self,
        model: Model,
        loader: DeviceLoader,
        settings: Settings,
        rank: int = 0,
        world_size: int = 1,
        hooks: Hooks | None = None,
    ) -> None:
        """`model` is on its device already."""
        self.model, self.loader, self.settings, self.rank = channels_last(model), loader, settings, rank
        self.device, self.hooks = model.device, hooks or Hooks()
        self.bf16 = uses_bf16(settings.trainer, model)
        self.optimisers = optimisers_for(model, settings)
        updates = [optimiser.update for optimiser in self.optimisers]
        self.is_portable = settings.trainer.deterministic or self.device.type == "mps"
        compiles = settings.module.compile and self.device.type == "cuda"
        if compiles and not has_triton():
            log.warning(f"Training without compiling, which is slower: {NO_TRITON}.")
            compiles = False
        self.losses = {u.name: torch.compile(u.loss) if compiles else u.loss for u in updates}
        averaged = [p for each in self.optimisers if each.update.averaged for p in each.parameters]
        self.ema = Ema(model, updates, averaged, settings.module.ema_decay)
        model.requires_grad_(False).train()
        self.step, self._loaded = 0, -1  # iterations finished; the one whose rows the loader holds
        self.step_on_device = torch.zeros((), device=self.device)
        self.meter = LossMeter(min(settings.trainer.log_every_n_steps, settings.trainer.max_steps))
        self.graph = GraphRunner() if world_size == 1 and self._can_capture() else None

    def _can_capture(self) -> bool:
        if self.device.type != "cuda" or not self.settings.module.cuda_graph:
            return False
        for obstacle in filter(None, [self.hooks.reason, *(each.graph_obstacle for each in self.optimisers)]):
            log.warning(f"Training without a CUDA graph, which is slower: {obstacle}.")
            return False
        return True

    def advance(self, trace: Trace | None = None) -> None:
        """One iteration: the host sets its inputs, and the device does the rest."""
        if self.graph:
            self.graph.prepare(self._iterate)
        self._load(self.step)
        self.step_on_device.fill_(self.step)
        for optimiser in self.optimisers:
            optimiser.schedule.move_to(self.step)
        reseed(self.device, self.settings.seed, self.step, self.rank)
        self.meter.add(self.graph.run(self._iterate) if self.graph else self._iterate(trace))
        self.ema.update(self.step)
        self.step += 1

    def batch_at(self, step: int) -> Batch:
        """A copy of the first batch of the next iteration, or of the latest."""
        self._load(step)
        with seeded(self.device, self.settings.seed, step, self.rank):
            return {name: field.clone() for name, field in self.loader.batches()[0].items()}

    def _load(self, step: int) -> None:
        if step != self._loaded:
            self.loader.advance(step)
            self._loaded = step

    def _iterate(self, trace: Trace | None) -> Tensor:
        """The device's part of an iteration, which is what a graph holds. Returns every logged value."""
        steps = [Step(batch, self.step_on_device) for batch in self.loader.batches()]
        accumulated, hooks = self.settings.trainer.accumulate_grad_batches, self.hooks
        logged: list[tuple[str, Tensor]] = []
        for optimiser in self.optimisers:
            optimiser.set_trainable(True)
            for repeat in range(optimiser.settings.repeats):
                hooks.before_zero_grad(optimiser.optimizer)
                optimiser.zero_grad()
                for step in steps[repeat * accumulated : (repeat + 1) * accumulated]:
                    logged += self._backward(optimiser, step, trace)
                with hooks.timed(optimiser.update.name, "optimizer_step"):
                    optimiser.step(hooks.before_optimizer_step)
                if optimiser.update.after:
                    with torch.no_grad(), trace or nullcontext():
                        optimiser.update.after()
            optimiser.set_trainable(False)
        self.meter.names = [name for name, _ in logged]
        return torch.stack([value for _, value in logged])

    def _backward(
        self, optimiser: UpdateOptimiser, step: Step, trace: Trace | None
    ) -> list[tuple[str, Tensor]]:
        update, accumulated, hooks = (
            optimiser.update,
            self.settings.trainer.accumulate_grad_batches,
            self.hooks,
        )
        # Autocast's cache of cast weights would outlive the capture.
        autocast = partial(torch.autocast, self.device.type, torch.bfloat16, cache_enabled=False)
        with (
            hooks.timed(update.name, "loss"),
            autocast() if self.bf16 else nullcontext(),
            PortableOps() if self.is_portable else nullcontext(),
            trace or nullcontext(),
        ):
            terms = update.loss(step) if trace else self.losses[update.name](step)
        _check_terms(update.name, terms)
        first, *rest = terms.values()
        total = sum(rest, first) / accumulated if accumulated > 1 else sum(rest, first)
        hooks.before_backward(total)
        with hooks.timed(update.name, "backward"):
            total.backward()
        hooks.after_backward()
        logged = [(f"loss/{update.name}/{name}", term.detach().float()) for name, term in terms.items()]
        logged += [(f"watch/{name}", value) for name, value in step.watched.items()]
        step.watched = {}
        return logged

    def require_finite(self) -> None:
        """Every rank must call this."""
        self.meter.means(self.step)
        if not torch.stack([p.isfinite().all() for p in self.model.parameters()]).all():
            raise Diverged(f"Training diverged at step {self.step}: a gradient was not finite. {CURE}")

    def state(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """What a resume needs beyond the EMA: tensors, and the state of optimiser classes.

        Every rank must call this.
        """
        built_in = {each.update.name: each.state() for each in self.optimisers if each.is_built_in}
        classes = {each.update.name: each.state() for each in self.optimisers if not each.is_built_in}
        buffers = all_gather({name: buffer.cpu() for name, buffer in self.model.named_buffers()})
        tensors = {"weights": dict(self.model.state_dict()), "optimizers": built_in, "buffers": buffers}
        return tensors, classes

    def restore(self, checkpoint: Checkpoint) -> None:
        """The raw weights are in the model already."""
        self.step = checkpoint.step
        self.ema.model().load_state_dict(checkpoint.weights)
        saved = checkpoint.training["optimizers"] | checkpoint.unpacked_extras().get("optimizers", {})
        for optimiser in self.optimisers:
            optimiser.restore(saved.get(optimiser.update.name, {}))
        by_rank = checkpoint.training["buffers"]
        for name, buffer in self.model.named_buffers():
            buffer.copy_(by_rank[self.rank % len(by_rank)][name])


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
