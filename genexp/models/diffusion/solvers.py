"""Ways to follow a path from one time to another. Each yields the state after every step."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Literal, NamedTuple

import torch
from torch import Tensor

from genexp.models.diffusion.paths import Mix, Path, Time

Method = Literal["euler", "heun", "rk4", "ddim", "ancestral", "dpm", "dpm_sde", "jump"]
Velocity = Callable[[Tensor, float], Tensor]


class Flow(NamedTuple):
    """A path, and what a model makes of a state on it: its estimates of the data and of the noise."""

    path: Path
    estimate: Callable[[Tensor, float], tuple[Tensor, Tensor]]

    def velocity(self, x: Tensor, t: float) -> Tensor:
        return self.path(t).velocity(*self.estimate(x, t))


def euler_step(velocity: Velocity, x: Tensor, t: float, s: float) -> Tensor:
    return x + (s - t) * velocity(x, t)


def heun_step(velocity: Velocity, x: Tensor, t: float, s: float) -> Tensor:
    first = velocity(x, t)
    return x + (s - t) / 2 * (first + velocity(x + (s - t) * first, s))


def rk4_step(velocity: Velocity, x: Tensor, t: float, s: float) -> Tensor:
    h = s - t
    k1 = velocity(x, t)
    k2 = velocity(x + h / 2 * k1, t + h / 2)
    k3 = velocity(x + h / 2 * k2, t + h / 2)
    return x + h / 6 * (k1 + 2 * (k2 + k3) + velocity(x + h * k3, s))


def runge_kutta(
    step: Callable[..., Tensor], flow: Flow, x: Tensor, times: Sequence[float]
) -> Iterator[Tensor]:
    for t, s in pairwise(times):
        x = step(flow.velocity, x, t, s)
        yield x


def denoising(
    flow: Flow, x: Tensor, times: Sequence[float], *, stochastic: bool, multistep: bool
) -> Iterator[Tensor]:
    """Estimate the data and the noise, and mix them again as at the next time: DDIM.

    `stochastic` draws from q(x_s | x_t, data) as DDPM does. `multistep` extrapolates the data from the step
    before, in log(alpha / sigma), which makes it DPM-Solver++(2M) (Lu et al., 2022).
    """
    earlier, last_gain = x, math.inf
    for t, s in pairwise(times):
        now, then = flow.path(t), flow.path(s)
        data, noise = flow.estimate(x, t)
        gain, before, earlier = then.log_snr - now.log_snr, earlier, data
        if multistep and math.isfinite(gain + last_gain) and s < 1:
            change = (data - before) * (gain / last_gain / 2)
            data, noise = data + change, noise - now.alpha / now.sigma * change
        if stochastic:
            noise = _refreshed(noise, math.exp(-gain))
        x, last_gain = then.state(data, noise), gain
        yield x


def diffuse(x: Tensor, now: Mix, noisier: Mix) -> Tensor:
    """A draw from the forward process, q(x_t | x_s) for t < s."""
    shrink = noisier.alpha / now.alpha
    return shrink * x + math.sqrt(noisier.sigma**2 - (shrink * now.sigma) ** 2) * torch.randn_like(x)


def _refreshed(noise: Tensor, kept: float) -> Tensor:
    return kept * noise + math.sqrt(1 - kept**2) * torch.randn_like(noise)


SOLVERS: dict[str, Callable[[Flow, Tensor, Sequence[float]], Iterator[Tensor]]] = {
    "euler": partial(runge_kutta, euler_step),
    "heun": partial(runge_kutta, heun_step),
    "rk4": partial(runge_kutta, rk4_step),
    "ddim": partial(denoising, stochastic=False, multistep=False),
    "ancestral": partial(denoising, stochastic=True, multistep=False),
    "dpm": partial(denoising, stochastic=False, multistep=True),
    "dpm_sde": partial(denoising, stochastic=True, multistep=True),
}
WITHOUT_NOISE: dict[Method, Method] = {"ancestral": "ddim", "dpm_sde": "dpm"}


def shifted(share: Time, shift: float) -> Time:
    """[0, 1] onto itself. A `shift` above 1 moves times towards the noise (Esser et al., 2024)."""
    return share / (share + shift * (1 - share))


def dense_at_ends(steps: int, start: float, stop: float) -> list[float]:
    """Times for running a flow backwards. It changes fastest next to the data, and may next to the noise."""
    shares = ((1 - math.cos(math.pi * step / steps)) / 2 for step in range(steps))
    return [*(start + (stop - start) * share for share in shares), stop]
