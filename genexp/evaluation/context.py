"""A model beside held-out data: all that a score or a figure is given."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from genexp.data.batches import Batch, to_batch
from genexp.data.dataset import Dataset, Split
from genexp.evaluation.accumulator import Accumulator
from genexp.evaluation.settings import EvaluationSettings
from genexp.models.base import Model
from genexp.models.protocols import Encodes
from genexp.seeding import seeded

NUMBERS_PER_BATCH = 2**18


@contextmanager
def exact(device: torch.device, *keys: int | str) -> Iterator[None]:
    """How scores and figures run: in fp32, without gradients, on a random stream of their own."""
    with seeded(device, *keys), torch.no_grad(), torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
        yield


@dataclass
class EvalContext:
    model: Model  # in eval mode
    data: Dataset
    split: Split
    settings: EvaluationSettings
    thorough: bool = False  # true for `genexp evaluate`, which can afford the slow scores
    seed: int = 0
    counts: dict[str, int] = field(default_factory=dict)  # how many items scores used; stored with them

    @property
    def limit(self) -> int | None:
        """How many held-out items a mean over items takes: all of them, if that can be afforded."""
        return None if self.thorough else self.settings.samples

    def rows(self, limit: int | None = None, field: str = "x", split: Split | None = None) -> np.ndarray:
        """Row numbers of `field`'s table, in a fixed random order, since files often come sorted."""
        rows = self.data.table_of(field).splits[split or self.split]
        return np.random.default_rng(0).permutation(rows)[:limit]

    def labels(self, limit: int, split: Split | None = None) -> Tensor:
        """The labels of `take`'s items, on the CPU."""
        return torch.tensor(self.data.table_of("x").arrays["label"][self.rows(limit, split=split)])

    def take(self, limit: int, field: str = "x", split: Split | None = None) -> Batch:
        """The same held-out items each time: `field` and the fields that belong with it."""
        return to_batch(self.data.table_of(field).read(self.rows(limit, field, split)), self.model.device)

    def batches(
        self, limit: int | None = None, field: str = "x", split: Split | None = None, size: int | None = None
    ) -> Iterator[Batch]:
        """`take` in bounded memory, or `size` items at a time."""
        return self.read(self.rows(limit, field, split), field, size)

    def read(self, rows: np.ndarray, field: str = "x", size: int | None = None) -> Iterator[Batch]:
        table = self.data.table_of(field)
        size = size or int(np.clip(NUMBERS_PER_BATCH // np.prod(self.data.spec[field].shape), 1, 1024))
        for start in range(0, len(rows), size):
            yield to_batch(table.read(rows[start : start + size]), self.model.device)

    def codes(self, limit: int) -> Tensor:
        """The codes of `take`'s items."""
        assert isinstance(self.model, Encodes)
        kept = Accumulator()
        for batch in self.batches(limit):
            kept.add(codes=self.model.encode(batch["x"]))
        return kept["codes"]
