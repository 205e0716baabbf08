"""P(one pixel | a network's features there), in the forms that `model.output` chooses from."""

import math
from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

from genexp.data.spec import Field
from genexp.losses.gaussian import LOG_2_PI
from genexp.losses.likelihoods import HasPalette, binarise, categorical_nll, discretised_gaussian_nll
from genexp.models.autoregressive.sampling import draw_class
from genexp.models.data_init import output_weights
from genexp.networks.autoregressive.causal import head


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
    def nll(self, features: Tensor, symbols: Tensor) -> Tensor:
        """-log P of each pixel."""

    def loss(self, features: Tensor, symbols: Tensor) -> Tensor:
        return self.nll(features, symbols)

    @abstractmethod
    def draw(self, features: Tensor, temperature: float) -> Tensor:
        """(N, features) -> (N, count), as for a picture's first pixel. Later ones are drawn by a cursor."""

    def cursor(self, n: int) -> "OutputCursor":
        return OutputCursor(self)


class OutputCursor:
    """Draws the pixels of N pictures in turn. An output that looks back keeps its state here, in place."""

    def __init__(self, output: PixelOutput) -> None:
        self.output = output

    def draw(self, features: Tensor, temperature: float) -> Tensor:
        return self.output.draw(features, temperature)

    def move_past(self, features: Tensor, pixel: Tensor) -> None:
        """Is told each pixel, drawn or given."""


class Palette(HasPalette, PixelOutput):
    """One softmax over the data's colours."""

    def __init__(self, field: Field) -> None:
        super().__init__(field)
        self.classes, self.count, self.embedding_size = len(field.palette), 1, 16
        self.embedding = nn.Embedding(self.classes, self.embedding_size)
        # Close colours start out alike, which a rare colour could never learn from its own few pixels.
        waves = 2 * self.colours @ torch.randn(field.shape[0], self.embedding_size)
        self.embedding.weight.data = torch.cos(waves + 2 * torch.pi * torch.rand(self.embedding_size))

    def attach(self, features: int, hidden: int) -> None:
        self.head = head(features, hidden, self.classes)

    def palette_weights(self) -> list[tuple[Tensor, int]]:
        return [(self.embedding.weight, 0), *output_weights(self.head)]

    def symbols(self, pixels: Tensor) -> Tensor:
        return self.indices(pixels.movedim(-1, 1))[..., None]

    def pixels(self, symbols: Tensor) -> Tensor:
        return self.colours[symbols[..., 0]]

    def embed(self, symbols: Tensor) -> Tensor:
        return self.embedding(symbols[..., 0])

    def nll(self, features: Tensor, symbols: Tensor) -> Tensor:
        return categorical_nll(self.head(features), symbols[..., 0])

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

    def nll(self, features: Tensor, symbols: Tensor) -> Tensor:
        nll = [categorical_nll(self.logits(features, symbols, c), symbols[..., c]) for c in range(self.count)]
        return torch.stack(nll).sum(0)

    def draw(self, features: Tensor, temperature: float) -> Tensor:
        symbols = features.new_empty(self.count, len(features), dtype=torch.long)
        for channel, drawn in enumerate(symbols):
            draw_class(self.logits(features, symbols.T, channel), temperature, out=drawn)
        return symbols.T


class Binary(Levels):
    """Black or white."""

    classes = 2

    def observe(self, pixels: Tensor) -> Tensor:
        return binarise(pixels).long()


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
        return (error.square() / 2 + self.log_sigma + LOG_2_PI / 2).sum(-1)

    def nll(self, features: Tensor, symbols: Tensor) -> Tensor:
        error = self.pixels(symbols) - self.mean(features)
        return discretised_gaussian_nll(error, self.log_sigma.exp(), symbols).sum(-1).to(self.values.dtype)

    def draw(self, features: Tensor, temperature: float) -> Tensor:
        mean = self.mean(features)
        return self.symbols(mean + torch.randn_like(mean) * self.log_sigma.exp() * math.sqrt(temperature))
