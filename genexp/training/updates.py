"""Gives each of a model's updates its parameters and its optimiser, and refuses settings that none uses."""

from torch import nn

from genexp.errors import UserError
from genexp.models.base import Model, Update
from genexp.runs.validation import unknown_key
from genexp.training.optimisers import UpdateOptimiser
from genexp.training.schedules import SHAPES
from genexp.training.settings import ModuleSettings, OptimiserSettings, Settings, UpdateSettings
from genexp.unused import no_effect


def optimisers_for(model: Model, settings: Settings) -> list[UpdateOptimiser]:
    updates, steps = model.updates(), settings.trainer.max_steps
    owned = _parameters_by_update(model, updates)
    return [UpdateOptimiser(u, owned[u.name], settings.module.of(u.name), steps) for u in updates]


def _parameters_by_update(model: Model, updates: list[Update]) -> dict[str, dict[str, nn.Parameter]]:
    """Each update's trainable parameters, by name. A tied one is listed once, or it would move twice."""
    name_of = {parameter: name for name, parameter in model.named_parameters()}
    owner: dict[nn.Parameter, str] = {}
    for update in updates:
        for parameter in (p for module in update.modules for p in module.parameters() if p.requires_grad):
            if owner.setdefault(parameter, update.name) != update.name:
                raise UserError(
                    f"{name_of[parameter]} is moved by both '{owner[parameter]}' and '{update.name}'. "
                    "Give each parameter to one update."
                )
    return {u.name: {name_of[p]: p for p, name in owner.items() if name == u.name} for u in updates}


def refuse_idle_settings(optimisers: list[UpdateOptimiser], settings: ModuleSettings) -> None:
    neutral = UpdateSettings()
    idle = {optimiser.update.name: _idle(optimiser) for optimiser in optimisers}
    for update, own in settings.updates.items():
        # A config may list an update that the model has switched off; one added by hand has no `repeats`.
        if update not in idle and "repeats" not in own:
            raise unknown_key(f"module.updates.{update}", idle)
        for name, value in own.items():
            reason = idle[update].get(name) if update in idle else "this model has that update switched off"
            if reason and value not in (None, getattr(neutral, name, None)):
                no_effect(f"module.updates.{update}.{name}", reason)
    for name in OptimiserSettings.model_fields:
        reasons = [
            f"module.updates.{update}.{name} takes its place"
            if settings.updates.get(update, {}).get(name) is not None
            else unused.get(name)
            for update, unused in idle.items()
        ]
        if all(reasons) and getattr(settings, name) != getattr(neutral, name):
            no_effect(f"module.{name}", str(reasons[0]))


def _idle(optimiser: UpdateOptimiser) -> dict[str, str]:
    """The keys that mean nothing to this update, and why."""
    own = optimiser.settings
    idle = {name: f"{own.optimizer} has no {name}" for name in ("betas", "eps", "weight_decay")}
    idle = {name: reason for name, reason in idle.items() if name not in optimiser.takes}
    if own.optimizer == "sgd":
        del idle["betas"]
    if not own.weight_decay:
        idle["decay_norms_and_biases"] = "module.weight_decay is 0"
    if own.schedule not in SHAPES:
        idle |= dict.fromkeys(("decay_from", "warmup_steps"), f"{own.schedule} sets the learning rate alone")
    else:
        idle["schedule_args"] = f"the schedule '{own.schedule}' is not a class"
    if own.schedule == "constant":
        idle["decay_from"] = "module.schedule is constant"
    return idle
