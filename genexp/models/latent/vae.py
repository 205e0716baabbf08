"""The variational autoencoder: z ~ P(z), x ~ P(x | z), with an encoder q(z | x) to train it."""

import math
from typing import Self

import torch
from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt
from torch import Tensor

from genexp.data.batches import Batch
from genexp.data.dataset import Dataset
from genexp.data.spec import DataSpec
from genexp.losses.gaussian import rsample
from genexp.losses.likelihoods import Categorical, ObservationName, observation_for
from genexp.models.base import Step, Terms, Update
from genexp.models.data_init import output_weights, some_items, start_near
from genexp.models.latent.perceptual import perceptual_loss_for
from genexp.models.latent.priors import PriorName, prior_for
from genexp.models.protocols import IMPORTANCE_SAMPLES, Decodes
from genexp.networks.backbones.base import Network
from genexp.unused import no_effect


class Vae(Decodes):
    """Raises L_b = E_q log P(x | z) - beta KL(q(z | x) || P(z)): at beta = 1, a lower bound on log P(x).

    With `samples` = k > 1 it raises the tighter importance-weighted bound, log mean_k P(x, z) / q(z | x).
    A `perceptual` term changes what training prefers, and is no part of any reported bound.
    """

    def __init__(
        self,
        spec: DataSpec,
        network: Network,
        code_size: PositiveInt = 10,
        observation: ObservationName = "auto",
        beta: NonNegativeFloat = 1.0,
        kl_warmup_steps: NonNegativeInt = 0,
        samples: PositiveInt = 1,
        fixed_decoder: bool = False,
        prior: PriorName = "standard",
        perceptual: NonNegativeFloat = 0.0,
        perceptual_network: str | None = None,
    ) -> None:
        super().__init__(spec)
        self.code_size = code_size
        self.beta = beta
        self.kl_warmup_steps = kl_warmup_steps
        self.samples = samples
        self.fixed_decoder = fixed_decoder
        self.observation = observation_for(spec["x"], observation)
        self.encoder = network.encoder(spec["x"].shape, 2 * code_size)
        self.decoder = network.decoder(code_size, self.observation.shape)
        self.prior = prior_for(prior, code_size)
        if kl_warmup_steps and not beta:
            no_effect("model.kl_warmup_steps", "model.beta is 0")
        if perceptual and isinstance(self.observation, Categorical):
            no_effect("model.perceptual", "a choice among a palette's colours has no gradient")
            perceptual = 0.0
        self.perceptual_weight = perceptual * math.prod(spec["x"].shape)
        self.perceptual = perceptual_loss_for(spec["x"], perceptual, perceptual_network)

    def init_from_data(self, data: Dataset) -> None:
        super().init_from_data(data)
        # From any other start, hidden units saturate to supply the average item, and the code goes unused.
        start_near(self.decoder, self.observation.fit(self.standardise(some_items(data, most=256))))

    def palette_weights(self) -> list[tuple[Tensor, int]]:
        return output_weights(self.decoder) if isinstance(self.observation, Categorical) else []

    def updates(self) -> list[Update]:
        if self.fixed_decoder:
            return [Update("vae", [self.encoder], self.loss)]
        return [Update("vae", [self.encoder, self.decoder], self.loss, after=self.prior.refit)]

    def loss(self, step: Step) -> Terms:
        x = self.observe(step.batch["x"])
        mean, log_var = self.posterior(x)
        beta: Tensor | float = self.beta
        if self.kl_warmup_steps:
            beta = beta * (step.number / self.kl_warmup_steps).clamp(max=1)
        if self.samples > 1:
            terms = {"negative_bound": -self.importance_weighted_bound(x, mean, log_var, beta).mean()}
            output = self.decoder(rsample(mean, log_var)) if self.perceptual_weight else None
        else:
            output = self.decoder(rsample(mean, log_var))
            terms = {
                "reconstruction": self.nll(output, x).mean(),
                "kl": beta * self.prior.kl(mean, log_var).mean(),
            }
        if self.perceptual and self.perceptual_weight and output is not None:
            distance = self.perceptual.shifted(self.observation.typical(output), step.batch["x"])
            terms["perceptual"] = self.perceptual_weight * distance.mean()
        if not self.fixed_decoder:  # the prior is part of P(x)
            self.prior.track(mean, log_var)
        return terms

    def importance_weighted_bound(
        self, x: Tensor, mean: Tensor, log_var: Tensor, beta: Tensor | float
    ) -> Tensor:
        """The encoder's gradient is doubly reparameterised (Tucker et al., 2019): it flows through z alone,
        and is weighted once more. Its mean is the plain gradient's, whose noise grows with k."""
        z = rsample(mean.expand(self.samples, -1, -1), log_var)
        log_weights = self.log_weights(x, z, mean.detach(), log_var.detach(), beta)
        if z.requires_grad:
            once_more = 1 - beta + beta * log_weights.detach().softmax(0)
            z.register_hook(lambda gradient: gradient * once_more[..., None])
        return log_weights.logsumexp(0) - math.log(self.samples)

    def observe(self, x: Tensor) -> Tensor:
        return self.observation.observe(self.standardise(x))

    def nll(self, output: Tensor, observed: Tensor) -> Tensor:
        """-log P(x | z), in the data's units."""
        nll = self.observation.nll(self.standardise.pin_constants(output), observed)
        return self.standardise.restore_nll(nll)

    def posterior(self, observed: Tensor) -> tuple[Tensor, Tensor]:
        """The mean and log-variance of q(z | x)."""
        mean, log_var = self.encoder(observed).float().chunk(2, dim=1)
        return mean, log_var

    def log_weights(
        self, x: Tensor, z: Tensor, mean: Tensor, log_var: Tensor, beta: Tensor | float = 1.0
    ) -> Tensor:
        """log P(x | z) + beta (log P(z) - log q(z | x)), (k, N), for k codes of each of N items."""
        output = self.decoder(z.flatten(0, 1)).unflatten(0, z.shape[:2])
        log_ratio = ((z - mean).square() * (-log_var).exp() + log_var - self.prior.whiten(z).square()).sum(
            2
        ) / 2
        return beta * (log_ratio + self.prior.log_det()) - self.nll(output, x)

    def bounds(self, x: Tensor, samples: int) -> tuple[Tensor, Tensor]:
        """L_b and log P(x), (N,) each, estimated from the same `samples` codes per item in bounded memory."""
        x = self.observe(x)
        mean, log_var = self.posterior(x)
        numbers_at_once = 2**25 if x.is_cuda else 2**19
        at_once = max(1, numbers_at_once // (len(x) * max(256, math.prod(self.observation.shape))))
        total, log_total = x.new_zeros(len(x)), x.new_full((len(x),), -math.inf)
        for done in range(0, samples, at_once):
            z = rsample(mean.expand(min(at_once, samples - done), -1, -1), log_var)
            log_weights = self.log_weights(x, z, mean, log_var)
            total, log_total = total + log_weights.sum(0), log_total.logaddexp(log_weights.logsumexp(0))
        return total / samples, log_total - math.log(samples)

    @torch.no_grad()
    def log_likelihood(
        self, x: Tensor, labels: Tensor | None = None, samples: int = IMPORTANCE_SAMPLES
    ) -> Tensor:
        return self.bounds(self.validate_input(x), samples)[1]

    def measure(self, batch: Batch) -> dict[str, Tensor]:
        x = self.observe(batch["x"])
        mean, log_var = self.posterior(x)
        reconstruction = self.nll(self.decoder(rsample(mean, log_var)), x)
        kl = self.prior.kl(mean, log_var)
        scores = {
            "elbo": -reconstruction - kl,
            "reconstruction": reconstruction,
            "kl": kl,
            "code_variance": log_var.exp().mean(1),
        }
        if self.perceptual:
            scores["perceptual_error"] = self.perceptual(self.decode(self.encode(batch["x"])), batch["x"])
        return scores

    def encode(self, x: Tensor) -> Tensor:
        mean, _ = self.posterior(self.observation.expected(self.standardise(self.validate_input(x))))
        return self.prior.whiten(mean)

    def decode(self, z: Tensor, labels: Tensor | None = None) -> Tensor:
        return self.standardise.restore(self.observation.typical(self.decoder(self.prior.colour(z))))

    def generate(self, n: int, labels: Tensor | None) -> Tensor:
        output = self.decoder(self.prior.colour(torch.randn(n, self.code_size).to(self.device)))
        return self.standardise.restore(self.observation.sample(output))

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        if self.fixed_decoder:
            self.decoder.eval()  # or batch normalisation would go on changing P(x)
        return self
