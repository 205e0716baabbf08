"""Weights that start from the training data."""

import math

import numpy as np
import torch
from torch import Tensor, nn

from genexp.data.batches import to_model_range
from genexp.data.dataset import Dataset

MOST_NUMBERS = 2**24


def some_items(data: Dataset, name: str = "x", most: int = 2**17, fewest: int = 2) -> Tensor:
    """Random training items, for weights to start from. Large ones come in smaller numbers."""
    table, count = data.table_of(name), min(most, MOST_NUMBERS // math.prod(data.spec[name].shape))
    rows = table.splits["train"]
    rows = rows[torch.randperm(len(rows))[: max(fewest, count)].numpy()]
    return to_model_range(torch.tensor(table.arrays[name][np.sort(rows)]))


def output_weights(network: nn.Module) -> list[tuple[Tensor, int]]:
    """The weight and bias of the last layer that has any, each with its axis over that layer's outputs."""
    *_, layer = (module for module in network.modules() if list(module.parameters(recurse=False)))
    is_transposed = isinstance(layer, nn.ConvTranspose2d)
    return [(tensor, int(is_transposed and tensor.ndim > 1)) for tensor in layer.parameters(recurse=False)]


@torch.no_grad()
def start_near(decoder: nn.Module, output: Tensor) -> None:
    """Put `output` in the decoder's last bias, if it ends in one. A convolution has one per channel."""
    name, bias = list(decoder.named_parameters())[-1]
    if name.endswith("bias") and len(bias) in (len(output), output.numel()):
        bias.copy_(output.reshape(len(bias), -1).mean(1))
