"""What the network is asked for. Each target is a x + b noise, so with x_t it gives back both."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from torch import Tensor

from genexp.models.diffusion.paths import Mix, Time

PredictionName = Literal["velocity", "data", "noise"]

MARGIN = 0.01  # of time, at an end of the path where x_t and the target are one and the same
LEAST_SIGMA = 0.1


class Prediction(NamedTuple):
    coefficients: Callable[[Mix], tuple[Time, Time]]  # a and b
    first: float = 0.0  # the times between which it says something of both
    last: float = 1.0
    weight: Callable[[Mix], Time] = lambda mix: 1.0  # of the squared error

    def target(self, mix: Mix, x: Tensor, noise: Tensor) -> Tensor:
        a, b = self.coefficients(mix)
        return a * x + b * noise

    def estimates(self, mix: Mix, state: Tensor, output: Tensor) -> tuple[Tensor, Tensor]:
        """The data and the noise that mix to `state`, and whose target is `output`."""
        a, b = self.coefficients(mix)
        determinant = mix.alpha * b - mix.sigma * a
        return (b * state - mix.sigma * output) / determinant, (mix.alpha * output - a * state) / determinant


PREDICTIONS: dict[PredictionName, Prediction] = {
    "velocity": Prediction(lambda mix: (mix.d_alpha, mix.d_sigma)),
    # Weighted as the linear path's velocity is (Li and He, 2025), or fine detail would hardly count.
    "data": Prediction(
        lambda mix: (1, 0), last=1 - MARGIN, weight=lambda mix: mix.sigma.clamp(LEAST_SIGMA) ** -2
    ),
    "noise": Prediction(lambda mix: (0, 1), first=MARGIN),
}
