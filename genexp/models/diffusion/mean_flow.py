"""MeanFlow: the mean velocity between two times, which takes noise to data in one step."""

import warnings
from typing import Annotated, Literal

import torch
from annotated_types import Interval
from pydantic import NonNegativeInt
from torch import Tensor

from genexp.data.spec import DataSpec
from genexp.models.diffusion.flow_matching import LABEL_DROPOUT, Dropout, FlowMatching, Times, per_item
from genexp.models.diffusion.sampling import Shift
from genexp.networks.denoisers.base import Denoiser

SMALL_ERROR = 0.1


class MeanFlow(FlowMatching):
    """u(x_t, t, s) = v + (s - t) du/dt on the linear path (Geng et al., 2025). At s = t it is flow matching.

    Here v is the model's own u(x_t, t, t), which is far less noisy than an item's x - noise.
    """

    times_read = 2  # t, and s - t

    def __init__(
        self,
        spec: DataSpec,
        network: Denoiser,
        jump_share: Annotated[float, Interval(gt=0, lt=1)] = 0.5,
        power: Annotated[float, Interval(ge=0, le=1)] = 1.0,
        target: Literal["derivative", "halves"] = "derivative",
        times: Times = "uniform",
        time_shift: Shift = 1.0,
        conditional: bool = False,
        label_dropout: Dropout = LABEL_DROPOUT,
        guide_steps: NonNegativeInt = 0,
        precondition: bool = False,
    ) -> None:
        super().__init__(
            spec,
            network,
            "linear",
            "velocity",
            times,
            time_shift,
            conditional,
            label_dropout,
            guide_steps,
            precondition,
        )
        self.jump_share, self.power, self.target = jump_share, power, target

    def errors(self, x: Tensor, labels: Tensor | None, shown: Tensor) -> Tensor:
        """The first items of the batch learn a jump, and the others the velocity."""
        noise, n = torch.randn_like(x), max(1, int(self.jump_share * len(x)))
        t = torch.cat([self.draw_times(n), self.draw_times(len(x) - n)])
        # Half of the jumps end at the data, as the one step of sampling does.
        length = (1 - t[:n]) * (2 * torch.rand(n, device=x.device)).clamp(max=1)
        times = torch.stack([t, torch.nn.functional.pad(length, (0, len(x) - n))], 1)
        state, target = noise.lerp(x, per_item(t, x)), x - noise
        jump_target = self.by_derivative if self.target == "derivative" else self.by_halves
        target[:n] = jump_target(state[:n], times[:n], None if labels is None else labels[:n], shown[:n])
        errors = (self.predictor(state, times, labels, shown) - target).square().flatten(1).mean(1)
        weights = (errors[:n].detach() + SMALL_ERROR) ** -self.power
        return torch.cat([weights * errors[:n], errors[n:]])

    @torch.no_grad()
    def by_derivative(self, state: Tensor, times: Tensor, labels: Tensor | None, shown: Tensor) -> Tensor:
        """v + (s - t) du/dt, where the derivative follows the flow and holds s fixed."""
        t, length = times.T
        zero = torch.zeros_like(t)
        velocity = self.predictor(state, torch.stack([t, zero], 1), labels, shown)
        tangents = velocity, torch.stack([zero + 1, zero - 1], 1)
        with warnings.catch_warnings(
            action="ignore", category=FutureWarning
        ):  # torch's own use of TorchScript
            rate = torch.func.jvp(lambda *at: self.predictor(*at, labels, shown), (state, times), tangents)[1]
        return velocity + per_item(length, state) * rate

    @torch.no_grad()
    def by_halves(self, state: Tensor, times: Tensor, labels: Tensor | None, shown: Tensor) -> Tensor:
        """The mean over two jumps of half the length (Frans et al., 2024), which needs no derivative."""
        t, half = times[:, 0], times[:, 1] / 2
        first = self.predictor(state, torch.stack([t, half], 1), labels, shown)
        middle = state + per_item(half, state) * first
        return (first + self.predictor(middle, torch.stack([t + half, half], 1), labels, shown)) / 2
