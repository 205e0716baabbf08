"""Domain adaptation: one domain's labels, carried over by translation, teach a classifier of the other."""

import numpy as np
import torch
from torch import Tensor

from genexp.data.augmentation import warp
from genexp.data.batches import to_bytes
from genexp.data.dataset import Dataset, Table
from genexp.evaluation.accumulator import Accumulator
from genexp.evaluation.classifier import trained_classifier
from genexp.evaluation.context import EvalContext
from genexp.models.protocols import OTHER, Domain, Translates

WARP = 0.25  # the largest change to an entry of the affine map


def adapted_accuracy(context: EvalContext, model: Translates, to: Domain) -> float:
    """The accuracy on real pictures of `to`, of a classifier that has seen only translations.

    It learns from the other domain's training split, translated, with that domain's labels.
    """
    source, label = OTHER[to], f"label_{to}"
    made = Accumulator()
    for batch in context.batches(None, source, "train"):
        pictures = to_bytes(model.translate(batch[source], to))
        made.add(**{to: pictures.cpu(), label: batch[f"label_{source}"].cpu()})
    table = Table({name: rows.numpy() for name, rows in made.items()}, {"train": np.arange(len(made[to]))})
    classifier = trained_classifier(Dataset(context.data.spec, [table], ""), to, _warped)
    classifier.to(context.model.device)
    right = [classifier.predict(batch[to]) == batch[label] for batch in context.batches(None, to)]
    return torch.cat(right).float().mean().item()


def _warped(x: Tensor) -> Tensor:
    """Each picture stretched, slanted and moved at random: translations keep the source's narrower range."""
    maps = torch.eye(2, 3) + torch.empty(len(x), 2, 3).uniform_(-WARP, WARP) * torch.tensor([1, 1, 0.5])
    return warp(x, maps).clone(memory_format=torch.channels_last)
