"""A small classifier, trained once per labelled data set, that judges samples and lends its features."""

import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from genexp.console import log
from genexp.data.augmentation import random_shift
from genexp.data.batches import to_batch
from genexp.data.cache import cached
from genexp.data.dataset import Dataset
from genexp.data.spec import Field
from genexp.errors import UserError
from genexp.networks.layers import FromMaps, halvings, nonlinearity
from genexp.seeding import seeded

RECIPE = 1  # raise it when the network or its training changes, so that cached ones are replaced
FEATURES = 128
LARGEST_SIDE = 32
BATCH_SIZE = 64
EPOCHS = 10
FEWEST_STEPS, MOST_STEPS = 100, 3000
SHIFT = 2  # pixels
CPU = torch.device("cpu")


class Classifier(nn.Module):
    def __init__(self, field: Field, labels: Field) -> None:
        super().__init__()
        self.class_counts = list(labels.class_counts)
        self.size = _working_size(field) if field.kind == "picture" else None
        layers, width = _convolutions(field.shape[0], self.size) if self.size else _dense(field.shape[0])
        self.body = nn.Sequential(*layers, *_dense(width)[0])
        self.head = nn.Linear(FEATURES, sum(self.class_counts))

    def features(self, x: Tensor) -> Tensor:
        """(N, 128)."""
        if self.size and x.shape[2:] != self.size:
            x = F.interpolate(x, self.size, mode="area")
        return self.body(x)

    def logits(self, features: Tensor) -> tuple[Tensor, ...]:
        return self.head(features).split(self.class_counts, 1)

    def verdict(self, features: Tensor) -> Tensor:
        """(N, attributes) labels."""
        return torch.stack([logits.argmax(1) for logits in self.logits(features)], 1)

    def predict(self, x: Tensor) -> Tensor:
        return self.verdict(self.features(x))


def classifier_for(data: Dataset, field: str = "x", device: torch.device | str = CPU) -> Classifier:
    """`trained_classifier`, kept on disk, so that every run on this data is judged by the same one."""
    with seeded(CPU, "classifier"):
        classifier = Classifier(data.spec[field], data.spec[_label_of(data, field)])

    def train() -> dict[str, np.ndarray]:
        log.info("Training a classifier to judge samples, once for this data.")
        return {name: tensor.numpy() for name, tensor in trained_classifier(data, field).state_dict().items()}

    weights = cached("classifier", (data.fingerprint, field), train, RECIPE)
    classifier.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    return classifier.eval().requires_grad_(False).to(device)


def trained_classifier(
    data: Dataset, field: str = "x", vary: Callable[[Tensor], Tensor] | None = None
) -> Classifier:
    """A frozen classifier of `field`, on the CPU. It sees the training split only, and has its own seed.

    `vary` changes each batch of training pictures; by default they are shifted.
    """
    label, table = _label_of(data, field), data.table_of(field)
    rows = np.random.default_rng(0).permutation(table.splits["train"])
    steps = int(np.clip(EPOCHS * len(rows) // BATCH_SIZE, FEWEST_STEPS, MOST_STEPS))
    with seeded(CPU, "classifier"), torch.inference_mode(False), torch.enable_grad():
        classifier = Classifier(data.spec[field], data.spec[label])
        optimiser = torch.optim.AdamW(classifier.parameters(), weight_decay=0.05, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=steps, pct_start=0.1)
        for chosen in np.resize(rows, (steps, BATCH_SIZE)):
            batch = to_batch(table.read(chosen), CPU)
            x = (vary or _shifted)(batch[field]) if classifier.size else batch[field]
            pairs = zip(classifier.logits(classifier.features(x)), batch[label].T, strict=True)
            optimiser.zero_grad()
            torch.stack([F.cross_entropy(logits, answer) for logits, answer in pairs]).sum().backward()
            optimiser.step()
            schedule.step()
    return classifier.eval().requires_grad_(False)


def _label_of(data: Dataset, field: str) -> str:
    label = "label" if field == "x" else f"label_{field}"
    if label not in data.spec or data.spec[field].kind == "sound":
        raise UserError(
            "Scores by a classifier need labelled pictures or points, and this data has none. "
            "Use 'evaluation.features=[dinov2]' or evaluation.score=swd, or give data.labels."
        )
    return label


def _shifted(x: Tensor) -> Tensor:
    return random_shift(x, SHIFT).clone(memory_format=torch.channels_last)


def _working_size(field: Field) -> tuple[int, int]:
    scale = min(1, LARGEST_SIDE / max(field.shape[1:]))
    return math.ceil(field.shape[1] * scale), math.ceil(field.shape[2] * scale)


def _convolutions(channels: int, size: tuple[int, int]) -> tuple[list[nn.Module], int]:
    sizes = halvings((channels, *size), "dcgan")
    layers: list[nn.Module] = []
    # (width, kernel, stride): one layer per halving, and one more on the smallest maps.
    for width, kernel, stride in [(32, 5, 2), *[(64, 3, 2)] * (len(sizes) - 2), (64, 3, 1)]:
        layers.append(nn.Conv2d(channels, width, kernel, stride, kernel // 2, bias=False))
        layers += nonlinearity("relu", "batch", width, maps=True)
        channels = width
    return [*layers, FromMaps()], channels * math.prod(sizes[-1])


def _dense(inputs: int) -> tuple[list[nn.Module], int]:
    return [nn.Linear(inputs, FEATURES), *nonlinearity("relu", "batch", FEATURES, maps=False)], FEATURES
