"""What a model makes of one item of a user's."""

import math

from torch import Tensor

from genexp.errors import UserError
from genexp.evaluation.context import exact
from genexp.models.base import Model
from genexp.models.conditions import labels_for, words_for
from genexp.models.protocols import Discriminates, HasLikelihood


def whole_label(model: Model, condition: str | None) -> Tensor | None:
    """The one label, (1, attributes), that `condition` names. A score must not rest on a drawn attribute."""
    if condition is None:
        return None
    field = getattr(model, "condition_field", None)
    labels = labels_for(field, condition, seed=0)(range(64))
    assert field is not None and labels is not None
    if (labels != labels[0]).any():
        raise UserError(
            f"The condition '{condition}' leaves out an attribute, and a score needs them all. "
            f"Name each, as in --condition '{words_for(field, labels[0])}'."
        )
    return labels[:1].to(model.device)


def score_item(model: Model, item: Tensor, labels: Tensor | None, seed: int) -> dict[str, float]:
    """Each item gets the same random stream, so that its score does not depend on its neighbours."""
    x, found = item[None].to(model.device), {}
    with exact(model.device, seed, "score"):
        if isinstance(model, Discriminates):
            found["discriminator"] = model.discriminate(x, labels).item()
        if isinstance(model, HasLikelihood):
            found["log_likelihood"] = model.log_likelihood(x, labels).item()
            if model.spec["x"].kind == "sound":  # recordings differ in length
                found["bits_per_sample"] = -found["log_likelihood"] / math.log(2) / x.numel()
    return found
