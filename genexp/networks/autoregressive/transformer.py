"""A causal transformer over pixels, with 2-D rotary positions and a key-value cache."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

import torch
import torch.nn.functional as F
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from genexp.errors import UserError
from genexp.networks.pixel_network import Cursor, MaskedConv, MaskedConvCursor, PictureShape, PixelNetwork

Attend = Callable[[Tensor, Tensor, Tensor], Tensor]  # queries, keys and values, each (N, heads, T, size)
LONGEST_UNFUSED = 1024  # beyond it, the attention weights would take too much memory


def rotations(height: int, width: int, size: int, like: Tensor) -> Tensor:
    """Axial RoPE, complex (H * W, size / 2): half of the pairs turn with the row, half with the column."""
    options: dict[str, Any] = {"device": like.device, "dtype": torch.promote_types(like.dtype, torch.float32)}
    # From a quarter turn for each pixel, down to less than that across the picture.
    frequencies = torch.pi / 2 * (2 * max(height, width)) ** -torch.linspace(0, 1, size // 4, **options)
    places = torch.cartesian_prod(torch.arange(height, **options), torch.arange(width, **options))
    angles = (places[..., None] * frequencies).flatten(1)
    return torch.polar(torch.ones_like(angles), angles)


def rotate(x: Tensor, turns: Tensor) -> Tensor:
    pairs = torch.view_as_complex(x.to(turns.real.dtype).unflatten(-1, (-1, 2)))
    return torch.view_as_real(pairs * turns).flatten(-2).to(x.dtype)


def causal_attention(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    length = q.shape[2]
    if q.is_cuda or length > LONGEST_UNFUSED:
        return F.scaled_dot_product_attention(q, k, v, is_causal=True)
    # On a CPU, plain products in bands that skip most of the masked half take 40% of the fused kernel's time.
    mask = q.new_full((length, length), -torch.inf).triu(1)
    queries, keys, values = (each.flatten(0, 1) for each in (q, k, v))
    bands, end = [], 0
    for band in queries.chunk(4, 1):
        start, end = end, end + band.shape[1]
        scores = torch.baddbmm(mask[start:end, :end], band, keys[:, :end].mT, alpha=q.shape[3] ** -0.5)
        bands.append(scores.softmax(-1) @ values[:, :end])
    return torch.cat(bands, 1).view(q.shape)


class _Block(nn.Module):
    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.attention_norm = nn.LayerNorm(width)
        self.to_qkv = nn.Linear(width, 3 * width, bias=False)
        self.to_stream = nn.Linear(width, width, bias=False)
        self.mlp = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.ReLU(), nn.Linear(4 * width, width)
        )
        self.dropout = nn.Dropout(dropout)

    def forward(self, x: Tensor, turns: Tensor, attend: Attend) -> Tensor:
        """`x` is (N, T, width): a whole picture, or one new pixel."""
        q, k, v = self.to_qkv(self.attention_norm(x)).unflatten(2, (3, self.heads, -1)).unbind(2)
        q, k = rotate(q, turns[:, None]), rotate(k, turns[:, None])
        heard = attend(q.transpose(1, 2), k.transpose(1, 2), v.transpose(1, 2)).transpose(1, 2).flatten(2)
        x = x + self.dropout(self.to_stream(heard))
        return x + self.dropout(self.mlp(x))


class CausalTransformer(PixelNetwork):
    """A pixel's token is a masked convolution of its neighbours, so it may attend to itself."""

    def __init__(
        self,
        shape: PictureShape,
        width: PositiveInt = 64,
        layers: PositiveInt = 3,
        heads: PositiveInt = 2,
        reach: PositiveInt = 2,
        dropout: Annotated[float, Field(ge=0, lt=1)] = 0.0,
    ) -> None:
        super().__init__()
        if width % (4 * heads):
            raise UserError(
                f"model.network.width={width} does not suit {heads} heads: give a multiple of {4 * heads}."
            )
        self.outputs = width
        self.rotations = partial(rotations, *shape[:2], width // heads)
        self.first = MaskedConv(shape, width, reach)
        self.blocks: Any = nn.ModuleList(_Block(width, heads, dropout) for _ in range(layers))
        self.norm = nn.LayerNorm(width)

    def forward(self, x: Tensor) -> Tensor:
        tokens, turns = self.first(x)[1].flatten(1, 2), self.rotations(x)
        for block in self.blocks:
            tokens = block(tokens, turns, causal_attention)
        return self.norm(tokens).unflatten(1, x.shape[1:3])

    def cursor(self, row: Tensor) -> Cursor:
        return _Cursor(self, row)


class _Cursor(Cursor):
    """Keeps each layer's keys and values, so that a step computes one token."""

    def __init__(self, network: CausalTransformer, row: Tensor) -> None:
        self.network, self.first = network, MaskedConvCursor(network.first, row)
        self.turns = network.rotations(row)
        heads, length = network.blocks[0].heads, len(self.turns)
        self.cache = row.new_zeros(len(network.blocks), 2, len(row), heads, length, network.outputs // heads)
        self.position = row.new_zeros(1, dtype=torch.long)
        self.mask = row.new_full((1, length), -torch.inf)

    def start_row(self, above: Tensor) -> None:
        self.first.start_row(above)

    def step(self, previous: Tensor, column: Tensor) -> Tensor:
        token, turns = self.first.step(previous, column)[:, None], self.turns.index_select(0, self.position)
        self.mask.index_fill_(1, self.position, 0)
        for block, cache in zip(self.network.blocks, self.cache, strict=True):
            token = block(token, turns, partial(self._attend, *cache))
        self.position.add_(1)
        return self.network.norm(token[:, 0])

    def _attend(self, keys: Tensor, values: Tensor, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
        keys.index_copy_(2, self.position, k)
        values.index_copy_(2, self.position, v)
        if q.is_cuda:  # a graph needs fixed shapes
            return F.scaled_dot_product_attention(q, keys, values, self.mask)
        end = int(self.position) + 1
        return F.scaled_dot_product_attention(q, keys[:, :, :end], values[:, :, :end])
