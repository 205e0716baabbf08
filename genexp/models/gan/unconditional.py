"""The generative adversarial network."""

from collections.abc import Sequence

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from genexp.data.spec import DataSpec, Field
from genexp.losses.augment import Augmentation
from genexp.losses.objectives import Objective
from genexp.losses.regularisers import Regulariser
from genexp.models.adversary import Adversary
from genexp.models.base import Step, Terms, Update
from genexp.models.protocols import Decodes
from genexp.networks.backbones.base import Network
from genexp.networks.prior import MixturePrior


class Generator(nn.Module):
    """A decoder whose output lies in the field's range."""

    def __init__(self, network: Network, code_size: int, field: Field, components: int = 1) -> None:
        super().__init__()
        self.prior = MixturePrior(components, code_size) if components > 1 else nn.Identity()
        self.decoder = network.decoder(code_size, field.shape)
        self.bound = nn.Tanh() if field.value_range else nn.Identity()

    def forward(self, z: Tensor, *condition: Tensor) -> Tensor:
        return self.bound(self.decoder(self.prior(z), *condition))


class Gan(Decodes):
    """Each iteration, with the lecture's objective:

    1. Hold G fixed. Draw m examples x and m codes z. Raise mean log D(x) + mean log(1 - D(G(z))).
    2. Hold D fixed. Draw m fresh codes z. Raise mean log D(G(z)).
    """

    def __init__(
        self,
        spec: DataSpec,
        network: Network,
        objective: Objective,
        regulariser: Regulariser | None = None,
        augment: Sequence[Augmentation] = (),
        code_size: PositiveInt = 100,
        components: PositiveInt = 1,
    ) -> None:
        super().__init__(spec)
        self.code_size = code_size
        self.generator = Generator(network, code_size, spec["x"], components)
        self.discriminator = Adversary(network.encoder(spec["x"].shape, 1), objective, regulariser, augment)

    def updates(self) -> list[Update]:
        d = self.discriminator
        return [
            Update("discriminator", [d], self.discriminator_loss, averaged=False, after=d.constrain),
            Update("generator", [self.generator], self.generator_loss),
        ]

    def discriminator_loss(self, step: Step) -> Terms:
        x = self.standardise(step.batch["x"])
        with torch.no_grad():
            fake = self.generator(self.draw_codes(x))
        return self.discriminator.loss(step, x, fake)

    def generator_loss(self, step: Step) -> Terms:
        x = self.standardise(step.batch["x"])
        return {"adversarial": self.discriminator.generator_loss(x, self.generator(self.draw_codes(x)))}

    def draw_codes(self, x: Tensor) -> Tensor:
        return torch.randn(len(x), self.code_size, device=x.device)

    def decode(self, z: Tensor, labels: Tensor | None = None) -> Tensor:
        return self.standardise.restore(self.generator(z))

    def discriminate(self, x: Tensor, labels: Tensor | None = None) -> Tensor:
        return self.discriminator(self.standardise(self.validate_input(x)))[:, 0]
