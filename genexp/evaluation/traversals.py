"""Paths through a model's code space. Each gives (rows, columns, code_size) codes."""

import torch
from torch import Tensor

from genexp.models.protocols import Decodes

REACH = 2.0  # a sweep runs this many deviations of the prior to each side of 0


def between(starts: Tensor, ends: Tensor, steps: int) -> Tensor:
    """A row from each start to its end.

    The length changes evenly too: the plain mean of two random codes is shorter than any code seen in
    training.
    """
    share = torch.linspace(0, 1, steps, device=starts.device)[:, None]
    starts, ends = starts[:, None], ends[:, None]
    line = starts.lerp(ends, share)
    if line.shape[2] <= 2:
        return line  # it may pass through the origin, which here is a likely code
    length = starts.norm(dim=2, keepdim=True).lerp(ends.norm(dim=2, keepdim=True), share)
    return torch.nn.functional.normalize(line, dim=2) * length


def along(code: Tensor, dims: list[int], steps: int) -> Tensor:
    """A row for each of `dims`, with all other dimensions as in `code`."""
    codes = code.repeat(len(dims), steps, 1)
    for row, dim in enumerate(dims):
        codes[row, :, dim] = torch.linspace(-REACH, REACH, steps)
    return codes


def plane(code: Tensor, dims: list[int], steps: int) -> Tensor:
    """The first of `dims` rises to the right, and the second, if any, upwards."""
    codes = along(code, dims[:1], steps)
    if len(dims) > 1:
        codes = codes.repeat(steps, 1, 1)
        codes[:, :, dims[1]] = torch.linspace(REACH, -REACH, steps)[:, None]
    return codes


def decoded(model: Decodes, codes: Tensor, labels: Tensor | None = None) -> Tensor:
    """(rows, columns, *item), on the CPU. `labels` has one row for each row of codes, or one for all."""
    blocks = codes.flatten(0, 1).to(model.device).split(model.block_size)
    if labels is None:
        items = [model.decode(block).cpu() for block in blocks]
    else:
        each = labels[:, None].expand(*codes.shape[:2], -1).flatten(0, 1).to(model.device)
        items = [model.decode(*pair).cpu() for pair in zip(blocks, each.split(model.block_size), strict=True)]
    return torch.cat(items).unflatten(0, codes.shape[:2])


def strongest_dims(model: Decodes, codes: Tensor, labels: Tensor | None = None) -> list[int]:
    """The dimensions, those first that change the items of `codes` most. A VAE leaves some unused."""
    dims = list(range(model.leading_dims))
    ends = (decoded(model, along(code, dims, 2), labels) for code in codes)
    change = torch.stack([pair.diff(dim=1).flatten(1).square().sum(1) for pair in ends]).sum(0)
    return change.argsort(descending=True, stable=True).tolist()
