"""One update's optimiser: its class, its clipping and its state."""

import inspect
from collections.abc import Callable
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from genexp.errors import UserError, suggest
from genexp.models.base import Update
from genexp.runs.instantiate import locate
from genexp.training.chunked_parameters import ChunkedParameters
from genexp.training.distributed import all_reduce_mean
from genexp.training.muon import muon_class
from genexp.training.schedules import SHAPES, schedule_for
from genexp.training.settings import UpdateSettings

# These treat each number alone, and have their fastest form chosen for them.
BUILT_IN = {
    "adam": (torch.optim.Adam, {"fused": True}),
    "adamw": (torch.optim.AdamW, {"fused": True}),
    "rmsprop": (torch.optim.RMSprop, {"foreach": True}),
    "sgd": (torch.optim.SGD, {"fused": True}),
}


class UpdateOptimiser:
    def __init__(
        self, update: Update, parameters: dict[str, nn.Parameter], settings: UpdateSettings, max_steps: int
    ) -> None:
        self.update, self.settings, self.named = update, settings, parameters
        self.parameters = list(parameters.values())
        self.is_built_in = settings.optimizer in BUILT_IN
        self.chunks = ChunkedParameters(self.parameters, self.is_built_in)
        kind = optimizer_class(settings.optimizer)
        self.takes = inspect.signature(kind).parameters.keys()
        self.arguments = self._arguments()
        try:
            self.optimizer: Optimizer = kind(self._groups(), **self.arguments)
        except (TypeError, ValueError) as error:
            raise UserError(f"module.optimizer={settings.optimizer}: {error}") from None
        self.schedule = schedule_for(self.optimizer, settings, max_steps)
        self.unclipped_norm: Tensor | None = None

    @property
    def graph_obstacle(self) -> str | None:
        if self.settings.schedule not in SHAPES:
            return f"{self.settings.schedule} changes the optimiser on the host"
        if not (self.is_built_in or "capturable" in self.takes):
            return f"{self.settings.optimizer} has no capturable form"
        return None

    @property
    def learning_rate(self) -> float:
        return float(self.optimizer.param_groups[0]["lr"])

    def _arguments(self) -> dict[str, Any]:
        settings, first = self.settings, self.parameters[0]
        capturable = first.device.type == "cuda" and not self.graph_obstacle
        learning_rate = settings.lr * settings.lr_factor
        common = {"betas": settings.betas, "eps": settings.eps, "weight_decay": settings.weight_decay}
        common |= {"capturable": capturable}
        if settings.optimizer == "sgd" or (
            settings.optimizer == "muon" and "momentum" not in settings.optimizer_args
        ):
            common["momentum"] = settings.betas[0]
        arguments = {name: value for name, value in common.items() if name in self.takes}
        # A graph would freeze a float.
        arguments["lr"] = torch.tensor(learning_rate, device=first.device) if capturable else learning_rate
        for name in settings.optimizer_args.keys() & arguments.keys():
            raise UserError(
                f"Set module.{name.replace('momentum', 'betas')}, not module.optimizer_args.{name}."
            )
        fastest = BUILT_IN[settings.optimizer][1] if self.is_built_in else {}
        return arguments | fastest | settings.optimizer_args

    def _groups(self) -> list[dict[str, Any]]:
        spares = self.settings.weight_decay and not self.settings.decay_norms_and_biases
        decayed: dict[str, Any] = {"params": []}
        spared: dict[str, Any] = {"params": [], "weight_decay": 0.0}
        for parameter, pieces in self.chunks.of.items():
            (spared if spares and parameter.ndim < 2 else decayed)["params"].extend(pieces)
        return [group for group in (decayed, spared) if group["params"]]

    def set_trainable(self, trainable: bool) -> None:
        for parameter in self.parameters:
            parameter.requires_grad = trainable

    def zero_grad(self) -> None:
        for parameter in self.parameters:
            parameter.grad = None

    def step(self, before: Callable[[Optimizer], None] | None = None) -> None:
        """`before` sees the gradients averaged over ranks, and not yet clipped."""
        all_reduce_mean(self._gradients())
        with self.chunks.holding_gradients():
            if before:
                before(self.optimizer)
            if self.settings.clip_norm:
                self.unclipped_norm = nn.utils.clip_grad_norm_(self.parameters, self.settings.clip_norm)
            self.optimizer.step()

    def gradient_norm(self) -> float:
        """Of the latest step, before clipping."""
        if self.unclipped_norm is not None:
            return self.unclipped_norm.item()
        return nn.utils.get_total_norm(self._gradients()).item()

    def _gradients(self) -> list[Tensor]:
        return [parameter.grad for parameter in self.parameters if parameter.grad is not None]

    def state(self) -> dict[str, Any]:
        """Of a built-in optimiser, moments and step counts by parameter name; of a class, its state dict."""
        if not self.is_built_in:
            return self.optimizer.state_dict()
        states = {name: self.chunks.joined_state(p, self.optimizer.state) for name, p in self.named.items()}
        return {name: state for name, state in states.items() if state}

    def restore(self, saved: dict[str, Any]) -> None:
        """Whatever the config sets stays as it is now, so that it can change on resume."""
        if self.is_built_in:
            for name, state in saved.items():
                self.optimizer.state.update(self.chunks.split_state(self.named[name], state))
        elif saved:
            saved, groups = deepcopy(saved), self.optimizer.param_groups
            if len(groups) != len(saved["param_groups"]):
                raise UserError(
                    f"With {self.settings.optimizer}, which weights decay cannot change on resume."
                )
            learned = self.optimizer.defaults.keys() - self.arguments.keys() - {"momentum"} | {"params"}
            for then, now in zip(saved["param_groups"], groups, strict=True):
                then |= {name: value for name, value in now.items() if name not in learned}
            self.optimizer.load_state_dict(saved)


def optimizer_class(name: str) -> Any:
    if name in BUILT_IN:
        return BUILT_IN[name][0]
    if name == "muon":
        return muon_class()
    if "." not in name:
        raise UserError(
            f"module.optimizer={name} is not valid. {suggest(name, [*BUILT_IN, 'muon'])} "
            "Or name a class, such as torch.optim.RAdam."
        )
    kind = locate(name, "module.optimizer")
    if not (inspect.isclass(kind) and issubclass(kind, Optimizer)):
        raise UserError(f"module.optimizer={name} is not a subclass of torch.optim.Optimizer.")
    closure = inspect.signature(kind.step).parameters.get("closure")
    if closure and closure.default is closure.empty:
        raise UserError(
            f"module.optimizer={name} computes the loss again within a step, which an update cannot."
        )
    return kind
