"""What the training loop asks of a model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import torch
from torch import Tensor, nn

from genexp.data.batches import Batch
from genexp.data.dataset import Dataset
from genexp.data.spec import DataSpec, Form
from genexp.errors import UserError
from genexp.models.data_init import some_items
from genexp.networks.standardise import Standardise

Terms = dict[str, Tensor]


@dataclass
class Step:
    """What a loss function is given.

    The n-th repeats of all updates in an iteration share one `Step`, and each further repeat has a
    fresh batch.
    """

    batch: Batch
    number: Tensor  # iterations finished so far: a float32 scalar on the device
    kept: dict[str, Tensor] = field(default_factory=dict)  # detached tensors left for a later update
    watched: Terms = field(default_factory=dict)

    def keep(self, name: str, tensors: Sequence[Tensor]) -> None:
        self.kept |= {f"{name}/{number}": tensor.detach() for number, tensor in enumerate(tensors)}

    def kept_as(self, name: str) -> list[Tensor]:
        """What `keep` was given under `name`; empty if no earlier update of this step has kept it."""
        return [tensor for key, tensor in self.kept.items() if key.startswith(f"{name}/")]

    def watch(self, name: str, value: Tensor) -> None:
        """Plot the mean of `value` without training on it."""
        self.watched[name] = value.detach().mean(dtype=torch.float32)


@dataclass(frozen=True)
class Update:
    """One optimiser step: hold all else fixed, and move `modules` to lower the sum of the loss's terms.

    `loss` and `after` are replayed from a CUDA graph. So they use fixed shapes, never read a tensor's
    value on the host (`.item()`, `if tensor`), draw noise from torch's default generator, and keep any
    state in buffers that they update in place.
    """

    name: str  # its optimiser, schedule, repeats and clipping are set under `module.updates.<name>`
    modules: Sequence[nn.Module]
    loss: Callable[[Step], Terms]
    averaged: bool = True  # whether evaluation and `load` use a moving average of these weights
    after: Callable[[], None] | None = None  # runs after the optimiser, without gradients


class Model(nn.Module):
    """A generative method: its networks, its losses, and the order of its updates.

    Buffers registered with `persistent=False` are training state, such as a replay buffer. They are kept
    per rank for `resume`, and left out of the averaged weights.

    Batches and results are in the data's units. `standardise` takes points to the networks' and back.
    """

    forms: ClassVar[tuple[Form, ...]] = ("pictures", "points")  # the data that it can learn from
    needs_labels: ClassVar[bool] = False
    prefers_bf16: bool = False  # whether even its small networks compute enough to gain from bf16

    def __init__(self, spec: DataSpec) -> None:
        super().__init__()
        self.spec = spec
        self.standardise = Standardise(spec.fields.get("x"))

    def updates(self) -> list[Update]:
        """One iteration, in order."""
        raise NotImplementedError

    def init_from_data(self, data: Dataset) -> None:
        """Set what starts from the training split, once, on the CPU. An override calls this one first."""
        if self.standardise.active:
            self.standardise.fit(some_items(data))

    def validate_input(self, x: Tensor) -> Tensor:
        """For methods that users call: `x` on this device, if it is a batch of items like the data's."""
        shape = self.spec["x"].shape
        if x.shape[1:] != shape or not x.is_floating_point():
            raise UserError(
                f"Give a batch of floats of shape (N, {', '.join(map(str, shape))}); pictures are in "
                f"[-1, 1]. This is {x.dtype} of shape {tuple(x.shape)}."
            )
        return x.to(self.device)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device
