"""Which way a score is better."""

from typing import Literal

Mode = Literal["min", "max"] | float  # a number is the ideal value


def cost(value: float, mode: Mode) -> float:
    """Lower is better."""
    return value if mode == "min" else -value if mode == "max" else abs(value - mode)


def describe(mode: Mode) -> str:
    return "lower" if mode == "min" else "higher" if mode == "max" else f"nearer {mode:g}"
