"""The shape of a network family, as `network=` chooses one."""

from abc import ABC, abstractmethod

from torch import nn

Shape = tuple[int, ...]


class Network(ABC):
    """Builds the two halves that most models need, for items of any shape. Neither ends in an activation.

    A generator is a decoder. A discriminator is an encoder with one output.
    """

    @property
    def encoder_keys(self) -> list[str]:
        """The settings that the decoder does not read."""
        return [name for name in vars(self) if name.startswith("encoder_")]

    @abstractmethod
    def decoder(self, code_size: int, shape: Shape) -> nn.Module:
        """(N, code_size) -> (N, *shape)."""

    @abstractmethod
    def encoder(self, shape: Shape, outputs: int) -> nn.Module:
        """(N, *shape) -> (N, outputs)."""
