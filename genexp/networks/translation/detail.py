"""Enlarges a translation that was made of a shrunk picture, with the fine detail of the original."""

import torch
from torch import Tensor
from torch.nn import functional as F

from genexp.networks.picture_layers import PIXELS, resized, with_channels

WINDOW = 5
FLAT = 1e-3  # the variance below which a window says too little, and the whole picture's gain counts
LARGEST_GAIN = 1.5


def with_detail(translated: Tensor, original: Tensor) -> Tensor:
    """`translated` at the size of `original`, as in guided upsampling (He and Sun, 2015).

    Each window of the translation has multiplied the finest detail that it saw by some gain: 1 where it
    left the picture alone, -1 in a negative, 0 where it drew something new. Finer detail gets the same gain.
    """
    original, size = with_channels(original, translated.shape[1]), original.shape[2:]
    shrunk = resized(original, translated.shape[2:])
    x, y = (each - _local_mean(each, 3) for each in (shrunk, translated))
    overall = (x * y).mean(PIXELS, keepdim=True) / x.square().mean(PIXELS, keepdim=True).clamp(min=1e-12)
    gain = (_local_mean(x * y, WINDOW) + FLAT * overall) / (_local_mean(x * x, WINDOW) + FLAT)
    gain = _local_mean(gain.clamp(-LARGEST_GAIN, LARGEST_GAIN), 3)
    detail = F.interpolate(shrunk, size, mode="bicubic").neg_().add_(original)
    detail *= F.interpolate(gain, size, mode="bilinear")
    return torch.clamp_(detail.add_(F.interpolate(translated, size, mode="bicubic")), -1, 1)


def _local_mean(x: Tensor, side: int) -> Tensor:
    return F.avg_pool2d(x, side, 1, side // 2, count_include_pad=False)
