"""Which rows a rank trains on at each step."""

from functools import lru_cache

import numpy as np

from genexp.seeding import derive_seed


class InfiniteSampler:
    """One endless stream of shuffled epochs, from which ranks read disjoint blocks.

    A function of (seed, step, rank) with no state, so a resumed run reads on where it stopped.
    """

    def __init__(self, count: int, per_step: int, rank: int, world_size: int, *keys: int | str) -> None:
        self.count, self.per_step, self.rank, self.world_size = count, per_step, rank, world_size
        self.keys = keys
        self._epoch = lru_cache(maxsize=2)(
            lambda epoch: np.random.default_rng(derive_seed(*keys, epoch)).permutation(count)
        )

    def at(self, steps: range) -> np.ndarray:
        """Positions in the training split, (len(steps), per_step)."""
        blocks = np.arange(steps.start, steps.stop) * self.world_size + self.rank
        epochs, places = np.divmod(blocks[:, None] * self.per_step + np.arange(self.per_step), self.count)
        epochs, places = epochs.ravel(), places.ravel()
        present, starts = np.unique(epochs, return_index=True)
        parts = zip(present.tolist(), np.split(places, starts[1:]), strict=True)
        return np.concatenate([self._epoch(epoch)[part] for epoch, part in parts]).reshape(len(steps), -1)
