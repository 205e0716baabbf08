"""A palette output that can also copy: a picture uses few of the palette's colours, and uses them again."""

import torch
from torch import Tensor, nn

from genexp.data.spec import Field
from genexp.models.autoregressive.pixel_outputs import OutputCursor, Palette
from genexp.models.autoregressive.sampling import draw_class

KEY_SIZE = 32
NEAR = 5  # each offset up to so many rows and columns has a bias of its own
SPAN = 1024  # pixels back that can be copied, which keeps memory linear in the area
BAND = 100  # pixels scored at once


class Pointer(Palette):
    """One softmax over the colours and the earlier pixels. Choosing a pixel means taking its colour.

    P(c) goes as exp(logit_c) + the sum of exp(query . key_s + offset bias) over the pixels s of colour c.
    """

    def __init__(self, field: Field) -> None:
        super().__init__(field)
        _, self.height, self.width = field.shape

    def attach(self, features: int, hidden: int) -> None:
        super().attach(features, hidden)
        self.query = nn.Linear(features, KEY_SIZE)
        self.key = nn.Linear(features + self.embedding_size, KEY_SIZE)
        up, across = torch.arange(NEAR + 1.0), torch.arange(-NEAR, NEAR + 1.0)
        self.offset_bias = nn.Parameter(-torch.log1p(up[:, None] ** 2 + across**2).flatten() / 4)

    def keys(self, features: Tensor, symbols: Tensor) -> Tensor:
        return self.key(torch.cat([features, self.embed(symbols).to(features.dtype)], -1)) * KEY_SIZE**-0.5

    def choices(self, features: Tensor, keys: Tensor, here: Tensor, there: Tensor) -> list[Tensor]:
        """For the pixels numbered `here`, the chances of each colour, and of copying each pixel `there`."""
        up = (here // self.width)[:, None] - there // self.width
        across = (here % self.width)[:, None] - there % self.width
        offsets = up.clamp(0, NEAR) * (2 * NEAR + 1) + across.clamp(-NEAR, NEAR) + NEAR
        bias = (
            (4 * self.offset_bias).index_select(0, offsets.flatten()).view_as(offsets)
        )  # 4: to learn faster
        back = here[:, None] - there
        scores = self.query(features) @ keys.mT + bias.masked_fill((back < 1) | (back > SPAN), -torch.inf)
        chances = torch.cat([self.head(features).to(scores.dtype), scores], -1).softmax(-1)
        return list(chances.split([self.classes, len(there)], -1))

    def nll(self, features: Tensor, symbols: Tensor) -> Tensor:
        """Of whole pictures: (N, H * W, features) and (N, H * W, 1)."""
        keys, numbers = self.keys(features, symbols), torch.arange(symbols.shape[1], device=symbols.device)
        chances = []
        for start in range(0, len(numbers), BAND):
            here, there = slice(start, start + BAND), slice(max(0, start - SPAN), start + BAND)
            named, copied = self.choices(features[:, here], keys[:, there], numbers[here], numbers[there])
            is_same = symbols[:, here] == symbols[:, there].mT
            chances.append(named.gather(2, symbols[:, here])[..., 0] + (copied * is_same).sum(2))
        return -torch.cat(chances, 1).clamp(min=torch.finfo(torch.float32).tiny).log()

    def cursor(self, n: int) -> OutputCursor:
        return _Cursor(self, n)


class _Cursor(OutputCursor):
    output: Pointer

    def __init__(self, output: Pointer, n: int) -> None:
        super().__init__(output)
        self.numbers = torch.arange(output.height * output.width, device=output.colours.device)
        self.keys = output.offset_bias.new_zeros(n, len(self.numbers), KEY_SIZE)
        self.symbols = self.numbers.new_zeros(n, len(self.numbers))
        self.position = self.numbers.new_zeros(1)

    def chances(self, features: Tensor) -> Tensor:
        named, copied = self.output.choices(features[:, None], self.keys, self.position, self.numbers)
        return named[:, 0].scatter_add(1, self.symbols, copied[:, 0])

    def draw(self, features: Tensor, temperature: float) -> Tensor:
        return draw_class(self.chances(features).log(), temperature)[:, None]

    def move_past(self, features: Tensor, pixel: Tensor) -> None:
        self.keys.index_copy_(1, self.position, self.output.keys(features, pixel)[:, None])
        self.symbols.index_copy_(1, self.position, pixel)
        self.position.add_(1)
