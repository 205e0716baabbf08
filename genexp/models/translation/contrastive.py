"""CUT's patch-contrastive loss (Park et al., 2020)."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from genexp.errors import UserError
from genexp.networks.picture_layers import with_channels
from genexp.networks.translation.fully_convolutional import FullyConvolutional

PATCHES, WIDTH, TEMPERATURE = 128, 64, 0.07
SMALLEST_MAP = 16  # places; fewer are too easy to tell apart


class PatchContrast(nn.Module):
    """Each patch of a translation must be more like the input's patch at its place than like the input's
    other patches. Likeness is learned, by a small head on each of the generator's own encoder maps, so it
    can ignore colour and texture."""

    def __init__(self, generator: FullyConvolutional, size: tuple[int, ...]) -> None:
        super().__init__()
        places = size[0] * size[1]
        self.heads = nn.ModuleList(
            nn.Sequential(nn.Linear(width, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH))
            for level, width in enumerate(generator.halving_widths, 1)
            if level == 1 or places // 4**level >= SMALLEST_MAP
        )
        if not self.heads:
            raise UserError(
                "model.contrastive needs a generator that halves. Raise model.generator.halvings."
            )

    def forward(self, generator: FullyConvolutional, x: Tensor, translated: Tensor) -> Tensor:
        with torch.no_grad():
            inputs = generator.encoder_maps(x)
        outputs = generator.encoder_maps(with_channels(translated, x.shape[1]))
        losses = []
        for head, key_map, query_map in zip(self.heads, inputs, outputs, strict=False):
            places = torch.rand(key_map[0, 0].numel(), device=x.device).argsort()[:PATCHES]
            keys, queries = (
                head(each.flatten(2).mT.index_select(1, places)) for each in (key_map, query_map)
            )
            losses.append(patch_nce(queries, keys.detach()))
        return torch.stack(losses).mean()


def patch_nce(queries: Tensor, keys: Tensor) -> Tensor:
    """(N, patches, F) each: the cross-entropy of finding each query's own key among its picture's keys."""
    similarities = F.normalize(queries, dim=2) @ F.normalize(keys, dim=2).mT
    return -(similarities.float() / TEMPERATURE).log_softmax(2).diagonal(dim1=1, dim2=2).mean()
