"""Runs a network on a picture of any size, a strip of rows at a time, with the whole picture's result.

Running the whole network on each tile cannot give that result: instance norm would use the tile's
statistics. So each layer here is a function that computes any rows of its output from rows of the layer
before, and a norm first goes through all the strips of its input to measure it.
"""

import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from tempfile import TemporaryFile

import numpy as np
import torch
from torch import Tensor, nn

from genexp.networks.picture_layers import EPSILON, PIXELS, Bypass, Conv, Doubling, Enlarge, InstanceNorm
from genexp.networks.translation.fully_convolutional import FullyConvolutional

TILE_PIXELS = 2**16
LARGEST_MAP = 200 * 2**20  # numbers: a larger map is computed anew, or kept on disk


def tiled(network: FullyConvolutional, x: Tensor, tile_pixels: int = TILE_PIXELS) -> Tensor:
    """`network(x)` for one (1, C, H, W) picture, in eval mode and without gradients."""
    whole = network.extended(x).contiguous(memory_format=torch.channels_last)
    strips = math.ceil(whole.shape[2] * whole.shape[3] / tile_pixels)
    with torch.no_grad():
        result = _through(network, replace(_held(whole, strips, x.device), spare=None))
        return _stored(result).rows(0, x.shape[2])[..., : x.shape[3]]


@dataclass(frozen=True)
class _Map:
    """A (1, C, H, W) feature map that need not exist as a whole."""

    rows: Callable[[int, int], Tensor]  # from a first row up to a last, exclusive
    height: int
    strips: int
    is_held: bool = False
    spare: Tensor | None = None  # the held map that this comes from, if nothing else reads it
    reach: int = 0  # how many rows above its own a row needs of `spare`

    def __iter__(self) -> Iterator[tuple[int, Tensor]]:
        step = math.ceil(self.height / self.strips)
        for start in range(0, self.height, step):
            yield start, self.rows(start, min(start + step, self.height))

    def then(self, function: Callable[[Tensor], Tensor]) -> "_Map":
        return replace(self, rows=lambda start, stop: function(self.rows(start, stop)), is_held=False)


def _through(layers: nn.Sequential, x: _Map) -> _Map:
    for layer in _flattened(layers):
        if isinstance(layer, Bypass):
            x = replace(_stored(x), spare=None)
            x = _joined(x, _through(layer, x), layer.join)
        elif isinstance(layer, InstanceNorm | nn.GroupNorm):
            x = _stored(x, only_in_memory=True)
            x = _standardised(layer, x)
        elif isinstance(layer, Conv | Enlarge | Doubling):
            x = _convolved(layer, x)
        else:
            x = x.then(layer)  # every other layer treats each pixel alone
    return x


def _flattened(layers: nn.Sequential) -> Iterator[nn.Module]:
    for layer in layers:
        yield from _flattened(layer) if type(layer) is nn.Sequential else [layer]


def _joined(x: _Map, y: _Map, join: Callable[[Tensor, Tensor], Tensor]) -> _Map:
    return replace(y, rows=lambda start, stop: join(x.rows(start, stop), y.rows(start, stop)), is_held=False)


def _convolved(layer: Conv | Enlarge | Doubling, x: _Map) -> _Map:
    """Runs `layer` on a margin more than is asked for, and drops the rows that its padding has touched."""
    scale, margin = 2.0, 1
    if isinstance(layer, Conv):
        scale, margin = 1 / layer.stride[0], int(layer.padding[0]) * layer.stride[0]

    def rows(start: int, stop: int) -> Tensor:
        first = max(0, math.floor(start / scale) - margin)
        last = min(x.height, math.ceil(stop / scale) + margin)
        offset = round(first * scale)
        return layer(x.rows(first, last))[:, :, start - offset : stop - offset]

    spare = x.spare if scale == 1 else None
    return _Map(rows, round(x.height * scale), x.strips, spare=spare, reach=x.reach + margin)


def _standardised(norm: InstanceNorm | nn.GroupNorm, x: _Map) -> _Map:
    # Summed in place: small tensors that outlive their strips fragment the heap by gigabytes.
    first = x.rows(0, 1)
    moments = first.new_zeros(2, 1, first.shape[1], 1, 1, dtype=torch.float64)
    for _, strip in x:
        mean = strip.mean(PIXELS, keepdim=True)
        variance = (strip - mean).square_().mean(PIXELS, keepdim=True)
        moments += torch.stack([mean.double(), variance + mean.double() ** 2]) * strip.shape[2] / x.height
    if isinstance(norm, nn.GroupNorm):
        groups = moments.unflatten(2, (norm.num_groups, -1))
        groups.copy_(groups.mean(3, keepdim=True))
    whole_mean, r = moments[0].float(), (moments[1] - moments[0] ** 2 + EPSILON).rsqrt().float()
    if isinstance(norm, nn.GroupNorm):
        gain, bias = r * norm.weight[:, None, None], norm.bias[:, None, None]
        return x.then(lambda strip: torch.addcmul(bias, strip - whole_mean, gain))
    return x.then(lambda strip: (strip - whole_mean).mul_(r))


def _stored(x: _Map, only_in_memory: bool = False) -> _Map:
    """`x`, computed once for all who read it: over the map that it comes from, if that can be spared."""
    if x.is_held:
        return x
    row = x.rows(0, 1)
    shape = (1, row.shape[1], x.height, row.shape[3])
    if x.spare is not None and x.spare.shape == shape:
        whole = x.spare
    elif math.prod(shape) <= LARGEST_MAP:
        whole = torch.empty(shape, device=row.device, memory_format=torch.channels_last)
    elif only_in_memory:
        return x
    else:
        with TemporaryFile() as file:
            on_disk = np.memmap(file, np.float32, "w+", shape=(1, *shape[2:], shape[1]))
        whole = torch.from_numpy(on_disk).permute(0, 3, 1, 2)
    # A strip is written only when no later one needs the rows that it replaces.
    waiting: deque[tuple[slice, Tensor]] = deque()
    for start, strip in x:
        stop = start + strip.shape[2]
        waiting.append((slice(start, stop), strip))
        while waiting and (waiting[0][0].stop + x.reach <= stop or stop == x.height):
            rows, ready = waiting.popleft()
            whole[:, :, rows] = ready
    return _held(whole, x.strips, row.device)


def _held(whole: Tensor, strips: int, device: torch.device) -> _Map:
    return _Map(lambda start, stop: whole[:, :, start:stop].to(device), whole.shape[2], strips, True, whole)
