"""The `sampler` keys of a flow."""

from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Interval
from pydantic import TypeAdapter, ValidationError

from genexp.errors import UserError
from genexp.models.diffusion.solvers import Method

Steps = Annotated[int, Interval(ge=1, le=10_000)]
Shift = Annotated[float, Interval(ge=0.01, le=100)]
Scale = Annotated[float, Interval(ge=0, le=100)]
Precision = Literal["auto", "32-true"]


@dataclass(frozen=True)
class Sampling:
    steps: Steps = 16
    method: Method = "euler"
    shift: Shift = 1.0
    guidance: Scale = 1.0
    autoguidance: Scale = 1.0
    precision: Precision = "auto"

    def validated(self) -> "Sampling":
        try:
            return _ADAPTER.validate_python(vars(self))
        except ValidationError as error:
            problem = error.errors()[0]
            raise UserError(
                f"{problem['loc'][0]}={problem['input']} is not valid. {problem['msg']}."
            ) from None


_ADAPTER = TypeAdapter(Sampling)
