"""The networks in whose features samples are compared with real items."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import interpolate

from genexp.data.batches import to_bytes
from genexp.data.cache import cached, key_of
from genexp.errors import UserError
from genexp.evaluation.accumulator import Accumulator
from genexp.evaluation.classifier import classifier_for
from genexp.evaluation.context import EvalContext
from genexp.evaluation.settings import Features
from genexp.networks.frozen import FrozenNetwork

DINOV2 = "vit_small_patch14_dinov2.lvd142m"
DINOV2_SIDE, QUICK_SIDE = 224, 112
BATCH_SIZE = 64


@dataclass(frozen=True)
class Extractor:
    name: str
    network: Callable[[Tensor], Tensor]
    version: str  # changes whenever the features would
    device: torch.device

    def __call__(self, batches: Iterable[Tensor]) -> Tensor:
        """(N, F) features, on the CPU."""
        found = Accumulator()
        for part in (part for batch in batches for part in batch.split(BATCH_SIZE)):
            found.add(features=self.network(part.to(self.device)).cpu())
        return found["features"]

    def load(self) -> None:
        self([torch.zeros(1, 3, 8, 8)])

    def of_real(self, context: EvalContext, rows: np.ndarray, field: str = "x") -> Tensor:
        """The features of these rows of the data, which are kept on disk: a sweep pays for them once."""
        arrays = cached(
            f"features-{self.name}",
            (context.data.fingerprint, field, key_of(rows)),
            lambda: {"features": self(batch[field] for batch in context.read(rows, field)).numpy()},
            self.version,
        )
        return torch.tensor(arrays["features"])


def as_rgb(pictures: Tensor) -> Tensor:
    """Grey pictures in three channels, and transparent ones on white."""
    if pictures.shape[1] in (2, 4):
        pictures = torch.ones_like(pictures[:, :-1]).lerp(pictures[:, :-1], (pictures[:, -1:] + 1) / 2)
    return pictures.expand(-1, 3, -1, -1)


def extractor_for(name: Features, context: EvalContext) -> Extractor:
    device = context.model.device
    if name == "classifier":
        classifier = classifier_for(context.data, device=device)
        return Extractor(name, classifier.features, key_of(classifier.head.weight.cpu().numpy()), device)
    if name == "dinov2":
        return Extractor(name, _dinov2(DINOV2_SIDE), f"{DINOV2} at {DINOV2_SIDE}", device)
    return Extractor(name, _inception(device), "2015-12-05", device)


def quick_dinov2(device: torch.device) -> Extractor:
    """At a quarter of the pixels, and in bf16 on a CPU that has it."""
    bf16 = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return Extractor("quick-dinov2", _dinov2(QUICK_SIDE, bf16), f"{DINOV2} at {QUICK_SIDE}, {bf16=}", device)


@cache
def _dinov2(side: int, bf16: bool = False) -> Callable[[Tensor], Tensor]:
    network = FrozenNetwork(DINOV2, img_size=side)

    def features(x: Tensor) -> Tensor:
        saved = (to_bytes(as_rgb(x)) / 127.5 - 1).masked_fill_(as_rgb(x).isnan(), torch.nan)  # as in a file
        resized = interpolate(saved, (side, side), mode="bicubic", antialias=True)
        with torch.autocast("cpu", torch.bfloat16, enabled=bf16):
            return network(resized.clamp(-1, 1)).float()

    return features


def _inception(device: torch.device) -> Callable[[Tensor], Tensor]:
    """The weights and the resizing of the original TensorFlow code, by way of torch-fidelity."""
    try:
        from torch_fidelity.feature_extractor_inceptionv3 import URL_INCEPTION_V3, FeatureExtractorInceptionV3
    except ImportError:
        raise UserError("FID needs torch-fidelity: pip install torch-fidelity.") from None
    try:
        network = FeatureExtractorInceptionV3("inception-v3-compat", ["2048"]).eval().to(device)
    except OSError as error:
        raise UserError(
            f"Could not download the Inception weights: {error}\n"
            f"Fetch {URL_INCEPTION_V3} yourself, and put it in {torch.hub.get_dir()}/checkpoints."
        ) from error
    return lambda x: network(to_bytes(as_rgb(x)).contiguous())[0]
