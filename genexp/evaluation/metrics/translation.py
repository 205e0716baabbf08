"""Scores for every model that translates pictures."""

from statistics import fmean
from typing import Any, ClassVar

import torch
from torch import Tensor
from torch.nn import functional as F

from genexp.evaluation.accumulator import Accumulator
from genexp.evaluation.classifier import classifier_for
from genexp.evaluation.metrics.adaptation import adapted_accuracy
from genexp.evaluation.metrics.base import Metric
from genexp.evaluation.metrics.swd import Descriptors, sliced_wasserstein
from genexp.models.base import Model
from genexp.models.protocols import DOMAINS, OTHER, Domain, Translates
from genexp.networks.picture_layers import resized, with_channels
from genexp.runs.modes import Mode

SLIGHT_NOISE = 0.05  # about 6 of 255 grey levels
EDGE_CELLS = 16  # across a picture


class Untranslated(Model):
    """Stands in for a translator, and changes only a picture's size and channels."""

    def __init__(self, model: Any) -> None:
        super().__init__(model.spec)
        self.targets = model.targets
        self.place = torch.nn.Parameter(torch.zeros((), device=model.device))

    def translate(self, x: Tensor, to: Domain = "b") -> Tensor:
        channels, *size = self.spec[to].shape
        return with_channels(resized(x, tuple(size)), channels)


def structure_kept(x: Tensor, translated: Tensor) -> Tensor:
    """(N,): the correlation between where each picture has edges and where its translation has them."""
    cells = [max(1, round(side * min(1, EDGE_CELLS / max(x.shape[2:])))) for side in x.shape[2:]]

    def edges(pictures: Tensor) -> Tensor:
        padded = F.pad(pictures.float().mean(1, keepdim=True), (0, 1, 0, 1), "replicate")
        slope = torch.hypot(padded.diff(dim=2)[..., :-1], padded.diff(dim=3)[..., :-1, :])
        strength = F.adaptive_avg_pool2d(slope, (cells[0], cells[1])).flatten(1)
        return strength - strength.mean(1, keepdim=True)

    return F.cosine_similarity(edges(x), edges(translated))


def each_way(modes: dict[str, Mode], targets: tuple[Domain, ...] = DOMAINS) -> dict[str, Mode]:
    return modes | {f"{name}_to_{to}": modes[name] for to in targets for name in modes if len(targets) > 1}


class BothWays(Metric):
    """Gives each score for each direction, as `<score>_to_b`, and its mean over the directions."""

    model: Any

    def applies(self) -> bool:
        return isinstance(self.model, Translates)

    @property
    def shares_labels(self) -> bool:
        return "label_a" in self.spec and self.spec["label_a"] == self.spec.fields.get("label_b")

    def names_one_way(self) -> list[str]:
        raise NotImplementedError

    def one_way(self, to: Domain) -> dict[str, float]:
        raise NotImplementedError

    def names(self) -> list[str]:
        return list(each_way({name: self.modes[name] for name in self.names_one_way()}, self.model.targets))

    def compute(self) -> dict[str, float]:
        by_target = {to: self.one_way(to) for to in self.model.targets}
        found = {name: fmean(way[name] for way in by_target.values()) for name in self.names_one_way()}
        if len(by_target) > 1:
            found |= {f"{name}_to_{to}": way[name] for to, way in by_target.items() for name in way}
        return found


class Translation(BothWays):
    modes: ClassVar[dict[str, Mode]] = each_way(
        {
            "structure_kept": "max",
            "cycle_error": "min",
            "noisy_cycle_error": "min",
            "pixel_error": "min",
            "psnr": "max",
            "class_kept": "max",
            "target_distance": "min",
            "translation_error": "min",
        }
    )
    rough_on_photos = ("target_distance", "translation_error")

    def names_one_way(self) -> list[str]:
        return [
            "structure_kept",
            *["cycle_error", "noisy_cycle_error"] * (len(self.model.targets) > 1),
            *["pixel_error", "psnr"] * (self.spec.form == "paired"),
            *["class_kept"] * self.shares_labels,
            "target_distance",
            "translation_error",
        ]

    def one_way(self, to: Domain) -> dict[str, float]:
        context, model = self.context, self.model
        spec, source, limit = context.data.spec, OTHER[to], context.limit
        count = context.counts[f"translated_to_{to}"] = len(context.rows(limit, source))
        judge = classifier_for(context.data, to, context.model.device) if self.shares_labels else None
        per_item, translations = Accumulator(), Descriptors(count)
        for batch in context.batches(limit, source):
            translated = model.translate(batch[source], to)
            translations.add(translated)
            per_item.add(structure_kept=structure_kept(batch[source], translated))
            if source in model.targets:
                noisy = translated.add(torch.randn_like(translated), alpha=SLIGHT_NOISE)
                for name, there in (("cycle_error", translated), ("noisy_cycle_error", noisy)):
                    back = model.translate(there, source)
                    per_item.add(**{name: _item_means((back - batch[source]).abs())})
            if spec.form == "paired":
                per_item.add(pixel_error=_item_means((translated - batch[to]).abs()))
                # Pixels span 2, and the floor is the error of rounding them to bytes.
                square_error = _item_means((translated - batch[to]).square()).clamp(min=(2 / 255) ** 2 / 12)
                per_item.add(psnr=10 * (4 / square_error).log10())
            if judge:
                per_item.add(class_kept=_item_means(judge.predict(translated) == batch[f"label_{source}"]))

        found = per_item.means()
        targets = Descriptors(
            len(context.rows(limit, to)), (batch[to] for batch in context.batches(limit, to))
        )
        found["target_distance"] = sliced_wasserstein(translations, targets)
        # Like the target, and true to the input. It uses no labels, so it may pick the best checkpoint.
        found["translation_error"] = found["target_distance"] + found.get(
            "pixel_error", found.get("cycle_error", 0)
        )
        return found


class Adaptation(BothWays):
    modes: ClassVar[dict[str, Mode]] = each_way({"accuracy_adapted": "max"})
    features = "classifier"

    def applies(self) -> bool:
        return super().applies() and self.shares_labels

    def is_routine(self) -> bool:
        return False

    def names_one_way(self) -> list[str]:
        return ["accuracy_adapted"]

    def one_way(self, to: Domain) -> dict[str, float]:
        return {"accuracy_adapted": adapted_accuracy(self.context, self.model, to)}


def _item_means(x: Tensor) -> Tensor:
    return x.float().flatten(1).mean(1)
