"""The traditional approach to conditional generation, as a baseline: regress the item from its labels."""

import torch
from pydantic import PositiveInt
from torch import Tensor
from torch.nn.functional import mse_loss

from genexp.data.batches import Batch
from genexp.data.spec import DataSpec
from genexp.models.base import Step, Terms, Update
from genexp.models.conditions import required
from genexp.models.gan.unconditional import Generator
from genexp.models.protocols import Decodes
from genexp.networks.backbones.base import Network
from genexp.networks.backbones.conditioned import Conditioned


class Supervised(Decodes):
    """Lower mean |G(z, c) - x|^2, with the conditional GAN's own generator.

    The best answer is E[x | c] whatever z is: the blurry mean of all right answers.
    """

    needs_labels = True

    def __init__(
        self, spec: DataSpec, network: Network, code_size: PositiveInt = 32, label_size: PositiveInt = 8
    ) -> None:
        super().__init__(spec)
        self.code_size, self.condition_field = code_size, spec["label"]
        conditioned = Conditioned(network, spec["label"].class_counts, label_size)
        self.generator = Generator(conditioned, code_size, spec["x"])

    def updates(self) -> list[Update]:
        return [Update("generator", [self.generator], self.loss)]

    def loss(self, step: Step) -> Terms:
        guess, x = self.guess(step.batch["label"]), self.standardise(step.batch["x"])
        return {"squared_error": _squared_errors(guess, x).mean()}

    def measure(self, batch: Batch) -> dict[str, Tensor]:
        guess = self.standardise.restore(self.guess(batch["label"]))
        return {"squared_error": _squared_errors(guess, batch["x"])}

    def guess(self, labels: Tensor) -> Tensor:
        return self.generator(torch.randn(len(labels), self.code_size, device=labels.device), labels)

    def decode(self, z: Tensor, labels: Tensor | None = None) -> Tensor:
        return self.standardise.restore(self.generator(z, required(labels)))


def _squared_errors(guess: Tensor, x: Tensor) -> Tensor:
    return mse_loss(guess.float(), x, reduction="none").flatten(1).mean(1)
