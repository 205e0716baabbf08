"""How different two pictures look, by the features of a frozen, pretrained network."""

import torch
from torch import Tensor, nn

from genexp.data.spec import Field
from genexp.networks.frozen import FrozenNetwork
from genexp.unused import no_effect

NETWORK = "resnet18.a1_in1k"
STAGES = (1, 2)  # a third drew checkerboards
TEXTURE_WEIGHT = 2.0
SHIFTS = 4  # the stride of the first stage


class PerceptualLoss(nn.Module):
    """The mean over stages of (mean |f - g| + 2 mean |average f - average g|) / mean |g|.

    f and g are the maps of a reconstruction and of its original, and an average is over places. Where the
    place of an edge is in doubt, the first term alone prefers no edge. The second asks for as many.
    """

    def __init__(self, network: str) -> None:
        super().__init__()
        self.network = FrozenNetwork(network)

    def forward(self, reconstruction: Tensor, x: Tensor) -> Tensor:
        """(N,)."""
        with torch.no_grad():
            targets = self.network.stage_maps(x, STAGES)
        distances = []
        for maps, target in zip(self.network.stage_maps(reconstruction, STAGES), targets, strict=True):
            difference = maps - target
            structure = difference.abs().mean((1, 2, 3), dtype=torch.float32)
            texture = difference.mean((2, 3), dtype=torch.float32).abs().mean(1)
            size = target.abs().mean((1, 2, 3), dtype=torch.float32)
            distances.append((structure + TEXTURE_WEIGHT * texture) / size)
        return torch.stack(distances).mean(0)

    def shifted(self, reconstruction: Tensor, x: Tensor) -> Tensor:
        """For training: both moved alike at random, or the decoder would learn the network's strides."""
        # Rolled round: beside a grey fill, the decoder learned to draw a frame.
        for dim in (2, 3):
            places = torch.arange(x.shape[dim], device=x.device) + torch.randint(SHIFTS, (), device=x.device)
            reconstruction, x = (each.index_select(dim, places % len(places)) for each in (reconstruction, x))
        return self(reconstruction, x)


def perceptual_loss_for(field: Field, weight: float, network: str | None) -> PerceptualLoss | None:
    """With a `network` and no `weight` it only scores, so that a sweep over the weight can be ranked."""
    if field.kind == "picture":
        return PerceptualLoss(network or NETWORK) if weight or network else None
    for key, value in {"model.perceptual": weight, "model.perceptual_network": network}.items():
        if value:
            no_effect(key, "it compares pictures, and this data is points")
    return None
