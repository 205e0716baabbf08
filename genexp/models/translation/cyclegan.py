"""Translation without pairs, by direct transformation. With a two-way cycle it is CycleGAN."""

from collections.abc import Sequence
from typing import cast

import torch
from pydantic import NonNegativeFloat, NonNegativeInt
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
from genexp.models.translation.adversaries import Adversaries, ByDomain
from genexp.models.translation.base import DOMAINS, OTHER, TwoDomains
from genexp.models.translation.content import ContentEncoder, ContrastiveEncoder, TimmEncoder
from genexp.models.translation.contrastive import PatchContrast
from genexp.models.translation.history_pool import HistoryPool
from genexp.networks.picture_layers import with_channels
from genexp.networks.projected import ProjectedDiscriminator
from genexp.networks.translation.fully_convolutional import FullyConvolutional
from genexp.networks.translation.gated_unet import GatedUNet
from genexp.networks.translation.patch import PatchDiscriminator
from genexp.networks.translation.residual import ResidualTranslator
from genexp.networks.translation.unet import UNet

FEATURES_WARMUP_STEPS = 200


class CycleGan(TwoDomains):
    """G_b turns an a into a b, and D_b asks "is this a b?". Nothing in that keeps the content, so G_b lowers

        adversarial(D_b(G_b(a))) + cycle |G_a(G_b(a)) - a| + identity |G_b(b) - b|
                                 + features (1 - cos(F(G_b(a)), F(a))) + pixel |G_b(a) - a|
                                 + contrastive PatchNCE(G_b(a), a)

    where F is a frozen encoder. With `both_ways`, the same holds with a and b exchanged.
    """

    forms = ("unpaired", "paired")

    def __init__(
        self,
        spec: DataSpec,
        generator: ResidualTranslator | UNet | GatedUNet,
        discriminator: PatchDiscriminator,
        objective: Objective,
        regulariser: Regulariser | None = None,
        augment: Sequence[Augmentation] = (),
        both_ways: bool = True,
        cycle: NonNegativeFloat = 10.0,
        identity: NonNegativeFloat = 0.0,
        features: NonNegativeFloat = 0.0,
        encoder: str | None = None,
        pool_size: NonNegativeInt = 50,
        reframe: bool = False,
        augment_probability: Probability = 1.0,
        projected: ProjectedDiscriminator | None = None,
        pixel: NonNegativeFloat = 0.0,
        contrastive: NonNegativeFloat = 0.0,
        untranslated: NonNegativeFloat = 0.0,
        warp: bool = False,
    ) -> None:
        super().__init__(spec, reframe, warp)
        self.targets = DOMAINS if both_ways else ("b",)
        self.cycle, self.identity, self.features = cycle, identity, features
        self.pixel, self.contrastive = pixel, contrastive
        self.generators, self.adversaries = nn.ModuleDict(), Adversaries(untranslated)
        self.pools, self.contrasts = nn.ModuleDict(), nn.ModuleDict()
        for to in DOMAINS if cycle else self.targets:
            self.generators[to] = generator.translator(self.channels[OTHER[to]], self.channels[to], self.size)
        for to in self.targets:
            network = self.critic(discriminator, projected, to)
            self.adversaries[to] = Adversary(
                network, objective, regulariser, augment, augment_probability, name=to
            )
            self.pools[to] = HistoryPool(pool_size, (self.channels[to], *self.size))
            if contrastive:
                self.contrasts[to] = PatchContrast(self.network_into(to), self.size)
        self.pool_size = pool_size
        self.encoder = ContentEncoder()
        if features:
            self.encoder = TimmEncoder(encoder) if encoder else ContrastiveEncoder()
        elif encoder:
            raise UserError(f"model.encoder={encoder} has no effect while model.features is 0. Try 10.")

    def init_from_data(self, data: Dataset) -> None:
        super().init_from_data(data)
        self.encoder.init_from_data(data)
        self.adversaries.init_from_data(data)

    def updates(self) -> list[Update]:
        return [
            Update("generator", self.with_warp(self.generators, self.contrasts), self.generator_loss),
            self.adversaries.trained_by(self.discriminator_loss),
        ]

    def generator_loss(self, step: Step) -> Terms:
        real = self.pictures(step.batch)
        fake, same, back = self.passes(real)
        terms = self.adversaries.generator_terms(step, real, fake)
        for to in self.targets:
            source = OTHER[to]
            if self.cycle:
                terms[f"{source}_cycle"] = self.cycle * l1_loss(back[source], real[source])
            if self.identity:
                terms[f"{to}_identity"] = self.identity * l1_loss(same[to], real[to])
            if self.pixel:
                terms[f"{source}_pixel"] = self.pixel * self.change(real[source], fake[to])
            if self.contrastive:
                contrast = self.contrasts[to](self.generators[to], real[source], fake[to])
                terms[f"{source}_contrastive"] = self.contrastive * contrast
            if self.features:
                # At full weight from the start, G settles on noise that suits F, and D rejects it for good.
                weight = self.features * ((step.number + 1) / FEATURES_WARMUP_STEPS).clamp(max=1)
                terms[f"{source}_features"] = weight * self.encoder.distance(real[source], fake[to])
        return terms

    def discriminator_loss(self, step: Step) -> Terms:
        real = self.pictures(step.batch)

        def draw() -> ByDomain:
            return {to: self.generators[to](real[OTHER[to]]) for to in self.targets}

        return self.adversaries.discriminator_terms(step, real, draw, self.pools if self.pool_size else None)

    def passes(self, real: ByDomain) -> tuple[ByDomain, ...]:
        """G(other domain), G(own domain) and G(the other G's fakes), each keyed by G's domain.

        A generator takes all that is ready for it as one batch, so the six passes are three calls.
        """
        fake: ByDomain = {}
        same: ByDomain = {}
        back: ByDomain = {}
        for to in ("b", "a", "b"):
            source, jobs = OTHER[to], []
            if to in self.targets and to not in fake:
                jobs.append((fake, real[source]))
                if self.identity:
                    jobs.append((same, with_channels(real[to], self.channels[source])))
            if self.cycle and source in fake:
                jobs.append((back, fake[source]))
            if jobs:
                outputs = self.generators[to](torch.cat([x for _, x in jobs])).chunk(len(jobs))
                for (results, _), output in zip(jobs, outputs, strict=True):
                    results[to] = output
        return fake, same, back

    def network_into(self, domain: Domain) -> FullyConvolutional:
        return cast(FullyConvolutional, self.generators[domain])
