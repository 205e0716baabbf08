"""Translation without pairs, by projection to a common space. UNIT and XGAN are two of its settings."""

from collections.abc import Sequence
from typing import Literal

import torch
from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt
from torch import Tensor, nn
from torch.nn.functional import l1_loss

from genexp.data.dataset import Dataset
from genexp.data.spec import DataSpec
from genexp.losses.augment import Augmentation
from genexp.losses.objectives import NonSaturating, Objective
from genexp.losses.regularisers import Regulariser
from genexp.models.adversary import Adversary, Probability
from genexp.models.base import Step, Terms, Update
from genexp.models.protocols import Domain
from genexp.models.translation.adversaries import Adversaries, ByDomain
from genexp.models.translation.base import DOMAINS, OTHER, TwoDomains
from genexp.networks.picture_layers import resized
from genexp.networks.projected import ProjectedDiscriminator
from genexp.networks.translation.gated_unet import GatedUNet
from genexp.networks.translation.patch import PatchDiscriminator
from genexp.networks.translation.residual import ResidualTranslator
from genexp.networks.translation.shared_encoder_decoder import CodeDiscriminator, SharedEncoderDecoder


class SharedLatent(TwoDomains):
    """A VAE-GAN per domain: m = E_a(a), z = m + noise e, and G_a(z) should be a again. E_a and G_a lower

        reconstruction |G_a(z) - a| + kl m^2 / 2 + adversarial(D_a)

    To translate is to decode with the other domain's G. That works only if the codes line up, so there are
    `tied` layers, and with t = G_b(z) and m' = E_b(t) these terms:

        domain adversarial(which domain is m from?) + cycle |G_a(m' + noise e) - a| + semantic |m' - m|
        + cycle_kl m'^2 / 2 + pixel |t - a|
    """

    forms = ("unpaired", "paired")

    def __init__(
        self,
        spec: DataSpec,
        generator: ResidualTranslator | GatedUNet,
        discriminator: PatchDiscriminator,
        objective: Objective,
        regulariser: Regulariser | None = None,
        augment: Sequence[Augmentation] = (),
        code_size: PositiveInt | None = None,
        judged: Literal["reconstructions", "translations"] = "translations",
        noise: NonNegativeFloat = 1.0,
        reconstruction: NonNegativeFloat = 10.0,
        kl: NonNegativeFloat = 0.02,
        tied: NonNegativeInt = 1,
        domain: NonNegativeFloat = 0.0,
        cycle: NonNegativeFloat = 10.0,
        semantic: NonNegativeFloat = 0.0,
        reframe: bool = False,
        augment_probability: Probability = 1.0,
        projected: ProjectedDiscriminator | None = None,
        cycle_kl: NonNegativeFloat = 0.0,
        pixel: NonNegativeFloat = 0.0,
        untranslated: NonNegativeFloat = 0.0,
        warp: bool = False,
    ) -> None:
        super().__init__(spec, reframe, warp)
        self.judged, self.noise, self.reconstruction, self.kl = judged, noise, reconstruction, kl
        self.domain, self.cycle, self.semantic = domain, cycle, semantic
        self.cycle_kl, self.pixel = cycle_kl, pixel
        self.coders = SharedEncoderDecoder(generator, self.channels, self.size, tied, code_size)
        self.adversaries = Adversaries(untranslated)
        for own in DOMAINS:
            network = self.critic(discriminator, projected, own)
            self.adversaries[own] = Adversary(
                network, objective, regulariser, augment, augment_probability, name=own
            )
        if domain:
            network = CodeDiscriminator(self.coders.code_width)
            self.adversaries["code"] = Adversary(network, NonSaturating(), name="code")

    def init_from_data(self, data: Dataset) -> None:
        super().init_from_data(data)
        self.adversaries.init_from_data(data)

    def updates(self) -> list[Update]:
        return [
            Update("generator", self.with_warp(self.coders), self.generator_loss),
            self.adversaries.trained_by(self.discriminator_loss),
        ]

    def generator_loss(self, step: Step) -> Terms:
        real = self.pictures(step.batch)
        m, rebuilt, translated = self.passes(step, real)
        terms = self.adversaries.generator_terms(step, real, self.shown(rebuilt, translated))
        for own, other in OTHER.items():
            terms[f"{own}_reconstruction"] = self.reconstruction * l1_loss(rebuilt[own], real[own])
            terms[f"{own}_kl"] = self.kl / 2 * m[own].float().square().mean()
            if self.pixel:
                terms[f"{own}_pixel"] = self.pixel * self.change(real[own], translated[other])
            if self.cycle or self.semantic or self.cycle_kl:
                m_again = self.coders.encode(translated[other], other)
            if self.cycle_kl:
                terms[f"{own}_cycle_kl"] = self.cycle_kl / 2 * m_again.float().square().mean()
            if self.cycle:
                back = self.coders.decode(self.noisy(m_again), own)
                terms[f"{own}_cycle"] = self.cycle * l1_loss(back, real[own])
            if self.semantic:
                terms[f"{own}_semantic"] = self.semantic * l1_loss(m_again, m[own])
        if self.domain:
            judge = self.adversaries["code"]  # its own loss, with the domains exchanged
            terms["domain"] = self.domain * judge.objective.discriminator(judge(m["b"]), judge(m["a"])).mean()
        return terms

    def discriminator_loss(self, step: Step) -> Terms:
        real = self.pictures(step.batch)
        terms = self.adversaries.discriminator_terms(
            step, real, lambda: self.shown(*self.passes(step, real)[1:])
        )
        if self.domain:
            terms |= self.adversaries["code"].loss(step, step.kept["code_a"], step.kept["code_b"])
        return terms

    def passes(self, step: Step, real: ByDomain) -> tuple[ByDomain, ByDomain, ByDomain]:
        """Each domain's codes, and its decoder's reconstructions and translations. Keeps the codes for D."""
        m = {own: self.coders.encode(real[own], own) for own in DOMAINS}
        rebuilt, translated = {}, {}
        for own, other in OTHER.items():
            z = self.noisy(torch.cat([m[own], m[other]]))
            rebuilt[own], translated[own] = self.coders.decode(z, own).chunk(2)
            step.kept[f"code_{own}"] = m[own].detach()
        return m, rebuilt, translated

    def shown(self, rebuilt: ByDomain, translated: ByDomain) -> ByDomain:
        return translated if self.judged == "translations" else rebuilt

    def noisy(self, m: Tensor) -> Tensor:
        return m.add(torch.randn_like(m), alpha=self.noise)

    def common_code(self, x: Tensor, domain: Domain) -> Tensor:
        """Where pictures of `domain` lie in the common space, (N, numbers)."""
        return self.coders.encode(self.framed(resized(x, self.size), domain), domain).flatten(1)

    def network_into(self, domain: Domain) -> nn.Module:
        return self.coders.route(OTHER[domain], domain)
