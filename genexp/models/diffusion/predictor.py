"""The network with its embeddings, and the weaker copy of it that guides sampling."""

from copy import deepcopy

import torch
from torch import Tensor, nn

from genexp.data.spec import Field
from genexp.models.diffusion.preconditioning import Preconditioner
from genexp.networks.backbones.base import Shape
from genexp.networks.denoisers.base import Denoiser, TimeEmbedding
from genexp.networks.embedding import LabelEmbedding


class Predictor(nn.Module):
    def __init__(
        self,
        network: Denoiser,
        shape: Shape,
        times: int,
        labels: Field | None,
        preconditioner: Preconditioner | None,
    ) -> None:
        super().__init__()
        self.preconditioner = preconditioner
        self.time = TimeEmbedding(times, network.embedding_size)
        self.labels = LabelEmbedding(labels.class_counts, network.embedding_size) if labels else None
        self.network = network.build(shape)

    def forward(self, x: Tensor, times: Tensor, labels: Tensor | None, shown: Tensor | float = 1.0) -> Tensor:
        """`times` is (N, times). `shown`, (N, 1), is 0 for the items whose labels are to be left out."""
        embedded = None if labels is None or self.labels is None else self.labels(labels) * shown
        embedding = self.time(times, embedded)
        if self.preconditioner:
            return self.preconditioner(lambda scaled: self.network(scaled, embedding), x, times[:, 0])
        return self.network(x, embedding).float()


class EarlyCopy(nn.Module):
    """The predictor as it was after `steps` iterations. It has the same faults, only more so."""

    def __init__(self, predictor: Predictor, steps: int) -> None:
        super().__init__()
        self.copy, self.steps = deepcopy(predictor).requires_grad_(False), steps

    @torch.no_grad()
    def follow(self, predictor: Predictor, number: Tensor) -> None:
        # A short moving average, and by arithmetic, since a graph cannot branch on the step.
        rate = (number < self.steps) * 9 / (10 + number)
        own: list[Tensor] = list(self.copy.parameters())
        gaps = torch._foreach_sub(list(predictor.parameters()), own)
        torch._foreach_mul_(gaps, rate)
        torch._foreach_add_(own, gaps)
