"""What the translation models share: sizes, adversaries, and translating a picture of any size."""

from collections.abc import Callable, Sequence
from typing import cast

import torch
from torch import Tensor, nn

from genexp.data.batches import Batch
from genexp.data.dataset import Dataset
from genexp.data.spec import DataSpec
from genexp.errors import UserError
from genexp.models.adversary import Adversary
from genexp.models.base import Model, Step, Terms, Update
from genexp.models.protocols import DOMAINS, OTHER, Domain
from genexp.models.translation.alignment import Framing
from genexp.networks.picture_layers import resized, with_channels
from genexp.networks.projected import ProjectedDiscriminator
from genexp.networks.translation.fully_convolutional import FullyConvolutional
from genexp.networks.translation.patch import PatchDiscriminator
from genexp.networks.translation.tiling import TILE_PIXELS, tiled
from genexp.unused import no_effect_if_chosen


class Adversaries(nn.ModuleDict):
    """Several adversaries that one update moves."""

    def __getitem__(self, name: str) -> Adversary:
        return cast(Adversary, super().__getitem__(name))

    def trained_by(self, loss: Callable[[Step], Terms]) -> Update:
        return Update("discriminator", [self], loss, averaged=False, after=self.constrain)

    def constrain(self) -> None:
        for name in self:
            self[name].constrain()


class TwoDomains(Model):
    """Where the domains differ in size, the networks see both at the larger one, `size`.

    With `reframe`, they also see a's pictures zoomed to b's framing.
    """

    targets: tuple[Domain, ...] = DOMAINS

    def __init__(self, spec: DataSpec, reframe: bool = False) -> None:
        super().__init__(spec)
        self.channels = {domain: spec[domain].shape[0] for domain in DOMAINS}
        self.size = tuple(map(max, spec["a"].shape[1:], spec["b"].shape[1:]))
        self.framing = Framing(self.channels["a"]) if reframe else None

    def init_from_data(self, data: Dataset) -> None:
        if self.framing:
            self.framing.measure(data)

    def critic(
        self,
        plain: PatchDiscriminator,
        projected: ProjectedDiscriminator | None,
        domain: Domain,
        condition_channels: int = 0,
    ) -> nn.Module:
        """The network that scores pictures of `domain`."""
        if projected is None:
            return plain.discriminator(self.channels[domain] + condition_channels, self.size)
        self.prefers_bf16 = True
        for key in vars(plain):
            no_effect_if_chosen(f"model.discriminator.{key}", "a projected D's keys are in model.projected")
        return projected.discriminator((self.channels[domain], *self.size), condition_channels)

    def network_into(self, domain: Domain) -> nn.Module:
        """What turns a picture of the other domain into one of `domain`."""
        raise NotImplementedError

    def pictures(self, batch: Batch) -> dict[Domain, Tensor]:
        return {domain: self.framed(resized(batch[domain], self.size), domain) for domain in DOMAINS}

    def framed(self, x: Tensor, domain: Domain) -> Tensor:
        return self.framing(x) if self.framing and domain == "a" else x

    @torch.no_grad()
    def translate(self, x: Tensor, to: Domain = "b") -> Tensor:
        """(N, C, H, W) pictures in [-1, 1], of any size, as they would be in domain `to`.

        The result has the size of `x`, times the ratio of the domains' sizes if they differ. A network that
        is not convolutional sees `x` at the size of its training pictures, and answers at that size.
        """
        self.check_target(to)
        if x.ndim != 4 or x.shape[1] not in (1, 3, 4) or not x.is_floating_point():
            raise UserError(
                f"Cannot translate a {x.dtype} tensor of shape {tuple(x.shape)}: "
                "give floats in [-1, 1], of shape (pictures, 1, 3 or 4 channels, height, width)."
            )
        network, source_size = self.network_into(to), self.spec[OTHER[to]].shape[1:]
        size = x.shape[2:] if isinstance(network, FullyConvolutional) else source_size
        x = with_channels(x.to(self.device, torch.float32), self.channels[OTHER[to]])
        x = self.framed(resized(x, _scaled(size, self.size, source_size)), OTHER[to])
        # An exported graph has a free batch size, so it cannot be split.
        x = network(x) if torch.compiler.is_exporting() else _in_bounded_memory(network, x)
        if self.framing and to == "a":
            x = self.framing.undo(x)
        return resized(x, _scaled(size, self.spec[to].shape[1:], source_size))

    def check_target(self, to: str) -> None:
        if to not in self.targets:
            raise UserError(f"This model cannot translate to '{to}'. Choose from: {', '.join(self.targets)}.")


def _in_bounded_memory(network: nn.Module, x: Tensor) -> Tensor:
    x, pixels = x.contiguous(memory_format=torch.channels_last), x.shape[2] * x.shape[3]
    if isinstance(network, FullyConvolutional) and pixels > 8 * TILE_PIXELS:
        return torch.cat([tiled(network, picture) for picture in x.split(1)])
    return torch.cat([network(block) for block in x.split(max(1, TILE_PIXELS // pixels))])


def _scaled(size: Sequence[int], new: Sequence[int], old: Sequence[int]) -> tuple[int, ...]:
    return tuple(max(1, round(side * n / o)) for side, n, o in zip(size, new, old, strict=True))
