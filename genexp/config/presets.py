"""Picks a model's defaults by the data and the device."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from genexp.data.dataset import Dataset
from genexp.data.likeness import are_alike
from genexp.errors import UserError, suggest
from genexp.runs.config_tree import Config

CONDITIONS = (
    *("kind", "min_count", "max_count", "min_side", "max_side"),
    *("labels", "palette", "alike", "device", "pretrained", "unless_typed"),
)


@dataclass
class Traits:
    """What a preset's conditions can ask. Each is found only when it is asked, and is then kept in `seen`."""

    config: Config
    choices: dict[str, Any]  # of the config groups
    typed: list[str]  # the overrides
    read_data: Callable[[], Dataset | None]
    seen: dict[str, Any] = field(default_factory=dict)

    def picked(self, presets: dict[str, Config | None]) -> list[str]:
        return [
            name
            for name, conditions in presets.items()
            if all(self._holds(*condition) for condition in (conditions or {}).items())
        ]

    def _holds(self, name: str, wanted: Any) -> bool:
        if name == "unless_typed":
            return wanted not in self.typed
        if name == "pretrained":
            return self._trait(f"weights of {wanted}", lambda: self.data is not None and _has_weights(wanted))
        bound, _, measured = name.partition("_")
        if bound in ("min", "max") and measured in ("count", "side"):
            value = self._trait(measured, getattr(self, measured))
            return value is not None and (value >= wanted if bound == "min" else value <= wanted)
        if name in ("kind", "labels", "palette", "alike", "device"):
            value = self._trait(name, getattr(self, name))
        elif name in self.choices:
            value = self.choices[name]
        else:
            raise UserError(f"A preset has the unknown condition '{name}'. {suggest(name, CONDITIONS)}")
        return value in wanted if isinstance(wanted, list) else value == wanted

    def _trait(self, name: str, find: Callable[[], Any]) -> Any:
        if name not in self.seen:
            self.seen[name] = find()
        return self.seen[name]

    @cached_property
    def data(self) -> Dataset | None:
        return self.read_data()

    def kind(self) -> str:
        if self.config["kind"] != "auto" or self.data is None:
            return "pictures" if self.config["kind"] == "auto" else self.config["kind"]
        pictures = [each for each in self.data.spec.fields.values() if each.kind == "picture"]
        if not pictures:
            return self.data.spec.form
        return "photos" if all(each.is_photo for each in pictures) else "pictures"

    def count(self) -> int | None:
        return self.data.count("train") if self.data else None

    def side(self) -> int | None:
        fields = self.data.spec.fields.values() if self.data else ()
        return max((max(each.shape[1:]) for each in fields if each.kind == "picture"), default=None)

    def labels(self) -> bool:
        return self.data is not None and "label" in self.data.spec

    def palette(self) -> bool:
        return self.data is not None and any(each.palette for each in self.data.spec.fields.values())

    def alike(self) -> bool:
        return self.data is not None and "a" in self.data.spec and are_alike(self.data)

    def device(self) -> str:
        import torch

        return (
            "cuda" if self.config["trainer"]["accelerator"] != "cpu" and torch.cuda.is_available() else "cpu"
        )


def _has_weights(name: str) -> bool:
    from genexp.networks.weights import weights_at_hand

    return weights_at_hand(name)
