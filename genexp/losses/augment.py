"""Differentiable augmentation (Zhao et al., 2020).

D sees real and generated pictures alike only after a random change, so it cannot learn a small set by
heart. G's gradient flows through the change, and G does not learn to imitate it.
"""

from collections.abc import Sequence
from typing import Literal

import torch
from torch import Tensor

from genexp.errors import UserError

Augmentation = Literal["colour", "shift", "cutout"]


class RandomChange:
    """One draw for each picture of a batch like `x`. Each kind is applied with `probability`."""

    def __init__(self, kinds: Sequence[Augmentation], x: Tensor, probability: float = 1.0) -> None:
        if kinds and x.ndim != 4:
            raise UserError("Augmentation needs pictures, and this data is not. Set 'model.augment=[]'.")
        applied = {
            kind: torch.rand(len(x), 1, device=x.device) < probability for kind in kinds if probability < 1
        }
        self.colour = torch.rand(3, len(x), 1, 1, 1, device=x.device) if "colour" in kinds else None
        if self.colour is not None and applied:
            self.colour = self.colour.where(applied["colour"][..., None, None], 0.5)
        self.geometry = _geometry(x, kinds, applied) if "shift" in kinds or "cutout" in kinds else None

    def __call__(self, x: Tensor, *condition: Tensor) -> list[Tensor]:
        """`x` changed, then its conditions. A condition that is a picture is moved and cut with it."""
        items = [x if self.colour is None else _recoloured(x, *self.colour), *condition]
        return [_moved(item, *self.geometry) if self.geometry and item.ndim == 4 else item for item in items]


def _recoloured(x: Tensor, brightness: Tensor, saturation: Tensor, contrast: Tensor) -> Tensor:
    """Brightness within 0.5, saturation times 0 to 2, and contrast times 0.5 to 1.5. Opacity stays."""
    if x.shape[1] == 4:
        return torch.cat([_recoloured(x[:, :3], brightness, saturation, contrast), x[:, 3:]], 1)
    grey = x.mean(1, keepdim=True, dtype=torch.float32)
    mean = grey.mean((2, 3), keepdim=True)
    contrast = contrast + 0.5
    gain = 2 * saturation * contrast
    # The three changes are linear, so the full-size picture is touched once.
    offset = torch.addcmul(mean * (1 - contrast) + brightness - 0.5, grey, contrast - gain)
    return torch.addcmul(offset, x, gain)


def _geometry(
    x: Tensor, kinds: Sequence[Augmentation], applied: dict[Augmentation, Tensor]
) -> tuple[Tensor, Tensor]:
    """Each pixel's source in the flattened picture, and whether it is kept rather than left grey.

    A shift is up to an eighth of each side, and a cutout is half of each side.
    """
    sources, inside, cut = [], [], []
    for side in x.shape[2:]:
        place = torch.arange(side, device=x.device)
        reach = round(side / 8) if "shift" in kinds else 0
        shift = torch.randint(-reach, reach + 1, (len(x), 1), device=x.device)
        source = place + (shift * applied["shift"] if "shift" in applied else shift)
        sources.append(source % side)
        inside.append(sources[-1] == source)
        if "cutout" in kinds:
            hole = (place - side * torch.rand(len(x), 1, device=x.device)).abs() < side / 4
            cut.append(hole & applied["cutout"] if applied else hole)
    kept = inside[0][:, :, None] & inside[1][:, None]
    if cut:
        kept &= ~(cut[0][:, :, None] & cut[1][:, None])
    return torch.add(sources[1][:, None], sources[0][:, :, None], alpha=x.shape[3]), kept


def _moved(x: Tensor, sources: Tensor, kept: Tensor) -> Tensor:
    pixels = x.permute(0, 2, 3, 1).flatten(1, 2)
    moved = pixels.gather(1, sources.flatten(1)[:, :, None].expand_as(pixels))
    return (moved.unflatten(1, x.shape[2:]) * kept[..., None]).permute(0, 3, 1, 2)
