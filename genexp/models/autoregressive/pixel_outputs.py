"""P(one pixel | a network's features there), in the forms that `model.output` chooses from."""

import math
from abc import ABC, abstractmethod
from typing import Literal

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from genexp.data.batches import to_model_range
from genexp.data.quantise import nearest_colour
from genexp.data.spec import Field
from genexp.errors import UserError
from genexp.models.autoregressive.sampling import draw_class
from genexp.networks.autoregressive.causal import head

OutputName = Literal["auto", "binary", "palette", "levels", "regression"]


def class_nats(logits: Tensor, classes: Tensor) -> Tensor:
    return F.cross_entropy(logits.flatten(0, -2), classes.flatten(), reduction="none").view_as(classes)


class PixelOutput(nn.Module, ABC):
    """A pixel is a few symbols. Channels, symbols and features are each the last dimension."""

    classes: int
    count: int  # symbols in a pixel
    embedding_size: int

    @abstractmethod
    def attach(self, features: int, hidden: int) -> None:
        """Build the layers that read the features, once the network has said how many it gives."""

    @abstractmethod
    def symbols(self, pixels: Tensor) -> Tensor:
        """(N, H, W, C) in [-1, 1] -> int64 (N, H, W, count)."""

    def observe(self, pixels: Tensor) -> Tensor:
        """The symbols to train and score on."""
        return self.symbols(pixels)

    @abstractmethod
    def pixels(self, symbols: Tensor) -> Tensor:
        """The inverse of `symbols`."""

    def embed(self, symbols: Tensor) -> Tensor:
        """A pixel as the network reads it."""
        return self.pixels(symbols)

    @abstractmethod
    def nats(self, features: Tensor, symbols: Tensor) -> Tensor:
        """-log P of each pixel."""

    def loss(self, features: Tensor, symbols: Tensor) -> Tensor:
        return self.nats(features, symbols)

    @abstractmethod
    def draw(self, features: Tensor, temperature: float) -> Tensor:
        """(N, features) -> (N, count)."""


class Palette(PixelOutput):
    """One softmax over the data's colours."""

    colours: Tensor

    def __init__(self, field: Field) -> None:
        super().__init__()
        self.classes, self.count, self.embedding_size = len(field.palette), 1, 16
        self.register_buffer("colours", to_model_range(torch.tensor(field.palette, dtype=torch.uint8)))
        self.embedding = nn.Embedding(self.classes, self.embedding_size)
        # Close colours start out alike, which a rare colour could never learn from its own few pixels.
        waves = 2 * self.colours @ torch.randn(field.shape[0], self.embedding_size)
        self.embedding.weight.data = torch.cos(waves + 2 * torch.pi * torch.rand(self.embedding_size))

    def attach(self, features: int, hidden: int) -> None:
        self.head = head(features, hidden, self.classes)

    def symbols(self, pixels: Tensor) -> Tensor:
        return nearest_colour(pixels.movedim(-1, 1), self.colours)[..., None]

    def pixels(self, symbols: Tensor) -> Tensor:
        return self.colours[symbols[..., 0]]

    def embed(self, symbols: Tensor) -> Tensor:
        return self.embedding(symbols[..., 0])

    def nats(self, features: Tensor, symbols: Tensor) -> Tensor:
        return class_nats(self.head(features), symbols[..., 0])

    def draw(self, features: Tensor, temperature: float) -> Tensor:
        return draw_class(self.head(features), temperature)[:, None]


class Levels(PixelOutput):
    """A softmax for each channel in turn: P(R) P(G | R) P(B | R, G)."""

    classes = 256
    values: Tensor

    def __init__(self, field: Field) -> None:
        super().__init__()
        self.count = self.embedding_size = field.shape[0]
        self.register_buffer("values", torch.arange(self.classes) / ((self.classes - 1) / 2) - 1)

    def attach(self, features: int, hidden: int) -> None:
        self.heads = nn.ModuleList(
            head(features + earlier, hidden, self.classes) for earlier in range(self.count)
        )

    def symbols(self, pixels: Tensor) -> Tensor:
        return ((pixels.float().clamp(-1, 1) + 1) * ((self.classes - 1) / 2)).round().long()

    def pixels(self, symbols: Tensor) -> Tensor:
        return self.values[symbols]

    def logits(self, features: Tensor, symbols: Tensor, channel: int) -> Tensor:
        if channel:
            features = torch.cat([features, self.pixels(symbols[..., :channel]).to(features.dtype)], -1)
        return self.heads[channel](features)

    def nats(self, features: Tensor, symbols: Tensor) -> Tensor:
        nats = [class_nats(self.logits(features, symbols, c), symbols[..., c]) for c in range(self.count)]
        return torch.stack(nats).sum(0)

    def draw(self, features: Tensor, temperature: float) -> Tensor:
        symbols = features.new_empty(self.count, len(features), dtype=torch.long)
        for channel, drawn in enumerate(symbols):
            draw_class(self.logits(features, symbols.T, channel), temperature, out=drawn)
        return symbols.T


class Binary(Levels):
    """Black or white. A grey level is the chance of white, drawn anew each time: dynamic binarisation."""

    classes = 2

    def observe(self, pixels: Tensor) -> Tensor:
        return (torch.empty_like(pixels).uniform_(-1, 1) < pixels).long()


class Regression(Levels):
    """The lecture's control: predict the colour itself, by least squares.

    As a distribution that is a Gaussian, with one learned deviation for each channel. Rounded to 256 levels,
    its likelihood is in the same units as the other outputs'.
    """

    def attach(self, features: int, hidden: int) -> None:
        self.mean = head(features, hidden, self.count)
        self.log_sigma = nn.Parameter(torch.full((self.count,), -1.0))

    def loss(self, features: Tensor, symbols: Tensor) -> Tensor:
        error = (self.pixels(symbols) - self.mean(features)) / self.log_sigma.exp()
        return (error.square() / 2 + self.log_sigma + math.log(2 * math.pi) / 2).sum(-1)

    def nats(self, features: Tensor, symbols: Tensor) -> Tensor:
        # Each level takes what rounds to it, and the first and last take the tails as well.
        error = (self.pixels(symbols) - self.mean(features)).double()
        low = (error - 1 / 255).masked_fill(symbols == 0, -1e3) / self.log_sigma.exp()
        high = (error + 1 / 255).masked_fill(symbols == 255, 1e3) / self.log_sigma.exp()
        # The normal CDF is precise only in its lower tail, so intervals above the mean are mirrored.
        log_low = torch.special.log_ndtr(torch.minimum(low, -high))
        log_high = torch.special.log_ndtr(torch.minimum(high, -low))
        return -(log_high + torch.log(-torch.expm1(log_low - log_high))).sum(-1).to(self.values.dtype)

    def draw(self, features: Tensor, temperature: float) -> Tensor:
        mean = self.mean(features)
        return self.symbols(mean + torch.randn_like(mean) * self.log_sigma.exp() * math.sqrt(temperature))


def output_for(field: Field, name: OutputName) -> PixelOutput:
    if field.palette and name in ("auto", "palette"):
        return Palette(field)
    if name == "palette":
        raise UserError("model.output=palette needs data with a palette. Add data.colours=16, for example.")
    return {"auto": Levels, "levels": Levels, "binary": Binary, "regression": Regression}[name](field)
