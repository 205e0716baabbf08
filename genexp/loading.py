"""`genexp.load`: a trained run, with the settings that may differ from its training's."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch

from genexp.errors import UserError
from genexp.models.base import Model
from genexp.runs.checkpoint import Checkpoint, checkpoint_of, read_checkpoint
from genexp.runs.config_tree import Config
from genexp.runs.loading import model_of
from genexp.runs.trust import FOR_SAMPLING
from genexp.unused import chosen_by_user

if TYPE_CHECKING:
    from genexp.config.overrides import Overrides


def load(
    run: str | Path, device: str | torch.device = "cpu", trust: bool = False, overrides: "Overrides" = ()
) -> Model:
    """The model of a checkpoint file, or of a run folder's best one: averaged weights, in eval mode.

    `trust` lets the checkpoint import classes that are not genexp's, such as a model of your own.
    `overrides` set `sampler` keys, and `model` keys with which the weights still fit.
    """
    if not isinstance(device, str | torch.device) or "=" in str(device):
        raise UserError(f"{device} is not a device. Write genexp.load(RUN, overrides={device!r}).")
    return configured(run, device, trust, overrides, {})[0]


def configured(
    run: str | Path, device: str | torch.device, trust: bool, overrides: "Overrides", sampler: dict[str, Any]
) -> tuple[Model, Config, list[str]]:
    """Also gives its config, and the keys that were set. `sampler` holds the keys that came as flags."""
    checkpoint = read_checkpoint(checkpoint_of(run), trust, FOR_SAMPLING)
    typed = override(checkpoint, overrides, FOR_SAMPLING)
    for name, value in sampler.items():
        if f"sampler.{name}" in typed:
            raise UserError(f"--{name} and sampler.{name} are one setting. Give only one of them.")
        checkpoint.config.setdefault("sampler", {})[name] = value
        typed.append(f"sampler.{name}")
    with chosen_by_user(typed):
        return model_of(checkpoint, device), checkpoint.config, typed


def override(checkpoint: Checkpoint, overrides: "Overrides", sections: tuple[str, ...]) -> list[str]:
    """Change the checkpoint's config in memory, and return the keys that were set."""
    if not overrides:
        return []
    # Late: Hydra is slow to import, and most commands have no override.
    from genexp.config.changes import changed
    from genexp.config.overrides import as_arguments, key_of

    arguments = as_arguments(overrides)
    for argument in arguments:
        if "=" in argument and not re.match(rf"({'|'.join(sections)})\.", key_of(argument)):
            allowed = ", ".join(f"{section}.KEY" for section in sections)
            raise UserError(f"{argument} has no effect on this command. It takes only {allowed}.")
    checkpoint.config = changed(checkpoint.config, arguments)
    return [key_of(argument) for argument in arguments]
