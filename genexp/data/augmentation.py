"""`data.flip` and `data.jitter`, on the device."""

from collections.abc import Collection

import torch
import torch.nn.functional as F
from torch import Tensor


def flip_and_jitter(
    pictures: dict[str, Tensor], flip: bool, jitter: float, masks: Collection[str] = ()
) -> dict[str, Tensor]:
    """Mirror and crop at random, the two pictures of a pair alike. The result is channels-last."""
    if pictures and (flip or jitter > 1):
        first = next(iter(pictures.values()))
        draws = torch.rand(len(first), 3, device=first.device) * 2 - 1
        if jitter > 1:
            theta = torch.cat(
                [torch.eye(2, device=first.device).expand(len(first), 2, 2), draws[:, :2, None]], 2
            )
            theta[:, :, :2] /= jitter
            theta[:, :, 2] *= 1 - 1 / jitter
            pictures = {name: _resampled(x, theta, name in masks) for name, x in pictures.items()}
        if flip:
            mirrored = draws[:, 2, None, None, None] < 0
            pictures = {name: torch.where(mirrored, x.flip(3), x) for name, x in pictures.items()}
    return {name: x.contiguous(memory_format=torch.channels_last) for name, x in pictures.items()}


def _resampled(x: Tensor, theta: Tensor, is_mask: bool) -> Tensor:
    grid = F.affine_grid(theta, list(x.shape), align_corners=False)
    return F.grid_sample(
        x, grid, "nearest" if is_mask else "bilinear", padding_mode="border", align_corners=False
    )
