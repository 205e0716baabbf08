"""Any network family, made to take labels beside its input."""

from collections.abc import Sequence
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu

from genexp.networks.backbones.base import Network, Shape
from genexp.networks.embedding import LabelEmbedding

Conditioning = Literal["blind", "concatenation", "projection", "separate"]

FEATURES = 128


class Conditioned(Network):
    """The decoder reads the code and the labels' embedding c side by side. The encoder finds features h:

    | conditioning    | its output                                                         |
    |-----------------|--------------------------------------------------------------------|
    | `blind`         | w.h: the labels are ignored                                        |
    | `concatenation` | f([h, c]), where f has one hidden layer                            |
    | `projection`    | w.h + c.h (Miyato and Koyama, 2018)                                |
    | `separate`      | two, side by side: w.h for realism, then f([h, c]) for the match   |
    """

    def __init__(
        self,
        network: Network,
        class_counts: Sequence[int],
        label_size: int,
        conditioning: Conditioning = "projection",
    ) -> None:
        self.network, self.class_counts = network, class_counts
        self.label_size, self.conditioning = label_size, conditioning

    def decoder(self, code_size: int, shape: Shape) -> nn.Module:
        embedding = LabelEmbedding(self.class_counts, self.label_size)
        return _Decoder(self.network.decoder(code_size + self.label_size, shape), embedding)

    def encoder(self, shape: Shape, outputs: int) -> nn.Module:
        head = _HEADS[self.conditioning](self.class_counts, outputs)
        return _Encoder(self.network.encoder(shape, FEATURES), head)


class _Decoder(nn.Module):
    def __init__(self, body: nn.Module, embedding: nn.Module) -> None:
        super().__init__()
        self.body, self.embedding = body, embedding

    def forward(self, z: Tensor, labels: Tensor) -> Tensor:
        return self.body(torch.cat([z, self.embedding(labels)], 1))


class _Encoder(nn.Module):
    def __init__(self, body: nn.Module, head: nn.Module) -> None:
        super().__init__()
        self.body, self.head = body, head

    def forward(self, x: Tensor, labels: Tensor) -> Tensor:
        return self.head(leaky_relu(self.body(x), 0.2), labels)


class _Blind(nn.Module):
    def __init__(self, class_counts: Sequence[int], outputs: int) -> None:
        super().__init__()
        self.realism = nn.Linear(FEATURES, outputs)

    def forward(self, h: Tensor, labels: Tensor) -> Tensor:
        return self.realism(h)


class _Concatenation(nn.Module):
    def __init__(self, class_counts: Sequence[int], outputs: int) -> None:
        super().__init__()
        self.embedding = LabelEmbedding(class_counts, FEATURES)
        self.joint = nn.Sequential(
            nn.Linear(2 * FEATURES, 2 * FEATURES), nn.LeakyReLU(0.2), nn.Linear(2 * FEATURES, outputs)
        )

    def forward(self, h: Tensor, labels: Tensor) -> Tensor:
        return self.joint(torch.cat([h, self.embedding(labels)], 1))


class _Projection(_Blind):
    def __init__(self, class_counts: Sequence[int], outputs: int) -> None:
        super().__init__(class_counts, outputs)
        self.embedding = LabelEmbedding(class_counts, outputs * FEATURES)

    def forward(self, h: Tensor, labels: Tensor) -> Tensor:
        c = self.embedding(labels).unflatten(1, (-1, FEATURES))
        return torch.add(self.realism(h), (c * h[:, None]).sum(2), alpha=FEATURES**-0.5)


class _Separate(_Blind):
    def __init__(self, class_counts: Sequence[int], outputs: int) -> None:
        super().__init__(class_counts, outputs)
        self.match = _Concatenation(class_counts, outputs)

    def forward(self, h: Tensor, labels: Tensor) -> Tensor:
        return torch.cat([self.realism(h), self.match(h, labels)], 1)


_HEADS = {"blind": _Blind, "concatenation": _Concatenation, "projection": _Projection, "separate": _Separate}
