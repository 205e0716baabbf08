"""Translation with pairs: a conditional GAN whose condition is a picture (Isola et al., 2017)."""

from collections.abc import Sequence

import torch
from pydantic import NonNegativeFloat, NonNegativeInt
from torch import Tensor, nn
from torch.nn.functional import l1_loss

from genexp.data.dataset import Dataset
from genexp.data.spec import DataSpec
from genexp.errors import UserError
from genexp.losses.augment import Augmentation
from genexp.losses.gaussian import kl_to_standard_normal, rsample
from genexp.losses.objectives import Objective
from genexp.losses.regularisers import Regulariser
from genexp.models.adversary import Adversary, Pair, Probability
from genexp.models.base import Step, Terms, Update
from genexp.models.protocols import Domain
from genexp.models.translation.base import TwoDomains
from genexp.networks.projected import ProjectedDiscriminator
from genexp.networks.translation.gated_unet import GatedUNet
from genexp.networks.translation.patch import PatchDiscriminator
from genexp.networks.translation.residual import ResidualTranslator
from genexp.networks.translation.style_encoder import StyleEncoder
from genexp.networks.translation.unet import UNet
from genexp.unused import no_effect, no_effect_if_chosen

FROM_THE_PRIOR = 4  # one picture in so many


class Pix2Pix(TwoDomains):
    """D sees a picture together with its condition a. G lowers

        pixel |G(a, z) - b| + features |F(G(a, z)) - F(b)| + gan adversarial(D(G(a, z), a)) + kl KL(z)

    where F is a projected D's frozen network. G would ignore a z that is only noise, since the pixel term
    punishes every answer but b. So z comes from an encoder of the pair, as in a VAE (Zhu et al., 2017). For
    a part of each batch it comes from N(0, I), as it does in use, and D alone judges the result.
    """

    forms = ("paired",)
    targets = ("b",)

    def __init__(
        self,
        spec: DataSpec,
        generator: UNet | ResidualTranslator | GatedUNet,
        discriminator: PatchDiscriminator,
        objective: Objective,
        regulariser: Regulariser | None = None,
        augment: Sequence[Augmentation] = (),
        pixel: NonNegativeFloat = 100.0,
        gan: NonNegativeFloat = 1.0,
        augment_probability: Probability = 1.0,
        projected: ProjectedDiscriminator | None = None,
        noise_size: NonNegativeInt = 0,
        kl: NonNegativeFloat = 0.0,
        features: NonNegativeFloat = 0.0,
    ) -> None:
        super().__init__(spec)
        if not pixel and not gan:
            raise UserError(
                "model.pixel and model.gan are both 0, so nothing would train. Raise one of them."
            )
        self.pixel, self.gan, self.noise_size, self.kl = pixel, gan, noise_size, kl
        self.features = features if projected and gan else 0.0
        if features and not self.features:
            no_effect("model.features", "they are those of discriminator=projected, which this run lacks")
        self.generator = generator.translator(self.channels["a"], self.channels["b"], self.size, noise_size)
        self.style = StyleEncoder(sum(self.channels.values()), noise_size) if noise_size else None
        if not noise_size:
            no_effect_if_chosen("model.kl", "model.noise_size is 0")
        if gan:
            network = self.critic(discriminator, projected, "b", self.channels["a"])
            self.adversary = Adversary(network, objective, regulariser, augment, augment_probability)
        else:
            is_regularised = regulariser and type(regulariser) is not Regulariser
            given = {"discriminator": projected, "regulariser": is_regularised, "model.augment": augment}
            for key in filter(given.get, given):
                no_effect(key, "model.gan is 0, so there is no discriminator")

    def init_from_data(self, data: Dataset) -> None:
        super().init_from_data(data)
        if self.gan:
            self.adversary.init_from_data(data, "b")

    def updates(self) -> list[Update]:
        networks: list[nn.Module] = [self.generator, self.style] if self.style else [self.generator]
        updates = [Update("generator", networks, self.generator_loss)]
        if self.gan:
            judge = self.adversary
            updates.append(Update("discriminator", [judge], self.discriminator_loss, False, judge.constrain))
        return updates

    def generator_loss(self, step: Step) -> Terms:
        a, b = self.pictures(step.batch).values()
        fake, known, terms = self.draw(a, b)
        if self.pixel:
            terms["pixel"] = self.pixel * l1_loss(fake[:known], b[:known])
        if self.gan:
            condition, seen = self.seen(a, b, fake)
            step.keep("fake", [fake, condition, *seen.fake])
            step.keep("real", seen.real)
            terms["adversarial"] = self.gan * self.adversary.generator_loss(b, fake, condition, seen=seen)
        if self.features:
            errors = [l1_loss(x[:known], y[:known]) for x, y in zip(seen.fake, seen.real, strict=True)]
            terms["features"] = self.features * torch.stack(errors).mean()
        return terms

    def discriminator_loss(self, step: Step) -> Terms:
        a, b = self.pictures(step.batch).values()
        if kept := step.kept_as("fake"):
            fake, condition, seen = kept[0], kept[1], Pair(step.kept_as("real"), kept[2:])
        else:
            with torch.no_grad():
                fake = self.draw(a, b)[0]
                condition, seen = self.seen(a, b, fake)
        judge = self.adversary
        # A penalty makes passes of its own, with changes of its own.
        return judge.terms(judge.outputs(step, b, fake, a if judge.penalises else condition, seen=seen))

    def draw(self, a: Tensor, b: Tensor) -> tuple[Tensor, int, Terms]:
        """The fakes; how many of them, from the first on, are meant to be b; and the cost of their z."""
        if not self.style:
            return self.generator(a), len(a), {}
        known = len(a) - (len(a) // FROM_THE_PRIOR if self.gan else 0)
        mean, log_variance = self.style(a[:known], b[:known])
        drawn = torch.randn(len(a) - known, self.noise_size, device=a.device)
        z = torch.cat([rsample(mean, log_variance), drawn])
        kl = self.kl * kl_to_standard_normal(mean, log_variance).mean()
        return self.generator(self.with_noise(a, z)), known, {"kl": kl}

    def seen(self, a: Tensor, b: Tensor, fake: Tensor) -> tuple[Tensor, Pair]:
        """The condition, the truth and the fake as D reads them, all under the same random change."""
        change = self.adversary.change_for(b)
        return change(b, a)[1], Pair(self.adversary.view(b, change), self.adversary.view(fake, change))

    def network_into(self, domain: Domain) -> nn.Module:
        return self.generator
