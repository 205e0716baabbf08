"""The latent codes of a user's items: by the model's encoder, by its flow run backwards, or by projection."""

from collections.abc import Iterable
from itertools import islice

import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d

from genexp.data.cache import key_of
from genexp.evaluation.accumulator import Accumulator
from genexp.evaluation.context import exact
from genexp.inference.codes import code_rows
from genexp.inference.output import Output
from genexp.inference.writing import media_file, name_like, results_of, table_file
from genexp.models.conditions import Condition, words_for
from genexp.models.protocols import Decodes, Encodes, Flows

STEPS = 100
STARTS = 512  # random codes, from the nearest of which a search begins
LEARNING_RATE = 0.4
SMALLEST_LEVEL = 8  # pixels a side
REACH = 1.0  # how much longer than a typical code one may get, in deviations of the prior
ITEMS_AT_ONCE = 32


class Encoder:
    """Gives each item's code, and any labels: what `condition` leaves out is guessed."""

    def __init__(
        self, model: Decodes, condition: Condition = None, seed: int = 0, steps: int = STEPS
    ) -> None:
        self.model, self.seed, self.steps = model, seed, steps
        self.labels = model.labels_for(condition, STARTS, seed)
        self.guesses_labels = self.labels is not None and bool((self.labels != self.labels[0]).any())
        if not isinstance(model, Encodes) and (self.guesses_labels or not isinstance(model, Flows)):
            with exact(model.device, seed, "starts"):
                self.starts = torch.randn(STARTS, model.code_size).to(model.device)
                seen = Accumulator()
                for rows in torch.arange(STARTS).split(model.block_size):
                    seen.add(outlines=_outline(model.decode(self.starts[rows], self._labels(rows))))
                self.outlines = seen["outlines"]

    def __call__(self, x: Tensor) -> tuple[Tensor, Tensor | None]:
        x = x.to(self.model.device)
        with exact(self.model.device, self.seed, "encode"):
            if isinstance(self.model, Encodes):
                return self.model.encode(x), self._labels(torch.zeros(len(x), dtype=torch.long))
            if isinstance(self.model, Flows):
                labels = self._labels(self._nearest(x) if self.guesses_labels else torch.zeros(len(x)).long())
                return self.model.invert(x, labels), labels
            labels = self._labels(nearest := self._nearest(x))
            return project(self.model, x, self.starts[nearest], labels, self.steps), labels

    def _nearest(self, x: Tensor) -> Tensor:
        return torch.cdist(_outline(x), self.outlines).argmin(1)

    def _labels(self, rows: Tensor) -> Tensor | None:
        return None if self.labels is None else self.labels[rows]


def project(model: Decodes, x: Tensor, start: Tensor, labels: Tensor | None, steps: int) -> Tensor:
    """Minimise |G(z) - x|^2 at every scale by Adam, keeping z about as short as the prior's draws."""
    z, targets = start.clone().requires_grad_(), _pyramid(x)
    optimiser, longest = torch.optim.Adam([z], betas=(0.8, 0.99), fused=True), model.code_size**0.5 + REACH
    best, least = start, torch.full((len(x),), torch.inf, device=x.device)
    for step in range(steps):
        with torch.enable_grad():
            levels = zip(_pyramid(model.decode(z, labels)), targets, strict=True)
            errors = torch.stack([(a - b).square().flatten(1).mean(1) for a, b in levels]).sum(0)
            (z.grad,) = torch.autograd.grad(errors.sum(), z)
        with torch.no_grad():
            best, least = torch.where((errors < least)[:, None], z, best), torch.fmin(errors, least)
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - step / steps)
            optimiser.step()
            z.renorm_(2, 0, longest)
    return best


def _pyramid(x: Tensor) -> list[Tensor]:
    levels = [x]
    while x.ndim == 4 and min(levels[-1].shape[2:]) >= 2 * SMALLEST_LEVEL:
        levels.append(avg_pool2d(levels[-1], 2, ceil_mode=True))
    return levels


def _outline(x: Tensor) -> Tensor:
    return _pyramid(x)[-2:][0].flatten(1)


def encode_all(encoder: Encoder, items: Iterable[tuple[str, Tensor]], output: Output) -> tuple[int, float]:
    """Write codes.csv and reconstructions/, and return the count and the mean squared error."""
    model, items = encoder.model, iter(items)
    field, kept = model.spec["x"], Accumulator()
    names: list[str] = []
    conditions: list[str] = []
    while batch := dict(islice(items, min(ITEMS_AT_ONCE, model.block_size))):
        x = torch.stack(list(batch.values()))
        codes, labels = encoder(x)
        with exact(model.device, encoder.seed, "decode"):
            again = model.decode(codes, labels).cpu()
        kept.add(codes=codes.cpu(), errors=(again - x).square().flatten(1).mean(1))
        names += batch
        if labels is not None and model.condition_field:
            conditions += [words_for(model.condition_field, row) for row in labels.tolist()]
        if field.kind == "points":
            kept.add(points=again)
        else:
            output.write(
                media_file(key_of(name, item.numpy()), f"reconstructions/{name_like(name, picture)}", picture)
                for (name, item), picture in zip(batch.items(), results_of(again, field), strict=True)
            )
    inputs = key_of(names, kept["codes"].numpy())
    if field.kind == "points":
        output.write(
            [
                table_file(
                    (inputs, "points"),
                    "reconstructions/points.csv",
                    [*filter(None, [field.columns]), *kept["points"].tolist()],
                )
            ]
        )
    output.write([table_file(inputs, "codes.csv", code_rows(names, conditions, kept["codes"]))])
    return len(names), kept["errors"].mean().item()
