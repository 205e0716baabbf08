"""A discriminator with the rules that it plays by. Every adversarial model trains through one."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import torch
from annotated_types import Interval
from torch import Tensor, nn

from genexp.data.dataset import Dataset
from genexp.losses.augment import Augmentation, RandomChange
from genexp.losses.objectives import Objective
from genexp.losses.regularisers import DiscriminatorOutput, Regulariser
from genexp.models.base import Step, Terms
from genexp.models.data_init import some_items
from genexp.networks.picture_layers import resized, with_channels
from genexp.networks.projected import Projected
from genexp.unused import no_effect

Probability = Annotated[float, Interval(ge=0, le=1)]


class Pair(NamedTuple):
    """Real and generated items, as D's trained layers read them: see `Adversary.view`."""

    real: Sequence[Tensor]
    fake: Sequence[Tensor]


class Adversary(nn.Module):
    """`network(x, *condition)` gives scores of any shape (N, ...), such as one per patch.

    Real and fake items of the same number share a condition. `name` tells several adversaries apart in
    the logs.
    """

    def __init__(
        self,
        network: nn.Module,
        objective: Objective,
        regulariser: Regulariser | None = None,
        augment: Sequence[Augmentation] = (),
        augment_probability: float = 1.0,
        *,
        name: str = "",
    ) -> None:
        super().__init__()
        if augment_probability < 1 and not augment:
            no_effect("model.augment_probability", "model.augment is empty")
        self.network, self.objective = network, objective
        self.augment, self.augment_probability = tuple(augment), augment_probability
        self.regulariser = regulariser or Regulariser()
        self.regulariser.attach(network)
        self.prefix = f"{name}_" if name else ""
        self.has_batch_norm = any(isinstance(m, nn.modules.batchnorm._BatchNorm) for m in network.modules())

    def init_from_data(self, data: Dataset, *fields: str) -> None:
        if isinstance(self.network, Projected):
            count = max(4, 2**18 // (self.network.size[0] * self.network.size[1]))
            sets = [some_items(data, field, most=count) for field in fields or ("x",)]
            channels, size = self.network.picture_channels, sets[-1].shape[2:]
            self.network.fit(torch.cat([with_channels(resized(x, size), channels) for x in sets]))

    @property
    def penalises(self) -> bool:
        return type(self.regulariser).judge is not Regulariser.judge

    def forward(self, x: Tensor, *condition: Tensor) -> Tensor:
        return self.network(x, *condition).float()

    def loss(self, step: Step, real: Tensor, fake: Tensor, *condition: Tensor) -> Terms:
        """What D minimises."""
        return self.terms(self.outputs(step, real, fake, *condition))

    def outputs(
        self, step: Step, real: Tensor, fake: Tensor, *condition: Tensor, seen: Pair | None = None
    ) -> DiscriminatorOutput:
        """D's scores and its penalty. No gradient reaches whatever made the batches or the condition.

        `seen` holds detached views of both batches, which spare the work of making new ones.
        """
        condition = tuple(item.detach() for item in condition)

        def critic(*batches: Tensor) -> Sequence[Tensor]:
            return self.scores(batches, condition)

        if seen and not self.penalises:  # a penalty makes its own passes
            output = DiscriminatorOutput(self.score(seen.real, *condition), self.score(seen.fake, *condition))
        else:
            output = self.regulariser.judge(critic, real.detach(), fake.detach(), step.number)
        step.watch(f"{self.prefix}D(real)", output.real)
        step.watch(f"{self.prefix}D(fake)", output.fake)
        return output

    def terms(self, output: DiscriminatorOutput) -> Terms:
        terms = {f"{self.prefix}adversarial": self.objective.discriminator(output.real, output.fake).mean()}
        if output.penalty is not None:
            terms[f"{self.prefix}penalty"] = output.penalty
        return terms

    def generator_loss(
        self, real: Tensor, fake: Tensor, *condition: Tensor, seen: Pair | None = None
    ) -> Tensor:
        """What G minimises. Only a relativistic objective looks at `real`."""
        scores = self.score(seen.fake, *condition) if seen else self.scores([fake], condition)[0]
        if self.objective.relative:
            with torch.no_grad():
                rivals = self.score(seen.real, *condition) if seen else self.scores([real], condition)[0]
            scores = scores - rivals
        return self.objective.generator(scores).mean()

    def constrain(self) -> None:
        """For `Update.after`."""
        self.regulariser.constrain(self.network)

    def scores(self, batches: Sequence[Tensor], condition: Sequence[Tensor]) -> Sequence[Tensor]:
        """The scores that training uses, of each batch after augmentation."""
        # Under batch norm, a mixed batch would let D tell real from fake by the shared statistics.
        if len(batches) == 1 or self.has_batch_norm:
            return [self(*self.change_for(x)(x, *condition)) for x in batches]
        x, repeated = torch.cat(list(batches)), [torch.cat([item] * len(batches)) for item in condition]
        return self(*self.change_for(x)(x, *repeated)).chunk(len(batches))

    def change_for(self, x: Tensor) -> RandomChange:
        return RandomChange(self.augment, x, self.augment_probability)

    def view(self, x: Tensor, change: RandomChange) -> list[Tensor]:
        """`x` after all that does not learn: the augmentation, and any frozen network."""
        (x,) = change(x)
        return self.network.project(x) if isinstance(self.network, Projected) else [x]

    def score(self, view: Sequence[Tensor], *labels: Tensor) -> Tensor:
        if isinstance(self.network, Projected):
            return self.network.score(view, *labels)
        return self(*view, *labels)
