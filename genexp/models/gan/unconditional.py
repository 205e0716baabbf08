"""The generative adversarial network."""

from collections.abc import Sequence

import torch
from pydantic import NonNegativeFloat, PositiveInt
from torch import Tensor, nn

from genexp.data.dataset import Dataset
from genexp.data.spec import DataSpec, Field
from genexp.errors import UserError
from genexp.losses.augment import Augmentation
from genexp.losses.objectives import Objective
from genexp.losses.regularisers import DiscriminatorOutput, Regulariser
from genexp.models.adversary import Adversary, Pair, Probability
from genexp.models.base import Step, Terms, Update
from genexp.models.gan.anchor import Anchor, Anchoring
from genexp.models.protocols import Decodes
from genexp.networks.backbones.base import Network
from genexp.networks.prior import MixturePrior
from genexp.networks.projected import Projected, ProjectedDiscriminator
from genexp.unused import no_effect, no_effect_if_chosen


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

    1. Hold G fixed. Draw m examples x and m codes z. Maximise mean log D(x) + mean log(1 - D(G(z))).
    2. Hold D fixed. Draw m fresh codes z. Maximise mean log D(G(z)).

    With `reuse_fakes`, G moves first, and D then learns from the same batch of fakes.
    D is `projected` if that is given, or else the encoder of `discriminator`, or else that of `network`.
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
        augment_probability: Probability = 1.0,
        discriminator: Network | None = None,
        projected: ProjectedDiscriminator | None = None,
        reuse_fakes: bool = False,
        anchor: Anchoring | None = None,
    ) -> None:
        super().__init__(spec)
        self.code_size, self.reuse_fakes = code_size, reuse_fakes
        self.generator = Generator(self.conditioned(network), code_size, spec["x"], components)
        if projected:
            critic: nn.Module = self.projected_critic(projected)
            self.prefers_bf16 = True
        else:
            critic = self.conditioned(discriminator or network).encoder(spec["x"].shape, 1)
        self.discriminator = Adversary(critic, objective, regulariser, augment, augment_probability)
        self.anchor = None
        if anchor and anchor.size:
            channels = critic.channels if isinstance(critic, Projected) else ()
            self.anchor = Anchor(anchor, code_size, spec["x"].shape, channels, self.class_counts)
        if projected and discriminator:
            no_effect("model.discriminator", "discriminator=projected takes its place")
        if projected or discriminator:
            for key in network.encoder_keys:
                no_effect_if_chosen(f"model.network.{key}", "D is not model.network's encoder here")
        for key in ("share", "correlation", "pixel", "features") if anchor else ():
            if getattr(anchor, key) != getattr(Anchoring, key) and not self.anchor:
                no_effect(f"model.anchor.{key}", "model.anchor.size is 0")
        if anchor and anchor.features not in (0, Anchoring.features) and not projected:
            no_effect("model.anchor.features", "only discriminator=projected has features")

    @property
    def class_counts(self) -> Sequence[int]:
        return ()

    def conditioned(self, network: Network) -> Network:
        return network

    def projected_critic(self, projected: ProjectedDiscriminator) -> Projected:
        return projected.discriminator(self.spec["x"].shape)

    def condition_of(self, step: Step) -> tuple[Tensor, ...]:
        return ()

    def init_from_data(self, data: Dataset) -> None:
        super().init_from_data(data)
        d = self.discriminator
        d.init_from_data(data)
        if self.anchor:
            self.anchor.fit(data, lambda x: d.view(x, d.change_for(x)))

    def updates(self) -> list[Update]:
        d = self.discriminator
        updates = [
            Update("discriminator", [d], self.discriminator_loss, averaged=False, after=d.constrain),
            Update("generator", [self.generator], self.generator_loss),
        ]
        return updates[::-1] if self.reuse_fakes else updates

    def discriminator_loss(self, step: Step) -> Terms:
        return self.discriminator.terms(self.discriminator_outputs(step))

    def discriminator_outputs(self, step: Step) -> DiscriminatorOutput:
        x, c = self.standardise(step.batch["x"]), self.condition_of(step)
        with torch.no_grad():
            fake, seen = kept_fakes(step) or self.draw_fakes(x, *c)
        return self.discriminator.outputs(step, x, fake, *c, seen=seen)

    def generator_loss(self, step: Step) -> Terms:
        x, c = self.standardise(step.batch["x"]), self.condition_of(step)
        fake, seen = self.draw_fakes(x, *c)
        terms = {"adversarial": self.discriminator.generator_loss(x, fake, *c, seen=seen)}
        if seen and self.anchor:
            terms |= self.anchor.terms(x, fake, seen)
        if seen and self.reuse_fakes:
            step.keep("fakes", [fake, *seen.real, *seen.fake])
        return terms

    def draw_fakes(self, x: Tensor, *c: Tensor) -> tuple[Tensor, Pair | None]:
        """One for each example. Where more than one term needs them, also both as D sees them."""
        if not (self.anchor or self.reuse_fakes):
            return self.generator(self.draw_codes(x), *c), None
        d = self.discriminator
        change = d.change_for(x)  # the same for an example and its fake, which the anchor compares
        real = d.view(x, change)
        fake = self.generator(self.anchor.codes(x, real, *c) if self.anchor else self.draw_codes(x), *c)
        return fake, Pair(real, d.view(fake, change))

    def draw_codes(self, x: Tensor) -> Tensor:
        return torch.randn(len(x), self.code_size, device=x.device)

    def generate(self, n: int, labels: Tensor | None, truncation: NonNegativeFloat = 1.0) -> Tensor:
        """`truncation` scales z: below 1, samples are cleaner and less varied."""
        if not 0 <= truncation < float("inf"):
            raise UserError(f"Cannot sample at a truncation of {truncation}: give 0 or more, such as 0.7.")
        # Drawn on the CPU, so that a seed gives the same codes on every device.
        z = torch.randn(n, self.code_size)
        z[:, int(isinstance(self.generator.prior, MixturePrior)) :] *= truncation  # keep the components' odds
        return self.decode(z.to(self.device), labels)

    def decode(self, z: Tensor, labels: Tensor | None = None) -> Tensor:
        return self.standardise.restore(self.generator(z))

    def discriminate(self, x: Tensor, labels: Tensor | None = None) -> Tensor:
        return self.discriminator(self.standardise(self.validate_input(x))).flatten(1).mean(1)


def kept_fakes(step: Step) -> tuple[Tensor, Pair] | None:
    tensors = step.kept_as("fakes")
    middle = len(tensors) // 2 + 1
    return (tensors[0], Pair(tensors[1:middle], tensors[middle:])) if tensors else None
