"""The conditional GAN, for a class or for several attributes."""

from collections.abc import Sequence

from pydantic import NonNegativeFloat, PositiveInt
from torch import Tensor

from genexp.data.spec import DataSpec
from genexp.errors import UserError
from genexp.losses.augment import Augmentation
from genexp.losses.objectives import Objective
from genexp.losses.regularisers import Regulariser
from genexp.models.adversary import Probability
from genexp.models.base import Step, Terms
from genexp.models.conditions import required
from genexp.models.gan.anchor import Anchoring
from genexp.models.gan.unconditional import Gan, kept_fakes
from genexp.networks.backbones.base import Network
from genexp.networks.backbones.conditioned import Conditioned, Conditioning
from genexp.networks.projected import Projected, ProjectedDiscriminator
from genexp.unused import no_effect

WRONG_PAIR_WEIGHT = 0.5


class ConditionalGan(Gan):
    """D learns from three kinds of pair, where c is the labels of the example x:

    1. (x, c), real and matching: high.
    2. (G(z, c), c), generated: low.
    3. (x, c'), real but with another example's labels: low.

    Then G maximises D(G(z, c), c). A D that is `blind` to the labels has no use for the third kind.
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
        wrong_pair_weight: NonNegativeFloat = WRONG_PAIR_WEIGHT,
        augment_probability: Probability = 1.0,
        discriminator: Network | None = None,
        projected: ProjectedDiscriminator | None = None,
        reuse_fakes: bool = False,
        anchor: Anchoring | None = None,
    ) -> None:
        self.condition_field, self.label_size, self.conditioning = spec["label"], label_size, conditioning
        super().__init__(
            spec,
            network,
            objective,
            regulariser,
            augment,
            code_size,
            augment_probability=augment_probability,
            discriminator=discriminator,
            projected=projected,
            reuse_fakes=reuse_fakes,
            anchor=anchor,
        )
        if conditioning == "blind" and wrong_pair_weight not in (0, WRONG_PAIR_WEIGHT):
            no_effect("model.wrong_pair_weight", "a blind D cannot see that a pair is wrong")
        self.wrong_pair_weight = 0.0 if conditioning == "blind" else wrong_pair_weight

    @property
    def class_counts(self) -> Sequence[int]:
        return self.spec["label"].class_counts

    def conditioned(self, network: Network) -> Network:
        return Conditioned(network, self.class_counts, self.label_size, self.conditioning)

    def projected_critic(self, projected: ProjectedDiscriminator) -> Projected:
        if self.conditioning not in ("projection", "blind"):
            raise UserError(
                f"model.conditioning={self.conditioning} needs discriminator=plain. "
                "A projected discriminator takes projection or blind."
            )
        counts = self.class_counts if self.conditioning == "projection" else ()
        return projected.discriminator(self.spec["x"].shape, class_counts=counts)

    def condition_of(self, step: Step) -> tuple[Tensor, ...]:
        return (step.batch["label"],)

    def discriminator_loss(self, step: Step) -> Terms:
        output = self.discriminator_outputs(step)
        terms = self.discriminator.terms(output)
        if self.wrong_pair_weight:
            terms["wrong_pair"] = self.wrong_pair_weight * self.wrong_pair_loss(step, output.real)
        return terms

    def wrong_pair_loss(self, step: Step, matching: Tensor) -> Tensor:
        """D's objective, with wrong pairs as the fakes. Labels that happen to be right do not count."""
        d, c = self.discriminator, step.batch["label"]
        other = c.roll(1, 0)
        is_wrong = (other != c).any(1)
        if kept := kept_fakes(step):
            mismatched = d.score(kept[1].real, other)
        else:
            (mismatched,) = d.scores([self.standardise(step.batch["x"])], [other])
        if self.conditioning == "separate":  # its score for realism has nothing against a real picture
            matching, mismatched = matching[:, -1:], mismatched[:, -1:]
        losses = d.objective.discriminator(matching, mismatched).flatten(1).mean(1)
        return (losses * is_wrong).sum() / is_wrong.sum().clamp(min=1)

    def decode(self, z: Tensor, labels: Tensor | None = None) -> Tensor:
        return self.standardise.restore(self.generator(z, required(labels)))

    def discriminate(self, x: Tensor, labels: Tensor | None = None) -> Tensor:
        return (
            self.discriminator(self.standardise(self.validate_input(x)), required(labels)).flatten(1).mean(1)
        )
