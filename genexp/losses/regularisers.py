"""Ways to keep a discriminator smooth."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor, nn
from torch.nn.utils.parametrizations import spectral_norm

Critic = Callable[..., Sequence[Tensor]]  # scores each of several batches, in one pass where it can


class DiscriminatorOutput(NamedTuple):
    real: Tensor
    fake: Tensor
    penalty: Tensor | None = None


class Regulariser:
    """Does nothing. A subclass acts on the network, on the loss or on the weights, and keeps no state."""

    def attach(self, network: nn.Module) -> None:
        """Change the network once, when it is built."""

    def judge(self, critic: Critic, real: Tensor, fake: Tensor, step: Tensor) -> DiscriminatorOutput:
        """Score both batches. It is done here so that a penalty can use the same passes."""
        return DiscriminatorOutput(*critic(real, fake))

    def constrain(self, network: nn.Module) -> None:
        """Change the weights after each of their updates."""


class Clipping(Regulariser):
    """Keeps every weight in [-limit, limit] (Arjovsky et al., 2017)."""

    def __init__(self, limit: PositiveFloat = 0.01) -> None:
        self.limit = limit

    @torch.no_grad()
    def constrain(self, network: nn.Module) -> None:
        weights: list[Tensor] = list(network.parameters())
        torch._foreach_clamp_min_(weights, -self.limit)
        torch._foreach_clamp_max_(weights, self.limit)


class SpectralNorm(Regulariser):
    """Divides each layer's weight by its largest singular value (Miyato et al., 2018)."""

    def attach(self, network: nn.Module) -> None:
        for layer in list(network.modules()):
            if isinstance(layer, nn.Linear | nn.Conv2d | nn.Embedding):
                spectral_norm(layer)


class GradientPenalty(Regulariser):
    """WGAN-GP: weight E (|grad D| - 1)^2, between real and fake examples (Gulrajani et al., 2017)."""

    def __init__(self, weight: NonNegativeFloat = 10.0) -> None:
        self.weight = weight

    def judge(self, critic: Critic, real: Tensor, fake: Tensor, step: Tensor) -> DiscriminatorOutput:
        share = torch.rand(len(real), *[1] * (real.ndim - 1), device=real.device)
        between = torch.lerp(real.float(), fake.float(), share).requires_grad_()
        (slope,) = _slopes(critic(between), [between])
        penalty = (slope.flatten(1).norm(dim=1) - 1).square().mean()
        real_scores, fake_scores = critic(real, fake)
        return DiscriminatorOutput(real_scores, fake_scores, self.weight * penalty)


class R1(Regulariser):
    """gamma / 2 E |grad D|^2 on real examples (Mescheder et al., 2018).

    With a `final_gamma`, gamma moves there geometrically over the first `anneal_steps`.
    """

    def __init__(
        self,
        gamma: PositiveFloat = 1.0,
        final_gamma: PositiveFloat | None = None,
        anneal_steps: PositiveInt = 10_000,
    ) -> None:
        self.gamma, self.final_gamma, self.anneal_steps = gamma, final_gamma, anneal_steps

    def judge(self, critic: Critic, real: Tensor, fake: Tensor, step: Tensor) -> DiscriminatorOutput:
        # Two passes, so that the second derivative runs through the real half only.
        real = real.detach().requires_grad_()
        (real_scores,), (fake_scores,) = critic(real), critic(fake)
        return DiscriminatorOutput(real_scores, fake_scores, self._penalty([real_scores], [real], step))

    def _penalty(self, scores: Sequence[Tensor], inputs: Sequence[Tensor], step: Tensor) -> Tensor:
        total = torch.cat(_slopes(scores, inputs)).square().sum() * (self.gamma / 2 / len(inputs[0]))
        if self.final_gamma is None:
            return total
        return total * (self.final_gamma / self.gamma) ** (step / self.anneal_steps).clamp(max=1)


class R1R2(R1):
    """The same penalty on real and on generated examples, as in R3GAN (Huang et al., 2024)."""

    def judge(self, critic: Critic, real: Tensor, fake: Tensor, step: Tensor) -> DiscriminatorOutput:
        inputs = [x.detach().float().requires_grad_() for x in (real, fake)]
        real_scores, fake_scores = scores = critic(*inputs)
        return DiscriminatorOutput(real_scores, fake_scores, self._penalty(scores, inputs, step))


def _slopes(scores: Sequence[Tensor], inputs: Sequence[Tensor]) -> tuple[Tensor, ...]:
    """The gradient of each item's score, which is the mean of its patches' scores if it has several."""
    shares = [torch.full_like(score, len(score) / score.numel()) for score in scores]
    return torch.autograd.grad(scores, inputs, shares, create_graph=True)
