"""The `sampler` section of a config: the keywords of a model's `generate`."""

import inspect
from typing import Any, Literal, get_type_hints

from genexp.errors import suggest
from genexp.models.base import Model
from genexp.models.protocols import Samples, accepts
from genexp.runs.validation import checked_value
from genexp.unused import no_effect

BLOCKS = "blocks"  # `whole` in a run of format 1, so that its seeds give the items that they gave


def set_sampler(model: Model, section: dict[str, Any]) -> None:
    """Make `section` the defaults of `model.sample`. A null is the method's own default."""
    options = {name: value for name, value in section.items() if value is not None}
    blocks = checked_value(options.pop(BLOCKS, "growing"), Literal["growing", "whole"], f"sampler.{BLOCKS}")
    if not isinstance(model, Samples):
        for name in options:
            no_effect(f"sampler.{name}", "this model draws no samples")
        return
    if blocks == "whole":
        model.whole_blocks = True
    hints, model.sampler = get_type_hints(model.generate, include_extras=True), {}
    for name, value in options.items():
        if accepts(model.generate, name):
            model.sampler[name] = checked_value(value, hints.get(name, Any), f"sampler.{name}")
        else:
            known = list(inspect.signature(model.generate).parameters)[2:]
            hint = suggest(name, known).rstrip(".") if known else "It has no sampler keys"
            no_effect(f"sampler.{name}", f"it means nothing to {type(model).__name__}. {hint}")
    model.check_sampler()
