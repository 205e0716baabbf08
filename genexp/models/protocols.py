"""What a model can do. Commands, scores and figures ask for an ability, never for a model by name.

A model inherits `Samples` or `Decodes`. It has any other ability just by defining the method.
Tensors are batched, on the model's device, in the shapes and ranges of `genexp.data.Field`.
"""

import math
from collections.abc import Callable, Iterator
from typing import Any, Literal, Protocol, runtime_checkable

import torch
from torch import Tensor

from genexp.data.batches import Batch
from genexp.data.spec import Field
from genexp.errors import UserError
from genexp.models.base import Model
from genexp.models.conditions import Condition, labels_for
from genexp.seeding import seeded

Domain = Literal["a", "b"]
DOMAINS: tuple[Domain, ...] = ("a", "b")
OTHER: dict[Domain, Domain] = {"a": "b", "b": "a"}
IMPORTANCE_SAMPLES = 128  # codes per item, where a likelihood is estimated


class Samples(Model):
    """Draws new items. A subclass writes `generate`; users call `sample`."""

    condition_field: Field | None = None  # a conditional model sets this to `spec["label"]`

    def generate(self, n: int, labels: Tensor | None) -> Tensor:
        """Draw `n` items, using torch's default generators. May take keyword options, as `temperature`."""
        raise NotImplementedError

    @property
    def block_size(self) -> int:
        """How many items are drawn at once."""
        return max(1, min(256, 2**19 // math.prod(self.spec["x"].shape[1:])))

    def sample(
        self, n: int, *, seed: int | None = None, condition: Condition = None, **options: Any
    ) -> Tensor:
        """Draw `n` items. With a `seed`, the first items are the same for every `n`."""
        return torch.cat([x for x, _ in self.sample_blocks(n, seed=seed, condition=condition, **options)])

    def labels_for(self, condition: Condition, n: int, seed: int = 0) -> Tensor | None:
        """The labels of `n` items, for the methods that take them. What is not named is drawn."""
        labels = labels_for(self.condition_field, condition, seed)(range(n))
        return None if labels is None else labels.to(self.device)

    def sample_blocks(
        self, n: int, *, seed: int | None = None, condition: Condition = None, **options: Any
    ) -> Iterator[tuple[Tensor, Tensor | None]]:
        """`sample` in bounded memory: yields a block of items and their labels at a time."""
        if n < 1:
            raise UserError(f"Cannot draw {n} samples: ask for at least 1.")
        if seed is None:
            seed = int(torch.randint(2**31, ()))
        labels_at: Callable[[range], Tensor | None] = labels_for(self.condition_field, condition, seed)
        for start in range(0, n, self.block_size):
            # Always a whole block, so that an item never depends on how many were asked for.
            labels = labels_at(range(start, start + self.block_size))
            labels = None if labels is None else labels.to(self.device)
            with seeded(self.device, seed, "sample", start), torch.no_grad():
                items = self.generate(self.block_size, labels, **options)
            yield items[: n - start], None if labels is None else labels[: n - start]


class Decodes(Samples):
    """Turns a code of `code_size` numbers into an item, and samples by decoding z ~ N(0, I)."""

    code_size: int

    def decode(self, z: Tensor, labels: Tensor | None = None) -> Tensor:
        raise NotImplementedError

    def generate(self, n: int, labels: Tensor | None) -> Tensor:
        # Drawn on the CPU, so that a seed gives the same codes on every device.
        return self.decode(torch.randn(n, self.code_size).to(self.device), labels)


@runtime_checkable
class Encodes(Protocol):
    def encode(self, x: Tensor) -> Tensor:
        """Each item's code, (N, code_size): the mean, where the encoder gives a distribution."""


@runtime_checkable
class Discriminates(Protocol):
    def discriminate(self, x: Tensor, labels: Tensor | None = None) -> Tensor:
        """D(x), (N,), before any sigmoid: higher means more like the data."""


@runtime_checkable
class HasLikelihood(Protocol):
    def log_likelihood(self, x: Tensor, labels: Tensor | None = None) -> Tensor:
        """log P(x) in nats, (N,), or an estimate of it from below."""


@runtime_checkable
class Bounds(Protocol):
    def bounds(self, x: Tensor, samples: int) -> tuple[Tensor, Tensor]:
        """The lower bound L_b and log P(x), (N,) each, estimated from the same `samples` codes per item."""


@runtime_checkable
class PredictsSymbols(Protocol):
    classes: int

    def observe(self, batch: Batch) -> Tensor:
        """The batch as int64 (N, T, symbols at a position), each below `classes`."""

    def nll(self, symbols: Tensor, labels: Tensor | None = None) -> Tensor:
        """-log P(x_t | all before it), (N, T)."""


def real_positions(batch: Batch) -> Tensor:
    """(N, T): false where a window runs past the end of its recording."""
    return torch.arange(batch["x"].shape[-1], device=batch["x"].device) < batch["length"][:, None]


@runtime_checkable
class Completes(Protocol):
    def complete(self, x: Tensor, keep: float, labels: Tensor | None = None) -> Tensor:
        """`x` with its first `keep` share untouched and the rest drawn anew."""


def kept_count(keep: float, total: int) -> int:
    """How many of `total` rows or samples cover the share `keep`."""
    if not 0 <= keep <= 1:
        raise UserError(f"Cannot keep a share of {keep}: give a number from 0 to 1, such as 0.5.")
    return math.ceil(round(keep * total, 6))


@runtime_checkable
class Translates(Protocol):
    targets: tuple[Domain, ...]  # the domains that it can translate into

    def translate(self, x: Tensor, to: Domain = "b") -> Tensor:
        """Pictures of the other domain, as they would be in domain `to`."""


@runtime_checkable
class HasCommonSpace(Protocol):
    def common_code(self, x: Tensor, domain: Domain) -> Tensor:
        """Where pictures of `domain` lie in the space that both domains share, (N, numbers)."""


@runtime_checkable
class Measures(Protocol):
    def measure(self, batch: Batch) -> dict[str, Tensor]:
        """Named scores for each item, (N,). Evaluation reports their means over a held-out split."""
