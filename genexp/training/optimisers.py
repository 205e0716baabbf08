"""One update's optimiser: its rate, its clipping and its state."""

from typing import Any

import torch
from torch import Tensor, nn

from genexp.errors import UserError
from genexp.models.base import Model, Update
from genexp.runs.validation import unknown_key
from genexp.training.chunked_parameters import ChunkedParameters
from genexp.training.distributed import all_reduce_mean
from genexp.training.settings import ModuleSettings, UpdateSettings


class UpdateOptimiser:
    def __init__(self, update: Update, parameters: dict[str, nn.Parameter], settings: UpdateSettings) -> None:
        self.update, self.settings, self.named = update, settings, parameters
        self.parameters = list(parameters.values())
        self.rate = settings.lr * settings.lr_factor
        self.pieces = ChunkedParameters(self.parameters)
        self.optimizer = _torch_optimizer(self.pieces.all, settings, self.rate)
        self.unclipped_norm: Tensor | None = None

    def schedule(self, step: int, max_steps: int) -> None:
        rate = self.settings.rate(step, max_steps)
        if rate != self.rate:
            self.rate, group = rate, self.optimizer.param_groups[0]
            group["lr"] = group["lr"].fill_(rate) if isinstance(group["lr"], Tensor) else rate

    def forget_gradients(self) -> None:
        for parameter in self.parameters:
            parameter.grad = None

    def step(self) -> None:
        all_reduce_mean(self._gradients())
        if self.settings.clip_norm:
            self.unclipped_norm = nn.utils.clip_grad_norm_(self.parameters, self.settings.clip_norm)
        with self.pieces.holding_gradients():
            self.optimizer.step()

    def gradient_norm(self) -> float:
        """Of the latest step, before clipping."""
        if self.unclipped_norm is not None:
            return self.unclipped_norm.item()
        return nn.utils.get_total_norm(self._gradients()).item()

    def _gradients(self) -> list[Tensor]:
        return [parameter.grad for parameter in self.parameters if parameter.grad is not None]

    def state(self) -> dict[str, dict[str, Tensor]]:
        """Moments and step counts, by parameter name. Rates stay in the config, where they can change."""
        states = {name: self.pieces.joined_state(p, self.optimizer.state) for name, p in self.named.items()}
        return {name: state for name, state in states.items() if state}

    def restore(self, states: dict[str, dict[str, Tensor]]) -> None:
        for name, state in states.items():
            self.optimizer.state.update(self.pieces.split_state(self.named[name], state))


def parameters_by_update(model: Model, settings: ModuleSettings) -> dict[str, dict[str, nn.Parameter]]:
    """Each update's trainable parameters, by name. A tied one is listed once, or it would move twice."""
    updates = model.updates()
    # A config may list an update that the model has switched off; one added by hand has no `repeats`.
    for name, own in settings.updates.items():
        if "repeats" not in own and name not in (names := [update.name for update in updates]):
            raise unknown_key(f"module.updates.{name}", names)
    name_of = {parameter: name for name, parameter in model.named_parameters()}
    owner: dict[nn.Parameter, str] = {}
    for update in updates:
        settings.of(update.name)
        for parameter in (p for module in update.modules for p in module.parameters() if p.requires_grad):
            if owner.setdefault(parameter, update.name) != update.name:
                raise UserError(
                    f"{name_of[parameter]} is moved by both '{owner[parameter]}' and '{update.name}'. "
                    "Give each parameter to one update."
                )
    return {u.name: {name_of[p]: p for p, name in owner.items() if name == u.name} for u in updates}


def _torch_optimizer(parameters: list[Tensor], settings: UpdateSettings, rate: float) -> Any:
    device = parameters[0].device
    on_gpu = device.type == "cuda"
    # A graph would freeze a float rate.
    shared: dict[str, Any] = {
        "lr": torch.tensor(rate, device=device) if on_gpu else rate,
        "weight_decay": settings.weight_decay,
    }
    if settings.optimizer == "sgd":
        return torch.optim.SGD(parameters, momentum=settings.betas[0], fused=True, **shared)
    shared |= {"eps": settings.eps, "capturable": on_gpu}
    if settings.optimizer == "rmsprop":
        return torch.optim.RMSprop(parameters, foreach=True, **shared)
    adam = torch.optim.AdamW if settings.optimizer == "adamw" else torch.optim.Adam
    return adam(parameters, betas=settings.betas, fused=True, **shared)
