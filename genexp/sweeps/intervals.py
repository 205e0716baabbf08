"""How sure a difference between two settings is, given their seeds."""

import math
from statistics import fmean, variance
from typing import NamedTuple

CONFIDENCE = 0.95


class Difference(NamedTuple):
    mean: float
    low: float | None = None  # of its confidence interval, which needs two seeds on each side
    high: float | None = None

    @property
    def is_clear(self) -> bool:
        return self.low is not None and self.high is not None and (self.low > 0 or self.high < 0)

    def __str__(self) -> str:
        return f"{self.mean:+.3g}" + ("" if self.low is None else f" [{self.low:+.2g}, {self.high:+.2g}]")


def difference(ours: list[float], theirs: list[float]) -> Difference:
    """Of the means, with Welch's interval."""
    mean = fmean(ours) - fmean(theirs)
    if min(len(ours), len(theirs)) < 2:
        return Difference(mean)
    first, second = (variance(each) / len(each) for each in (ours, theirs))
    if not first + second:
        return Difference(mean, mean, mean)
    from scipy.special import stdtrit

    freedom = (first + second) ** 2 / (first**2 / (len(ours) - 1) + second**2 / (len(theirs) - 1))
    reach = float(stdtrit(freedom, (1 + CONFIDENCE) / 2)) * math.sqrt(first + second)
    return Difference(mean, mean - reach, mean + reach)
