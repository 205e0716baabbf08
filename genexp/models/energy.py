"""An energy-based model: a discriminator D = -E that generates alone, by Langevin dynamics."""

import math
from typing import Annotated, Literal

import torch
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor, nn

from genexp.data.dataset import Dataset
from genexp.data.spec import DataSpec
from genexp.errors import UserError
from genexp.limits import require_memory
from genexp.models.base import Step, Terms, Update
from genexp.models.data_init import some_items
from genexp.models.protocols import Samples
from genexp.networks.backbones.base import Network
from genexp.unused import no_effect, no_effect_if_chosen

STEPS, BUFFER_SIZE, RESTART = 15, 512, 0.25
DATA_LIMIT = 0.8  # of the training points, within the sampler's box [-1, 1]


class Energy(Samples):
    """Persistent contrastive divergence: sample negatives, raise D on real items, and lower it on those.

    The sampler, and so D, works in the box [-1, 1], into which points are scaled.
    """

    replay_buffer: Tensor

    def __init__(
        self,
        spec: DataSpec,
        network: Network,
        features: PositiveInt = 128,
        negatives: Literal["search", "noise", "none"] = "search",
        steps: PositiveInt = STEPS,
        sampling_steps: PositiveInt = 60,
        step_size: PositiveFloat = 10.0,
        noise: NonNegativeFloat = 0.01,
        data_noise: NonNegativeFloat = 0.02,
        buffer_size: PositiveInt = BUFFER_SIZE,
        restart: Annotated[float, Field(ge=0, le=1)] = RESTART,
        score_penalty: NonNegativeFloat = 0.1,
    ) -> None:
        super().__init__(spec)
        for name in vars(network):
            if name.startswith("decoder_"):
                no_effect_if_chosen(f"model.network.{name}", "the energy model has no decoder")
        chains = {
            "steps": steps != STEPS,
            "buffer_size": buffer_size != BUFFER_SIZE,
            "restart": restart != RESTART,
        }
        for name, is_set in chains.items():
            if is_set and negatives != "search":
                no_effect(
                    f"model.{name}", f"with model.negatives={negatives}, training runs no Langevin dynamics"
                )
        if chains["buffer_size"] and restart == 1:
            no_effect("model.buffer_size", "with model.restart=1, every chain starts from noise")
        self.negatives = negatives
        self.steps = steps
        self.sampling_steps = sampling_steps
        self.step_size = step_size
        self.noise = noise
        self.data_noise = data_noise
        self.restart = restart
        self.score_penalty = score_penalty
        # With no hidden layer over the whole item, D only adds up its parts, and finds loose strokes.
        self.discriminator = nn.Sequential(
            network.encoder(spec["x"].shape, features), nn.SiLU(), nn.Linear(features, 1)
        )
        if any(isinstance(layer, nn.BatchNorm1d | nn.BatchNorm2d) for layer in self.modules()):
            raise UserError(
                "The energy model needs D to score each item on its own, which batch normalisation prevents. "
                "Set model.network.encoder_norm=none."
            )
        require_memory(
            4 * buffer_size * math.prod(spec["x"].shape), "The replay buffer", "Lower model.buffer_size."
        )
        self.register_buffer("replay_buffer", self.uniform(buffer_size), persistent=False)

    def init_from_data(self, data: Dataset) -> None:
        if self.standardise.active:
            self.standardise.fit_range(some_items(data), DATA_LIMIT)

    def updates(self) -> list[Update]:
        return [Update("discriminator", [self.discriminator], self.loss)]

    def loss(self, step: Step) -> Terms:
        real = self.standardise(step.batch["x"])
        real = real.add(torch.randn_like(real), alpha=self.data_noise)
        if self.negatives == "none":
            scores = self.discriminator(real).float()
            step.watch("D(real)", scores)
            return {"contrast": -scores.mean(), "score_penalty": self.score_penalty * scores.square().mean()}
        fake = self.sample_negatives(len(real)) if self.negatives == "search" else self.uniform(len(real))
        scores = self.discriminator(torch.cat([real, fake])).float()
        on_real, on_fake = scores.chunk(2)
        step.watch("D(real)", on_real)
        step.watch("D(fake)", on_fake)
        return {
            "contrast": (on_fake - on_real).mean(),
            "score_penalty": self.score_penalty * scores.square().mean(),
        }

    def sample_negatives(self, n: int) -> Tensor:
        """Continue `n` Langevin chains from the replay buffer, a few of them from fresh noise."""
        first = torch.randint(len(self.replay_buffer), (), device=self.device)
        rows = (first + torch.arange(n, device=self.device)) % len(self.replay_buffer)
        old = self.replay_buffer[rows]
        fresh = torch.rand(n, *[1] * (old.ndim - 1), device=self.device) < self.restart
        negatives = self.langevin(torch.where(fresh, self.uniform(n), old), self.steps)
        self.replay_buffer.index_copy_(0, rows, negatives)
        return negatives

    def langevin(self, x: Tensor, steps: int) -> Tensor:
        """Langevin dynamics: x <- x + step_size dD/dx + noise e, with e standard normal."""
        upwards = x.new_ones(len(x), 1)
        for _ in range(steps):
            x = x.add(torch.randn_like(x), alpha=self.noise).requires_grad_()
            with torch.enable_grad():
                (gradient,) = torch.autograd.grad(self.discriminator(x), x, upwards)
            x = x.detach().add_(gradient, alpha=self.step_size).clamp_(-1, 1)
        return x

    def uniform(self, n: int) -> Tensor:
        return torch.empty(n, *self.spec["x"].shape, device=self.device).uniform_(-1, 1)

    def generate(self, n: int, labels: Tensor | None) -> Tensor:
        return self.standardise.restore(self.langevin(self.uniform(n), self.sampling_steps))

    def discriminate(self, x: Tensor, labels: Tensor | None = None) -> Tensor:
        return self.discriminator(self.standardise(self.validate_input(x))).squeeze(1)
