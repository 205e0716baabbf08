"""The conditional GAN, for a class or for several attributes."""

from collections.abc import Sequence

import torch
from pydantic import NonNegativeFloat, PositiveInt
from torch import Tensor

from genexp.data.spec import DataSpec
from genexp.losses.augment import Augmentation
from genexp.losses.objectives import Objective
from genexp.losses.regularisers import Regulariser
from genexp.models.base import Step, Terms
from genexp.models.conditions import required
from genexp.models.gan.unconditional import Gan
from genexp.networks.backbones.base import Network
from genexp.networks.backbones.conditioned import Conditioned, Conditioning


class ConditionalGan(Gan):
    """D learns from three kinds of pair, where c is the labels of the example x:

    1. (x, c), real and matching: high.
    2. (G(z, c), c), generated: low.
    3. (x, c'), real but with another example's labels: low.

    Then G raises D(G(z, c), c). A D that is `blind` to the labels has no use for the third kind.
    """

    needs_labels = True

    def __init__(
        self,
        spec: DataSpec,
        network: Network,
        objective: Objective,
        regulariser: Regulariser | None = None,
        augment: Sequence[Augmentation] = (),
        code_size: PositiveInt = 32,
        label_size: PositiveInt = 8,
        conditioning: Conditioning = "projection",
        wrong_pair_weight: NonNegativeFloat = 0.5,
    ) -> None:
        conditioned = Conditioned(network, spec["label"].class_counts, label_size, conditioning)
        super().__init__(spec, conditioned, objective, regulariser, augment, code_size)
        self.condition_field = spec["label"]
        self.wrong_pair_weight = 0.0 if conditioning == "blind" else wrong_pair_weight

    def discriminator_loss(self, step: Step) -> Terms:
        x, c = self.standardise(step.batch["x"]), step.batch["label"]
        with torch.no_grad():
            fake = self.generator(self.draw_codes(x), c)
        verdict = self.discriminator.judge(step, x, fake, c)
        terms = self.discriminator.terms(verdict)
        if self.wrong_pair_weight:
            terms["wrong_pair"] = self.wrong_pair_weight * self.wrong_pair_loss(x, c, verdict.real)
        return terms

    def wrong_pair_loss(self, x: Tensor, c: Tensor, matching: Tensor) -> Tensor:
        """D's objective, with wrong pairs as the fakes. Labels that happen to be right do not count."""
        other = c.roll(1, 0)
        is_wrong = (other != c).any(1)
        (mismatched,) = self.discriminator.scores([x], [other])
        # The last score judges the match; a separate one for realism has nothing against a real picture.
        losses = self.discriminator.objective.discriminator(matching[:, -1], mismatched[:, -1])
        return (losses * is_wrong).sum() / is_wrong.sum().clamp(min=1)

    def generator_loss(self, step: Step) -> Terms:
        x, c = self.standardise(step.batch["x"]), step.batch["label"]
        return {"adversarial": self.discriminator.generator_loss(x, self.generator(self.draw_codes(x), c), c)}

    def decode(self, z: Tensor, labels: Tensor | None = None) -> Tensor:
        return self.standardise.restore(self.generator(z, required(labels)))

    def discriminate(self, x: Tensor, labels: Tensor | None = None) -> Tensor:
        return self.discriminator(self.standardise(self.validate_input(x)), required(labels)).mean(1)
