"""From a checkpoint to a model that is ready to use."""

from pathlib import Path

import torch
from torch import Tensor

from genexp.data.spec import DataSpec
from genexp.errors import UserError
from genexp.models.base import Model
from genexp.runs.build import build_model
from genexp.runs.checkpoint import Checkpoint, checkpoint_of, read_checkpoint
from genexp.runs.trust import FOR_SAMPLING


def load(run: str | Path, device: str | torch.device = "cpu", trust: bool = False) -> Model:
    """The model of a checkpoint file, or of a run folder's best one: averaged weights, in eval mode.

    `trust` lets the checkpoint import classes that are not genexp's, such as a model of your own.
    """
    return model_of(read_checkpoint(checkpoint_of(run), trust, FOR_SAMPLING), device)


def model_of(checkpoint: Checkpoint, device: str | torch.device) -> Model:
    model = build_model(checkpoint.config, DataSpec.from_dict(checkpoint.spec))
    put_weights(model, checkpoint.weights, "The checkpoint")
    return channels_last(model.to(device_named(device))).eval().requires_grad_(False)


def channels_last(model: Model) -> Model:
    return model.to(memory_format=torch.channels_last)


def put_weights(model: Model, weights: dict[str, Tensor], source: str) -> None:
    wanted, given = ({k: tuple(v.shape) for k, v in each.items()} for each in (model.state_dict(), weights))
    for name in wanted | given:
        if wanted.get(name) != given.get(name):
            raise UserError(
                f"{source} does not fit this model: {name} is {given.get(name, 'absent')} there and "
                f"{wanted.get(name, 'absent')} here. Use the same model, network sizes and data shape."
            )
    model.load_state_dict(weights)


def device_named(name: str | torch.device) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    known = ["cpu", *(f"cuda:{index}" for index in range(torch.cuda.device_count() * (name != "cpu")))]
    name = "cuda:0" if str(name) in ("cuda", "gpu") else str(name)
    if name not in known:
        raise UserError(f"This machine has no device '{name}'. It has: {', '.join(known)}.")
    return torch.device(name)
