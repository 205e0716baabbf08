"""Flips, shifts and warps of batches of pictures, on their device."""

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
            pictures = {name: warp(x, theta, name in masks) for name, x in pictures.items()}
        if flip:
            mirrored = draws[:, 2, None, None, None] < 0
            pictures = {name: torch.where(mirrored, x.flip(3), x) for name, x in pictures.items()}
    return {name: x.contiguous(memory_format=torch.channels_last) for name, x in pictures.items()}


def warp(x: Tensor, theta: Tensor, is_mask: bool = False) -> Tensor:
    """Each picture under its own affine map, (N, 2, 3). The border fills what is uncovered."""
    grid = F.affine_grid(theta, list(x.shape), align_corners=False)
    return F.grid_sample(
        x, grid, "nearest" if is_mask else "bilinear", padding_mode="border", align_corners=False
    )


def random_shift(x: Tensor, reach: int) -> Tensor:
    """The whole batch moved by up to `reach` pixels each way. Drawn on the host, so not for a CUDA graph."""
    top, left = torch.randint(2 * reach + 1, (2,)).tolist()
    return F.pad(x, [reach] * 4, "replicate")[..., top : top + x.shape[2], left : left + x.shape[3]]
