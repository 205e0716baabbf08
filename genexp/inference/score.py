"""What a model makes of a user's items, and which of them are the oddest."""

import math
from bisect import insort
from pathlib import PurePosixPath
from typing import Any

from PIL import Image
from torch import Tensor

from genexp.data.cache import key_of
from genexp.errors import UserError
from genexp.evaluation.captions import captioned
from genexp.evaluation.context import exact
from genexp.evaluation.media import sheet, to_image
from genexp.inference.output import Output
from genexp.inference.writing import media_file, table_file
from genexp.models.base import Model
from genexp.models.conditions import labels_for, words_for
from genexp.models.protocols import Decodes, Discriminates, Encodes, HasLikelihood

HIGH_IS_ODD = ("squared_error", "bits_per_sample")
EXTREMES, COLUMNS = 16, 8  # pictures shown from each end of the ranking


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
        if isinstance(model, Encodes) and isinstance(model, Decodes) and not isinstance(model, HasLikelihood):
            found["squared_error"] = (model.decode(model.encode(x), labels) - x).square().mean().item()
        if isinstance(model, HasLikelihood):
            found["log_likelihood"] = model.log_likelihood(x, labels).item()
            if model.spec["x"].kind == "sound":  # recordings differ in length
                found["bits_per_sample"] = -found["log_likelihood"] / math.log(2) / x.numel()
    return found


class Ranking:
    """Orders items by their last score, the oddest first. Only the pictures at both ends are held."""

    def __init__(self) -> None:
        self.rows: list[tuple[float, str, dict[str, float]]] = []
        self.ends: list[tuple[float, str, float, Image.Image]] = []

    def add(self, name: str, item: Tensor, scores: dict[str, float]) -> None:
        score, value = list(scores.items())[-1]
        usualness = -math.inf if math.isnan(value) else -value if score in HIGH_IS_ODD else value
        self.rows.append((usualness, name, scores))
        if item.ndim == 3:
            insort(self.ends, (usualness, name, value, to_image(item)), key=lambda end: end[:2])
            del self.ends[EXTREMES : max(EXTREMES, len(self.ends) - EXTREMES)]

    def write(self, output: Output) -> list[str]:
        """Returns the items of `output` that it wrote."""
        self.rows.sort(key=lambda row: row[:2])
        ranked: list[Any] = [
            [rank, name, *scores.values()] for rank, (_, name, scores) in enumerate(self.rows, 1)
        ]
        key = key_of(ranked)
        pieces = [table_file(f"{key} table", "scores.csv", [["rank", "file", *self.rows[0][2]], *ranked])]
        if self.ends:
            ranks = list(range(1, len(ranked) + 1))
            del ranks[EXTREMES : max(EXTREMES, len(ranks) - EXTREMES)]
            _, names, values, pictures = zip(*self.ends, strict=True)
            texts = [
                f"#{rank} {value:.3g}\n{PurePosixPath(name).stem}"
                for rank, name, value in zip(ranks, names, values, strict=True)
            ]
            pieces.append(
                media_file(f"{key} sheet", "extremes.png", sheet(captioned(pictures, texts), COLUMNS))
            )
        output.write(pieces)
        return [str(piece.item) for piece in pieces]
