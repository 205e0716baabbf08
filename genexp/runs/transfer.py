"""`init_from`: start a model from a checkpoint of other data, another size, or a related model."""

from collections.abc import Iterator
from pathlib import Path

import torch
from torch import Tensor

from genexp.console import log
from genexp.data.dataset import Dataset
from genexp.data.spec import DataSpec
from genexp.errors import UserError
from genexp.models.base import Model
from genexp.runs.checkpoint import Checkpoint, read_checkpoint
from genexp.runs.config_tree import Config, leaves
from genexp.runs.layer_matching import layer_of, match_layers, part_of
from genexp.runs.weight_conversion import converters_for, label_rows

MOST_NAMES = 6  # in one list of a message


def transfer(model: Model, config: Config, data: Dataset, path: Path) -> None:
    """Give the new `model` every learned weight of the checkpoint that fits, and say what was kept.

    What comes from the data follows the new data: whatever `init_from_data` sets and training does not,
    and the buffers that a module names in `data_buffers`. A module that `belongs_to_weights` is kept.
    """
    source = read_checkpoint(path, sections=())
    old_spec, state = DataSpec.from_dict(source.spec), model.state_dict(keep_vars=True)
    same_data = old_spec == data.spec and source.provenance.fingerprint == data.fingerprint
    if same_data and _shapes(state) == _shapes(source.weights):
        model.load_state_dict(source.weights)
        log.info(f"Starting from {path}, with all of its weights.")
        return
    if _kinds(old_spec) != _kinds(data.spec):
        raise UserError(
            f"init_from={path} does not fit: it learned {old_spec.form}, and this data is {data.spec.form}."
        )
    from_data = _init_from_data(model, data)
    wanted = {
        name: tensor for name, tensor in model.state_dict(keep_vars=True).items() if name not in from_data
    }
    converters = converters_for(model, old_spec, source.config["model"].get("code_size"), source.weights)
    with torch.no_grad():
        kept = match_layers(wanted, source.weights, converters)
    settings = _other_settings(source, config)
    if not kept:
        raise UserError(
            f"init_from={path} does not fit: none of its layers has a place in this model.{settings}"
        )
    anew = [name for name, tensor in wanted.items() if tensor.requires_grad and name not in kept]
    trained = {id(p) for update in model.updates() for module in update.modules for p in module.parameters()}
    if stuck := [layer_of(name) for name in anew if id(wanted[name]) not in trained]:
        raise UserError(
            f"init_from={path} does not fit {_listed(stuck)}, which this run holds fixed.{settings}"
        )
    model.load_state_dict(kept, strict=False)
    lines = [*_weights_report(wanted, anew), *_data_report(model, old_spec, from_data)]
    if unused := {part_of(name) for name in source.weights} - {part_of(name) for name in state} - {""}:
        lines.append(f"This model has no place for: {_listed(sorted(unused))}.")
    if anew and settings:
        lines.append(settings.strip())
    log.info("\n  ".join([f"Starting from {path}:", *lines]))


def _init_from_data(model: Model, data: Dataset) -> set[str]:
    """Returns the names of the tensors that belong to the data."""
    # By version and not by value: what is set may happen to equal what was there.
    before = {name: (tensor, tensor._version) for name, tensor in model.state_dict(keep_vars=True).items()}
    model.init_from_data(data)
    changed = {
        name
        for name, tensor in model.state_dict(keep_vars=True).items()
        if not tensor.requires_grad
        and (name not in before or tensor is not before[name][0] or tensor._version != before[name][1])
    }
    changed -= {
        name
        for prefix, module in model.named_modules()
        if getattr(module, "belongs_to_weights", False)
        for name, _ in module.named_buffers(prefix)
    }
    return changed | {
        f"{prefix}.{name}".removeprefix(".")
        for prefix, module in model.named_modules()
        for name, _ in module.named_buffers(recurse=False)
        if name in getattr(module, "data_buffers", ())
    }


def _weights_report(wanted: dict[str, Tensor], anew: list[str]) -> Iterator[str]:
    sizes = {name: tensor.numel() for name, tensor in wanted.items() if tensor.requires_grad}
    for part in dict.fromkeys(name.partition(".")[0] for name in sizes):
        names = [name for name in sizes if name.partition(".")[0] == part]
        fresh = [name for name in names if name in anew]
        if 0 < len(fresh) < len(names):
            share = 100 - 100 * sum(sizes[name] for name in fresh) / sum(sizes[name] for name in names)
            layers = _listed([layer_of(name).removeprefix(f"{part}.") for name in fresh])
            yield f"{part}: {int(share)}% of its weights are kept. These layers start anew: {layers}."
        else:
            yield f"{part}: {'starts anew' if fresh else 'kept'}."


def _data_report(model: Model, old_spec: DataSpec, from_data: set[str]) -> Iterator[str]:
    if field := getattr(model, "condition_field", None):
        names = [value for values in field.vocabularies.values() for value in values]
        rows = label_rows(field, old_spec.fields.get("label"))
        if known := [name for name, row in zip(names, rows, strict=True) if row is not None]:
            yield f"Labels that the old data had too: {_listed(known)}."
        if unknown := [name for name, row in zip(names, rows, strict=True) if row is None]:
            yield f"New labels: {_listed(unknown)}."
    if (
        any(name.endswith(".colours") for name in from_data)
        and old_spec["x"].palette != model.spec["x"].palette
    ):
        yield "The palette is this data's own."
    if fitted := {part_of(name) for name in from_data} - {
        part_of(name) for name, parameter in model.named_parameters() if parameter.requires_grad
    }:
        yield f"Set from this data: {_listed(sorted(fitted))}."


def _other_settings(source: Checkpoint, config: Config) -> str:
    old, new = (dict(leaves(each["model"], "model")) for each in (source.config, config))
    differing = [key for key, value in old.items() if key in new and new[key] != value]
    # Where the network's class differs, its keys would only bury the cause.
    if "model.network._target_" in differing and (choice := source.provenance.choices.get("network")):
        return f" To build its networks again, add network={choice}."
    settings = [f"{key}={old[key]}".replace(" ", "") for key in differing if not key.endswith("._target_")]
    return f" That run had {_listed(settings)}." if settings else ""


def _listed(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    rest = len(names) - MOST_NAMES
    return ", ".join(names[:MOST_NAMES]) + (f" and {rest:,} more" if rest > 0 else "")


def _shapes(tensors: dict[str, Tensor]) -> dict[str, torch.Size]:
    return {name: tensor.shape for name, tensor in tensors.items()}


def _kinds(spec: DataSpec) -> set[str]:
    return {field.kind for field in spec.fields.values() if field.kind != "labels"}
