"""Weights whose rows or columns stand for something: labels, colours, latent dimensions, places."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from genexp.data.spec import Colour, DataSpec, Field
from genexp.models.base import Model
from genexp.networks.embedding import LabelEmbedding
from genexp.networks.layers import FromMaps, ToMaps, halvings
from genexp.runs.layer_matching import Converter, Weights


def converters_for(
    model: Model, old_spec: DataSpec, old_code_size: int | None, old_weights: Weights
) -> dict[int, Converter]:
    """Keyed by the `id` of each such tensor of `model`."""
    spec, converters = model.spec, dict[int, Converter]()
    code_size = getattr(model, "code_size", None)
    label_sizes, old_label_sizes = _label_sizes(model.state_dict()), _label_sizes(old_weights)
    for module in model.modules():
        if isinstance(module, LabelEmbedding) and "label" in spec:
            table, old_field = module.table.weight, old_spec.fields.get("label")
            converters[id(table)] = partial(_by_label, table, spec["label"], old_field)
        if (
            isinstance(module, nn.Linear)
            and code_size
            and old_code_size
            and module.in_features - code_size in label_sizes
        ):
            converters[id(module.weight)] = partial(
                _by_latent, module.weight, code_size, old_code_size, old_label_sizes
            )
    for module in model.modules():
        if isinstance(module, nn.Sequential) and "x" in old_spec and old_spec["x"].kind == "picture":
            for tensor, axis, maps in _flattened_maps(module, spec["x"]):
                _chain(converters, tensor, partial(_by_place, tensor, axis, maps, old_spec["x"]))
        for tensor, axis in getattr(module, "palette_weights", list)():
            old_palette = old_spec["x"].palette if "x" in old_spec else ()
            _chain(converters, tensor, partial(_by_colour, axis, spec["x"].palette, old_palette))
    return converters


def _chain(converters: dict[int, Converter], tensor: Tensor, second: Converter) -> None:
    first = converters.get(id(tensor), lambda old: old)
    converters[id(tensor)] = lambda old: None if (value := first(old)) is None else second(value)


def label_rows(field: Field, old_field: Field | None) -> list[int | None]:
    """For each value of each attribute, its row in an old embedding. An attribute may have been renamed."""
    old_vocabularies = old_field.vocabularies if old_field else {}
    old = [(name, value) for name, values in old_vocabularies.items() for value in values]
    rows = {pair: row for row, pair in enumerate(old)}
    orphans: dict[str, int | None] = {}
    for row, (name, value) in enumerate(old):
        if name not in field.vocabularies:
            orphans[value] = None if value in orphans else row
    return [
        rows.get((name, value)) if name in old_vocabularies else orphans.get(value)
        for name, values in field.vocabularies.items()
        for value in values
    ]


def _by_label(table: Tensor, field: Field, old_field: Field | None, old: Tensor) -> Tensor | None:
    if old_field is None or old.shape != (sum(old_field.class_counts), table.shape[1]):
        return None
    rows = label_rows(field, old_field)
    if len(rows) != len(table) or all(row is None for row in rows):
        return None
    return torch.stack([fresh if row is None else old[row] for fresh, row in zip(table, rows, strict=True)])


def _label_sizes(weights: Weights) -> set[int]:
    return {0} | {tensor.shape[-1] for name, tensor in weights.items() if name.endswith("table.weight")}


def _by_latent(weight: Tensor, size: int, old_size: int, old_label_sizes: set[int], old: Tensor) -> Tensor:
    """A layer that reads [z, embedded labels]. New inputs start at 0, so it computes what it did."""
    if old.shape[1:] == weight.shape[1:] and size == old_size:
        return old
    if old.ndim != 2 or old.shape[1] - old_size not in old_label_sizes:
        return old
    z, labels, label_size = old[:, :old_size], old[:, old_size:], weight.shape[1] - size
    if labels.shape[1] != label_size:
        labels = old.new_zeros(len(old), label_size)
    return torch.cat([F.pad(z, (0, size - old_size)), labels], 1)


def _by_colour(
    axis: int, palette: Sequence[Colour], old_palette: Sequence[Colour], old: Tensor
) -> Tensor | None:
    """Each colour starts as the nearest old one."""
    if not old_palette or len(old_palette[0]) != len(palette[0]):
        return None
    if old.ndim <= axis or old.shape[axis] % len(old_palette):
        return None
    nearest = (torch.tensor(palette)[:, None] - torch.tensor(old_palette)).square().sum(2).argmin(1)
    return old.unflatten(axis, (len(old_palette), -1)).index_select(axis, nearest).flatten(axis, axis + 1)


def _flattened_maps(layers: nn.Sequential, field: Field) -> list[tuple[Tensor, int, tuple[int, ...]]]:
    """Each tensor with an axis over the (H, W, C) of feature maps, that axis, and that shape."""
    found: list[tuple[Tensor, int, tuple[int, ...]]] = []
    channels = 0
    for layer, following in pairwise(layers):
        if isinstance(layer, nn.Linear) and isinstance(following, ToMaps):
            found += [(tensor, 0, following.shape) for tensor in layer.parameters(recurse=False)]
        if convolutions := [each for each in layer.modules() if isinstance(each, nn.Conv2d)]:
            channels = convolutions[-1].out_channels
        if isinstance(layer, FromMaps) and isinstance(following, nn.Linear) and channels:
            size = _size_of_maps(field, following.in_features / channels)
            found += [(following.weight, 1, (*size, channels))] if size else []
    return found


def _size_of_maps(field: Field, places: float) -> tuple[int, int] | None:
    return next((size for size in halvings(field.shape, "", last_side=1) if math.prod(size) == places), None)


def _by_place(
    tensor: Tensor, axis: int, maps: tuple[int, ...], old_field: Field, old: Tensor
) -> Tensor | None:
    """Feature maps of another size are stretched."""
    *size, channels = maps
    if old.ndim != tensor.ndim or not (old_size := _size_of_maps(old_field, old.shape[axis] / channels)):
        return None
    if old_size == tuple(size):
        return old
    if max(old_size) <= max(2, max(size) / 2):  # larger maps of fewer channels, which only look like these
        return None
    planes = old.movedim(axis, -1).reshape(-1, *old_size, channels).permute(0, 3, 1, 2)
    stretched = F.interpolate(planes, size, mode="bilinear", antialias=True).permute(0, 2, 3, 1)
    if axis:  # a sum over places keeps its size
        stretched = stretched * math.prod(old_size) / math.prod(size)
    return stretched.reshape(*old.movedim(axis, -1).shape[:-1], -1).movedim(-1, axis)
