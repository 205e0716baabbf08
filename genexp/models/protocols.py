"""What a model can do. Commands, scores and figures ask for an ability, never for a model by name.

A model inherits `Samples` or `Decodes`. It has any other ability just by defining the method.
Tensors are batched, on the model's device, in the shapes and ranges of `genexp.data.Field`.
"""

import inspect
import math
from collections.abc import Callable, Iterator
from itertools import chain, count, pairwise, takewhile
from typing import Any, Literal, Protocol, runtime_checkable

import torch
from torch import Tensor

from genexp.data.batches import Batch
from genexp.data.spec import Field
from genexp.errors import UserError
from genexp.limits import require_memory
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
    sampler: dict[str, Any] = {}  # noqa: RUF012 - the config's keywords for `generate`; replaced, never changed
    whole_blocks = False  # true draws a full block even for one item

    def generate(self, n: int, labels: Tensor | None) -> Tensor:
        """Draw `n` items, using torch's default generators. Further keywords are its `sampler` keys."""
        raise NotImplementedError

    def check_sampler(self) -> None:
        """Once `sampler` is set: refuse, or drop, keys that this model's other settings leave idle."""

    @property
    def block_size(self) -> int:
        """How many items are drawn at once."""
        return max(1, min(256, 2**19 // math.prod(self.spec["x"].shape[1:])))

    @property
    def first_blocks(self) -> tuple[int, ...]:
        """Where the smaller blocks at the start end, so that a few items cost little."""
        return 4, 64

    def sample(
        self, n: int, *, seed: int | None = None, condition: Condition = None, **options: Any
    ) -> Tensor:
        """Draw `n` items. With a `seed`, the first items are the same for every `n`."""
        require_memory(4 * n * math.prod(self.spec["x"].shape), f"{n:,} samples", "Use sample_blocks.")
        return torch.cat([x for x, _ in self.sample_blocks(n, seed=seed, condition=condition, **options)])

    def labels_for(self, condition: Condition, n: int, seed: int = 0) -> Tensor | None:
        """The labels of `n` items, for the methods that take them. What is not named is drawn."""
        labels = labels_for(self.condition_field, condition, seed)(range(n))
        return None if labels is None else labels.to(self.device)

    def sample_blocks(
        self, n: int, *, seed: int | None = None, condition: Condition = None, first: int = 0, **options: Any
    ) -> Iterator[tuple[Tensor, Tensor | None]]:
        """`sample` in bounded memory: a block of items and their labels at a time, from item `first` on."""
        if n < 1:
            raise UserError(f"Cannot draw {n} samples: ask for at least 1.")
        for name in options:
            if not accepts(self.generate, name):
                raise UserError(f"The keyword '{name}' means nothing to {type(self).__name__}. Leave it out.")
        options = self.sampler | options
        if seconds := options.get("seconds"):
            size = 16 * self.block_size * seconds * self.spec["x"].sample_rate
            require_memory(size, f"Clips of {seconds:g} seconds", "Ask for shorter ones.")
        if seed is None:
            seed = int(torch.randint(2**31, ()))
        # Always a whole block, so that an item never depends on how many were asked for.
        return self._blocks(
            n, seed, condition, first, lambda rows, labels: self.generate(len(rows), labels, **options)
        )

    def _blocks(
        self,
        n: int,
        seed: int,
        condition: Condition,
        first: int,
        make: Callable[[range, Tensor | None], Tensor],
    ) -> Iterator[tuple[Tensor, Tensor | None]]:
        labels_at, size = labels_for(self.condition_field, condition, seed), self.block_size
        early = [edge for edge in self.first_blocks if edge < size and not self.whole_blocks]
        edges = chain([0], early, count(size, size))
        for start, stop in takewhile(lambda block: block[0] < n, pairwise(edges)):
            if stop > first:
                labels = labels_at(range(start, stop))
                labels = None if labels is None else labels.to(self.device)
                with seeded(self.device, seed, "sample", start), torch.no_grad():
                    items = make(range(start, stop), labels)
                wanted = slice(max(0, first - start), n - start)
                yield items[wanted], None if labels is None else labels[wanted]


def accepts(method: Callable[..., Any], keyword: str) -> bool:
    """Whether `keyword` can follow the items, or their number, and the labels."""
    try:
        inspect.signature(method).bind_partial(None, None, **{keyword: None})
    except TypeError:
        return False
    return keyword != "labels"


class Decodes(Samples):
    """Turns a code of `code_size` numbers into an item, and samples by decoding z ~ N(0, I)."""

    code_size: int
    whole_blocks = True  # one pass is quick

    @property
    def leading_dims(self) -> int:
        """Among how many of the code's first dimensions to look for those that matter most."""
        return self.code_size

    def decode(self, z: Tensor, labels: Tensor | None = None) -> Tensor:
        raise NotImplementedError

    def decode_blocks(
        self, codes: Tensor, *, seed: int = 0, condition: Condition = None, first: int = 0
    ) -> Iterator[tuple[Tensor, Tensor | None]]:
        """`sample_blocks`, from given codes."""

        def decoded(rows: range, labels: Tensor | None) -> Tensor:
            z = codes[rows.start : rows.stop].to(self.device)
            return self.decode(z, None if labels is None else labels[: len(z)])

        return self._blocks(len(codes), seed, condition, first, decoded)

    def generate(self, n: int, labels: Tensor | None) -> Tensor:
        # Drawn on the CPU, so that a seed gives the same codes on every device.
        return self.decode(torch.randn(n, self.code_size).to(self.device), labels)


@runtime_checkable
class Encodes(Protocol):
    def encode(self, x: Tensor) -> Tensor:
        """Each item's code, (N, code_size): the mean, where the encoder gives a distribution."""


@runtime_checkable
class Flows(Protocol):
    """Decodes in many steps, which `sampler` keys steer, and which can be run backwards."""

    def trajectory(self, z: Tensor, labels: Tensor | None = None) -> Tensor:
        """`decode`, with every state on the way: (steps + 1, N, *item)."""

    def invert(self, x: Tensor, labels: Tensor | None = None) -> Tensor:
        """The codes that `decode` takes to `x`, (N, code_size)."""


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


def completion_options(model: Any) -> dict[str, Any]:
    """The sampler keys that `complete` shares with `generate`. A clip's length is not an ending's."""
    sampler = getattr(model, "sampler", {})
    return {
        name: value for name, value in sampler.items() if name != "seconds" and accepts(model.complete, name)
    }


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
