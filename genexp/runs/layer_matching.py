"""Pairs the layers of two state dicts by their names, shapes and order."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from torch import Tensor

# Takes an old tensor to the layout of one new tensor. A result of another shape, or None, does not fit.
Converter = Callable[[Tensor], Tensor | None]
Weights = dict[str, Tensor]


def layer_of(name: str) -> str:
    """The module that holds a tensor. Spectral norm keeps a weight and its vectors in submodules."""
    return (
        name.partition(".parametrizations.")[0] if ".parametrizations." in name else name.rpartition(".")[0]
    )


@dataclass
class _Layer:
    name: str
    tensors: Weights = field(default_factory=dict)  # by their names within the layer

    @cached_property
    def words(self) -> list[str]:
        """Its path without numbers, which change with the depth of a network."""
        return re.findall(r"[^\d.]+", self.name)

    @cached_property
    def largest(self) -> str:
        return max(self.tensors, key=lambda name: self.tensors[name].numel())


def match_layers(new: Weights, old: Weights, converters: dict[int, Converter]) -> Weights:
    """Old values under new names. `converters` is keyed by the `id` of a new tensor."""
    new_layers, old_layers = _layers(new), _layers(old)
    # As in a diff: of the pairings that keep both orders, the one that keeps the most.
    best: list[tuple[float, tuple[Weights, ...]]] = [(0.0, ())] * (len(old_layers) + 1)
    for layer in new_layers:
        above, best = best, best[:1]
        for j, candidate in enumerate(old_layers):
            options = [above[j + 1], best[j]]
            if values := _fitted(layer, candidate, converters):
                likeness = 1 + (layer.words == candidate.words) / 2 + (layer.name == candidate.name) / 4
                score = likeness * sum(value.numel() for value in values.values())
                options.append((above[j][0] + score, (*above[j][1], values)))
            best.append(max(options, key=lambda option: option[0]))
    kept = {name: value for values in best[-1][1] for name, value in values.items()}
    # Norms of equal width agree by chance in unrelated networks, and mean nothing without their weights.
    with_matrices, with_kept_matrices = (
        {part_of(name) for name, x in each.items() if x.ndim > 1} for each in (new, kept)
    )
    unrelated = with_matrices - with_kept_matrices
    if with_matrices and not with_kept_matrices:
        return {}
    return {name: value for name, value in kept.items() if part_of(name) not in unrelated}


def _layers(weights: Weights) -> list[_Layer]:
    layers: dict[str, _Layer] = {}
    for name, tensor in weights.items():
        owner = layer_of(name)
        layers.setdefault(owner, _Layer(owner)).tensors[name.removeprefix(owner)] = tensor
    return list(layers.values())


def _fitted(new: _Layer, old: _Layer, converters: dict[int, Converter]) -> Weights:
    """Nothing, unless the layer's main tensor fits."""
    if new.largest not in old.tensors or not _same_role(new.words, old.words):
        return {}
    values = {}
    for name, tensor in new.tensors.items():
        value = old.tensors.get(name)
        if value is not None and id(tensor) in converters:
            value = converters[id(tensor)](value)
        if value is not None and value.shape == tensor.shape:
            values[new.name + name] = value
        elif name == new.largest:
            return {}
    return values


def _same_role(one: list[str], other: list[str]) -> bool:
    """One path is the other with wrappers added, as `generator.body` is to `generator`."""
    shorter, longer = sorted((one, other), key=len)
    remaining = iter(longer)
    return all(word in remaining for word in shorter)


def part_of(name: str) -> str:
    """The model's own attribute that holds a tensor, such as `generator`, or '' if it holds it directly."""
    return layer_of(name).partition(".")[0]
