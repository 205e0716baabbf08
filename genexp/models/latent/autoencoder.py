"""The autoencoder, whose decoder is a generator that learns alone."""

import torch
import torch.nn.functional as F
from pydantic import NonNegativeFloat, PositiveInt
from torch import Tensor

from genexp.data.batches import Batch
from genexp.data.spec import DataSpec
from genexp.models.base import Step, Terms, Update
from genexp.models.latent.perceptual import perceptual_loss_for
from genexp.models.latent.priors import PriorName, prior_for
from genexp.models.protocols import Decodes
from genexp.networks.backbones.base import Network

MOMENTUM = 0.02


class Autoencoder(Decodes):
    """Brings decoder(encoder(x)) close to x: by cross-entropy for pictures, and squared error for points.

    Nothing sets the codes' place or scale, so `encode` and `decode` work in standardised codes. Then
    z ~ N(0, I) has at least the mean and the spread of real ones. The `fitted` prior also takes out
    their correlations.
    """

    running_mean: Tensor
    running_var: Tensor

    def __init__(
        self,
        spec: DataSpec,
        network: Network,
        code_size: PositiveInt = 10,
        prior: PriorName = "standard",
        perceptual: NonNegativeFloat = 0.0,
        perceptual_network: str | None = None,
    ) -> None:
        super().__init__(spec)
        self.code_size = code_size
        self.is_picture = spec["x"].kind == "picture"
        self.encoder = network.encoder(spec["x"].shape, code_size)
        self.decoder = network.decoder(code_size, spec["x"].shape)
        self.register_buffer("running_mean", torch.zeros(code_size))
        self.register_buffer("running_var", torch.ones(code_size))
        self.prior = prior_for(prior, code_size)
        self.perceptual_weight = perceptual
        self.perceptual = perceptual_loss_for(spec["x"], perceptual, perceptual_network)

    def updates(self) -> list[Update]:
        return [Update("autoencoder", [self], self.loss, after=self.prior.refit)]

    def loss(self, step: Step) -> Terms:
        x = self.standardise(step.batch["x"])
        code = self.encoder(x)
        self.track(code.detach().float())
        output = self.decoder(code)
        if not self.is_picture:
            return {"reconstruction": F.mse_loss(output, x)}
        terms = {"reconstruction": F.binary_cross_entropy_with_logits(output, (x + 1) / 2)}
        if self.perceptual and self.perceptual_weight:
            distance = self.perceptual.shifted(self.item_of(output.float()), x)
            terms["perceptual"] = self.perceptual_weight * distance.mean()
        return terms

    def measure(self, batch: Batch) -> dict[str, Tensor]:
        if not self.perceptual:
            return {}
        return {"perceptual_error": self.perceptual(self.decode(self.encode(batch["x"])), batch["x"])}

    def track(self, codes: Tensor) -> None:
        self.running_mean.lerp_(codes.mean(0), MOMENTUM)
        self.running_var.lerp_((codes - self.running_mean).square().mean(0), MOMENTUM)
        self.prior.track((codes - self.running_mean) / self.spread)

    def encode(self, x: Tensor) -> Tensor:
        code = self.encoder(self.standardise(self.validate_input(x)))
        return self.prior.whiten((code - self.running_mean) / self.spread)

    def decode(self, z: Tensor, labels: Tensor | None = None) -> Tensor:
        return self.item_of(self.decoder(self.running_mean + self.prior.colour(z) * self.spread))

    def item_of(self, output: Tensor) -> Tensor:
        return 2 * output.sigmoid() - 1 if self.is_picture else self.standardise.restore(output)

    @property
    def spread(self) -> Tensor:
        return (self.running_var + 1e-12).sqrt()
