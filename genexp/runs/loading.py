"""From a checkpoint to a model that is ready to use."""

import torch
from torch import Tensor

from genexp.data.spec import DataSpec
from genexp.device_names import parsed_device
from genexp.errors import UserError
from genexp.gpus import require_drivable
from genexp.models.base import Model
from genexp.runs.build import build_model
from genexp.runs.checkpoint import Checkpoint


def model_of(checkpoint: Checkpoint, device: str | torch.device) -> Model:
    model = build_model(checkpoint.config, DataSpec.from_dict(checkpoint.spec))
    put_weights(model, checkpoint.weights, "The checkpoint")
    return channels_last(model.to(device_named(device))).eval().requires_grad_(False)


def channels_last(model: Model) -> Model:
    return model if model.device.type == "mps" else model.to(memory_format=torch.channels_last)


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
    kind, index = parsed_device(name)
    if kind == "cpu" or (kind == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    if kind == "mps":
        raise UserError("mps is for training only: a trained model is scored in float64. Give --device cpu.")
    if (index or 0) >= (count := torch.cuda.device_count()):
        known = ", ".join(["cpu", *(f"cuda:{each}" for each in range(count))])
        raise UserError(f"This machine has no device '{name}'. It has: {known}.")
    require_drivable(index or 0, "give --device cpu")
    return torch.device("cuda", index or 0)
