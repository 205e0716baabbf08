"""Translation with pairs: a conditional GAN whose condition is a picture (Isola et al., 2017)."""

from collections.abc import Sequence

import torch
from pydantic import NonNegativeFloat
from torch import nn
from torch.nn.functional import l1_loss

from genexp.data.dataset import Dataset
from genexp.data.spec import DataSpec
from genexp.errors import UserError
from genexp.losses.augment import Augmentation
from genexp.losses.objectives import Objective
from genexp.losses.regularisers import Regulariser
from genexp.models.adversary import Adversary, Probability
from genexp.models.base import Step, Terms, Update
from genexp.models.protocols import Domain
from genexp.models.translation.base import TwoDomains
from genexp.networks.projected import ProjectedDiscriminator
from genexp.networks.translation.patch import PatchDiscriminator
from genexp.networks.translation.residual import ResidualTranslator
from genexp.networks.translation.unet import UNet
from genexp.unused import no_effect


class Pix2Pix(TwoDomains):
    """D sees a picture together with its condition a. G lowers

    pixel |G(a) - b| + gan adversarial(D(G(a), a))
    """

    forms = ("paired",)
    targets = ("b",)

    def __init__(
        self,
        spec: DataSpec,
        generator: UNet | ResidualTranslator,
        discriminator: PatchDiscriminator,
        objective: Objective,
        regulariser: Regulariser | None = None,
        augment: Sequence[Augmentation] = (),
        pixel: NonNegativeFloat = 100.0,
        gan: NonNegativeFloat = 1.0,
        augment_probability: Probability = 1.0,
        projected: ProjectedDiscriminator | None = None,
    ) -> None:
        super().__init__(spec)
        if not pixel and not gan:
            raise UserError(
                "model.pixel and model.gan are both 0, so nothing would train. Raise one of them."
            )
        self.pixel, self.gan = pixel, gan
        self.generator = generator.translator(self.channels["a"], self.channels["b"], self.size)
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
        updates = [Update("generator", [self.generator], self.generator_loss)]
        if self.gan:
            judge = self.adversary
            updates.append(Update("discriminator", [judge], self.discriminator_loss, False, judge.constrain))
        return updates

    def generator_loss(self, step: Step) -> Terms:
        a, b = self.pictures(step.batch).values()
        fake = self.generator(a)
        step.kept["b"] = fake.detach()
        terms = {}
        if self.pixel:
            terms["pixel"] = self.pixel * l1_loss(fake, b)
        if self.gan:
            terms["adversarial"] = self.gan * self.adversary.generator_loss(b, fake, a)
        return terms

    def discriminator_loss(self, step: Step) -> Terms:
        a, b = self.pictures(step.batch).values()
        with torch.no_grad():
            fake = step.kept["b"] if step.kept else self.generator(a)
        return self.adversary.loss(step, b, fake, a)

    def network_into(self, domain: Domain) -> nn.Module:
        return self.generator
