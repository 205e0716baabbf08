"""An encoder and a decoder for each domain, whose innermost layers may be the same."""

import math
from collections.abc import Mapping
from typing import Any

from torch import Tensor, nn

from genexp.errors import UserError
from genexp.networks.translation.fully_convolutional import FullyConvolutional, extended
from genexp.networks.translation.gated_unet import GatedUNet
from genexp.networks.translation.residual import ResidualTranslator


class SharedEncoderDecoder(nn.Module):
    """The two halves of `network`, each with all of its residual blocks.

    The code is a feature map, or with `code_size` a vector. The `tied` stages nearest to it, on each side,
    exist once and serve both domains.
    """

    def __init__(
        self,
        network: ResidualTranslator | GatedUNet,
        channels: Mapping[Any, int],
        size: tuple[int, ...],
        tied: int,
        code_size: int | None,
    ) -> None:
        super().__init__()
        self.size, self.is_convolutional = size, code_size is None
        # A U-Net adds maps of different levels, so each halving must be exact.
        self.stride = 2**network.halvings if isinstance(network, GatedUNet) else 1
        map_shape = network.code_shape(tuple(side + -side % self.stride for side in size))
        self.code_width = code_size or map_shape[0]
        self.encoders, self.decoders = nn.ModuleDict(), nn.ModuleDict()
        for domain, count in channels.items():
            down, up = network.encoder_stages(count), network.decoder_stages(count)
            if code_size:
                down.append(_to_vector(map_shape, code_size))
                up.insert(0, _to_map(code_size, map_shape))
            private = len(down) - tied
            if private < 1:
                raise UserError(
                    f"model.tied={tied} leaves the domains no layer of their own: this network has "
                    f"{len(down)} stages on each side. Tie at most {len(down) - 1}, or add blocks."
                )
            self.encoders[domain] = nn.Sequential(*down[:private])
            self.decoders[domain] = nn.Sequential(*up[tied:])
        self.tied_encoder, self.tied_decoder = nn.Sequential(*down[private:]), nn.Sequential(*up[:tied])

    def encode(self, x: Tensor, domain: str) -> Tensor:
        return self.tied_encoder(self.encoders[domain](extended(x, self.stride)))

    def decode(self, z: Tensor, domain: str) -> Tensor:
        return self.decoders[domain](self.tied_decoder(z))[..., : self.size[0], : self.size[1]]

    def route(self, source: str, to: str) -> nn.Module:
        layers = self.encoders[source], self.tied_encoder, self.tied_decoder, self.decoders[to]
        if self.is_convolutional:
            return FullyConvolutional(*layers, stride=self.stride if self.stride > 1 else None)
        return _AtOneSize(self.size, self.stride, *layers)


def _to_vector(shape: tuple[int, ...], code_size: int) -> nn.Module:
    # Normalised, as a map is: otherwise shrinking all codes would pass for aligning them.
    linear = nn.Linear(math.prod(shape), code_size)
    return nn.Sequential(nn.Flatten(), linear, nn.LayerNorm(code_size, elementwise_affine=False))


def _to_map(code_size: int, shape: tuple[int, ...]) -> nn.Module:
    return nn.Sequential(nn.Linear(code_size, math.prod(shape)), nn.ReLU(), nn.Unflatten(1, shape))


class _AtOneSize(nn.Sequential):
    def __init__(self, size: tuple[int, ...], stride: int, *layers: nn.Module) -> None:
        super().__init__(*layers)
        self.size, self.stride = size, stride

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(extended(x, self.stride))[..., : self.size[0], : self.size[1]]


class CodeDiscriminator(nn.Sequential):
    """Scores a vector, or each place of a feature map."""

    def __init__(self, code_width: int, width: int = 128) -> None:
        hidden = nn.Linear(code_width, width), nn.LeakyReLU(0.2), nn.Linear(width, width), nn.LeakyReLU(0.2)
        super().__init__(*hidden, nn.Linear(width, 1))

    def forward(self, z: Tensor) -> Tensor:
        return super().forward(z.movedim(1, -1))
