"""The training pictures nearest to a sample, which show whether a model copies."""

import numpy as np
import torch
from torch import Tensor

from genexp.data.batches import to_batch
from genexp.evaluation.context import EvalContext

MOST_QUERIES, MOST_NUMBERS = 256, 2**24  # of samples, and of held-out items
NEIGHBOURS_SHOWN = 5
AT_ONCE = 64


def query_count(context: EvalContext) -> int:
    return int(np.clip(MOST_NUMBERS // np.prod(context.data.spec["x"].shape), 16, MOST_QUERIES))


def nearest_training(context: EvalContext, queries: Tensor, k: int = 1) -> tuple[Tensor, Tensor]:
    """The distances in pixel space to each query's `k` nearest training items, and their row numbers."""
    queries = queries.to(context.model.device).flatten(1)
    rows = torch.tensor(context.rows(split="train"), device=queries.device).split(AT_ONCE)
    distances, nearest = queries.new_empty(len(queries), 0), rows[0].new_empty(len(queries), 0)
    lengths = queries.norm(dim=1, keepdim=True).square()
    for numbers, batch in zip(rows, context.batches(split="train", size=AT_ONCE), strict=True):
        x = batch["x"].flatten(1)
        # Not cdist, which would copy the queries for each batch.
        squares = lengths + x.norm(dim=1).square() - 2 * (queries @ x.T)
        so_far = torch.cat([distances, squares.clamp(min=0).sqrt()], 1)
        distances, kept = so_far.topk(min(k, so_far.shape[1]), largest=False)
        nearest = torch.cat([nearest, numbers.expand(len(queries), -1)], 1).gather(1, kept)
    return distances.cpu(), nearest.cpu()


def neighbour_ratio(context: EvalContext, samples: Tensor) -> float:
    """The median distance to the training set of samples, over that of held-out items. Copies give 0."""
    both = (samples, context.take(query_count(context))["x"])
    of_samples, of_held_out = (nearest_training(context, queries)[0].median() for queries in both)
    # Where held-out items are copies themselves, all that is left of their distance is rounding.
    is_defined = of_held_out > 1e-3 * both[1].flatten(1).norm(dim=1).median()
    return (of_samples / of_held_out).item() if is_defined else torch.nan


def beside_neighbours(context: EvalContext, samples: Tensor) -> Tensor:
    """(samples, 1 + neighbours, C, H, W): each sample, then its nearest training pictures."""
    _, rows = nearest_training(context, samples, NEIGHBOURS_SHOWN)
    found = to_batch(context.data.table_of("x").read(rows.flatten().numpy()), samples.device)["x"]
    return torch.cat([samples[:, None], found.unflatten(0, rows.shape)], 1)
