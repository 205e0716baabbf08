"""What the translation models share: sizes, adversaries, and translating a picture of any size."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from genexp.data.batches import Batch
from genexp.data.dataset import Dataset
from genexp.data.spec import DataSpec, Field
from genexp.errors import UserError
from genexp.models.base import Model
from genexp.models.protocols import DOMAINS, OTHER, Domain
from genexp.models.translation.alignment import Framing, Warp
from genexp.networks.picture_layers import resized, with_channels
from genexp.networks.projected import ProjectedDiscriminator
from genexp.networks.translation.detail import with_detail
from genexp.networks.translation.fully_convolutional import FullyConvolutional
from genexp.networks.translation.patch import PatchDiscriminator
from genexp.networks.translation.tiling import TILE_PIXELS, tiled
from genexp.unused import no_effect_if_chosen

LARGEST_SCALE = 4


class TwoDomains(Model):
    """Where the domains differ in size, the networks see both at the larger one, `size`.

    With `reframe` or `warp`, they also see a's pictures zoomed to b's framing.
    """

    targets: tuple[Domain, ...] = DOMAINS
    noise_size = 0  # how many random numbers the generator reads

    def __init__(self, spec: DataSpec, reframe: bool = False, warp: bool = False) -> None:
        super().__init__(spec)
        self.channels = {domain: spec[domain].shape[0] for domain in DOMAINS}
        self.size = tuple(map(max, spec["a"].shape[1:], spec["b"].shape[1:]))
        if reframe and warp:
            raise UserError("model.reframe measures the map that model.warp learns. Turn one of them off.")
        self.framing = (Warp if warp else Framing)(self.channels["a"]) if reframe or warp else None

    def init_from_data(self, data: Dataset) -> None:
        if self.framing:
            self.framing.measure(data)

    def with_warp(self, *networks: nn.Module) -> list[nn.Module]:
        """What the generator's update moves."""
        return [*networks, self.framing] if isinstance(self.framing, Warp) else [*networks]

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
        channels = self.channels[domain] if condition_channels else max(self.channels.values())
        return projected.discriminator((channels, *self.size), condition_channels)

    def change(self, x: Tensor, translated: Tensor) -> Tensor:
        """|translated - x|."""
        return F.l1_loss(translated, with_channels(x, translated.shape[1]))

    def network_into(self, domain: Domain) -> nn.Module:
        """What turns a picture of the other domain into one of `domain`."""
        raise NotImplementedError

    def pictures(self, batch: Batch) -> dict[Domain, Tensor]:
        return {domain: self.framed(resized(batch[domain], self.size), domain) for domain in DOMAINS}

    def framed(self, x: Tensor, domain: Domain) -> Tensor:
        return self.framing(x) if self.framing and domain == "a" else x

    @torch.no_grad()
    def translate(
        self, x: Tensor, to: Domain = "b", scale: float | None = None, z: Tensor | None = None
    ) -> Tensor:
        """(N, C, H, W) pictures in [-1, 1], of any size, as they would be in domain `to`.

        The result has the size of `x`, times the ratio of the domains' sizes if they differ. The network sees
        `x` resized by `scale`: by default, to the size of its training pictures. One that is not
        convolutional also answers at that size. `z`, (N, noise_size), picks the answer; by default at random.
        """
        self.check_target(to)
        if x.ndim != 4 or x.shape[1] not in (1, 3, 4) or not x.is_floating_point():
            raise UserError(
                f"Cannot translate a {x.dtype} tensor of shape {tuple(x.shape)}: "
                "give floats in [-1, 1], of shape (pictures, 1, 3 or 4 channels, height, width)."
            )
        network, source, target = self.network_into(to), self.spec[OTHER[to]], self.spec[to]
        size, seen_size = self._sizes(x.shape[2:], to, scale)
        x = with_channels(x.to(self.device, torch.float32), source.shape[0])
        seen = _resized_like(source, x, _scaled(seen_size, self.size, source.shape[1:]))
        seen = self.with_noise(self.framed(seen, OTHER[to]), z)
        # An exported graph has a free batch size, so it cannot be split.
        y = network(seen) if torch.compiler.is_exporting() else _in_bounded_memory(network, seen)
        if self.framing and to == "a":
            y = self.framing.undo(y)
        wanted = _scaled(size, target.shape[1:], source.shape[1:])
        if seen_size[0] < size[0] and not (target.mask or target.palette or self.framing):
            return with_detail(y, resized(x, wanted))
        return _resized_like(target, y, wanted)

    def _sizes(self, size: Sequence[int], to: Domain, scale: float | None) -> tuple[Sequence[int], ...]:
        """The size that the result is for, and the one that the network sees, in the source's pixels."""
        source = self.spec[OTHER[to]]
        if scale is not None and not 0 < scale <= LARGEST_SCALE:
            raise UserError(f"Cannot translate at a scale of {scale}: give over 0, up to {LARGEST_SCALE}.")
        if not isinstance(self.network_into(to), FullyConvolutional):
            if scale is not None:
                raise UserError("A scale has no effect: a vector code works at one size. Leave it out.")
            return source.shape[1:], source.shape[1:]
        if scale is None and source.shape[1:] == self.spec[to].shape[1:]:
            ratios = [trained / side for trained, side in zip(source.shape[1:], size, strict=True)]
            scale = min(LARGEST_SCALE, max(ratios) if source.fit == "crop" else min(ratios))
        # Between domains of different sizes a model has learned to magnify pixels, so they stay as they are.
        return size, tuple(max(1, round(side * (scale or 1))) for side in size)

    def with_noise(self, x: Tensor, z: Tensor | None = None) -> Tensor:
        """What the generator reads: `x`, and a flat channel for each number of `z`."""
        if z is not None and z.shape != (x.shape[0], self.noise_size):
            raise UserError(f"z must have the shape ({len(x)}, {self.noise_size}), not {tuple(z.shape)}.")
        if not self.noise_size:
            return x
        z = torch.randn(x.shape[0], self.noise_size) if z is None else z
        flat = z.to(x)[..., None, None].expand(-1, -1, *x.shape[2:])
        return torch.cat([x, flat], 1).contiguous(memory_format=torch.channels_last)

    def check_target(self, to: str) -> None:
        if to not in self.targets:
            raise UserError(f"This model cannot translate to '{to}'. Choose from: {', '.join(self.targets)}.")


def _in_bounded_memory(network: nn.Module, x: Tensor) -> Tensor:
    x, pixels = x.contiguous(memory_format=torch.channels_last), x.shape[2] * x.shape[3]
    if isinstance(network, FullyConvolutional) and pixels > 8 * TILE_PIXELS:
        return torch.cat([tiled(network, picture) for picture in x.split(1)])
    return torch.cat([network(block) for block in x.split(max(1, TILE_PIXELS // pixels))])


def _resized_like(field: Field, x: Tensor, size: tuple[int, ...]) -> Tensor:
    is_discrete = (field.mask or field.palette) and x.shape[2:] != size
    return F.interpolate(x, size, mode="nearest-exact") if is_discrete else resized(x, size)


def _scaled(size: Sequence[int], new: Sequence[int], old: Sequence[int]) -> tuple[int, ...]:
    return tuple(max(1, round(side * n / o)) for side, n, o in zip(size, new, old, strict=True))
