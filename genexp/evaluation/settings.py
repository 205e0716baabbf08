"""The `evaluation` section of a config."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, FiniteFloat

Features = Literal["classifier", "dinov2", "inception"]


class EvaluationSettings(BaseModel, extra="forbid", frozen=True):
    score: str  # picks `best.ckpt` and ranks sweeps
    goal: Literal["auto", "min", "max"] | FiniteFloat = "auto"  # a number is the ideal value
    samples: Annotated[int, Field(ge=2)] = 1000  # the most items, real or generated, that a score uses
    features: tuple[Features, ...] = ()
    importance_samples: Annotated[int, Field(ge=1, le=10**7)] | None = None
    metrics: dict[str, dict[str, Any]] = {}  # the user's own, by name
