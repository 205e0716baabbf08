"""Resampling, written with operations whose gradients are deterministic on CUDA and exist on mps."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.overrides import TorchFunctionMode


class PortableOps(TorchFunctionMode):
    """Inside the block these stand in for torch's own, in any model, wherever pictures need a gradient."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        stand_in, kwargs = STAND_INS.get(func), kwargs or {}
        learns = any(getattr(each, "requires_grad", False) for each in args[:2])  # pictures, or a grid
        if stand_in and learns and (args[0].ndim == 4 or func is F.pad):
            result = stand_in(*args, **kwargs)
            if result is not None:
                return result
        return func(*args, **kwargs)


def _separable(x: Tensor, resample: Callable[..., Tensor], size: int | Sequence[int | None]) -> Tensor:
    """A linear map of the rows and then the columns. Each matrix is what `resample` makes of the identity."""
    with torch.autocast(x.device.type, enabled=False):
        rows, columns = (
            resample(torch.eye(old, device=x.device)[None, None], (new or old, old))[0, 0]
            for old, new in zip(x.shape[2:], [size] * 2 if isinstance(size, int) else size, strict=True)
        )
        return (rows @ x.float() @ columns.T).to(x.dtype)


def _interpolate(x: Tensor, size: Any = None, mode: str = "nearest", **options: Any) -> Tensor | None:
    if mode.startswith("nearest") or size is None:
        return None
    return _separable(x, partial(F.interpolate, mode=mode, **options), size)


def _adaptive_avg_pool(x: Tensor, output_size: Any) -> Tensor:
    def pooled(identity: Tensor, size: tuple[int, int]) -> Tensor:  # mps pools only by whole factors
        (new, old), place = size, partial(torch.arange, device=x.device)
        cell, pixel = place(new)[:, None], place(old)
        inside = (((pixel + 1) * new > cell * old) & (pixel * new < (cell + 1) * old)).to(identity.dtype)
        return (inside / inside.sum(1, keepdim=True))[None, None]

    return _separable(x, pooled, output_size)


def _pad(x: Tensor, pad: Sequence[int], mode: str = "constant", value: float | None = None) -> Tensor | None:
    if mode != "reflect" or min(pad) < 0:
        return None
    for dim, before, after in zip((-1, -2, -3), pad[::2], pad[1::2], strict=False):
        first, last = x.narrow(dim, 1, before), x.narrow(dim, x.shape[dim] - 1 - after, after)
        x = torch.cat([first.flip(dim), x, last.flip(dim)], dim)
    return x


def _grid_sample(
    x: Tensor, grid: Tensor, mode: str, padding_mode: str, align_corners: bool | None
) -> Tensor | None:
    if mode != "bilinear" or padding_mode == "reflection":
        return None
    neighbours = []  # for each axis: the two nearest pixels, and their weights
    for place, side in zip(grid.float().flatten(1, 2).unbind(-1), (x.shape[3], x.shape[2]), strict=True):
        place = (place + 1) * (side - 1) / 2 if align_corners else ((place + 1) * side - 1) / 2
        place = place.clamp(0, side - 1) if padding_mode == "border" else place
        pixels = torch.stack([place.floor(), place.floor() + 1], 1)
        weights = torch.stack([pixels[:, 1] - place, place - pixels[:, 0]], 1)
        neighbours.append((pixels.clamp(0, side - 1).long(), weights * ((pixels >= 0) & (pixels < side))))
    (columns, across), (rows, down) = neighbours
    index = (rows[:, :, None] * x.shape[3] + columns[:, None]).flatten(1)
    corners = x.flatten(2).gather(2, index[:, None].expand(-1, x.shape[1], -1)).unflatten(2, (4, -1))
    weights = (down[:, :, None] * across[:, None]).flatten(1, 2)
    return (corners * weights[:, None]).sum(2).unflatten(2, grid.shape[1:3])


STAND_INS: dict[Any, Callable[..., Tensor | None]] = {
    F.interpolate: _interpolate,
    F.adaptive_avg_pool2d: _adaptive_avg_pool,
    F.pad: _pad,
    F.grid_sample: _grid_sample,
}
