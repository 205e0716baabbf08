"""What a data set says about itself. A model is built from this, and a checkpoint stores it."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

Form = Literal["pictures", "points", "sound", "paired", "unpaired"]
Fit = Literal["crop", "pad"]
Colour = tuple[int, ...]

SMALLEST_PHOTO = 32  # pixels a side


@dataclass(frozen=True)
class Field:
    """One named tensor of a batch.

    | kind      | shape of an item | in a batch                               |
    |-----------|------------------|------------------------------------------|
    | `picture` | (C, H, W)        | float32 in [-1, 1]                       |
    | `points`  | (D,)             | float32, in the data's own units         |
    | `sound`   | (1, T)           | float32 in [-1, 1], zero after `length`  |
    | `labels`  | (attributes,)    | int64, an index into each vocabulary     |
    """

    kind: Literal["picture", "points", "sound", "labels"]
    shape: tuple[int, ...]
    palette: tuple[Colour, ...] = ()  # if given, every pixel is one of these colours (0 to 255)
    background: Colour = (255, 255, 255)  # what transparency was composited on
    fit: Fit = "crop"  # how a picture of another shape was brought to this one
    sample_rate: int = 0
    vocabularies: dict[str, tuple[str, ...]] = field(default_factory=dict)  # attribute -> its values
    modes: tuple[tuple[float, ...], ...] = ()  # centres of a known mixture of points
    mode_sigma: float = 0.0
    extent: float = 0.0  # of a known distribution in the plane: histograms span -extent to extent
    columns: tuple[str, ...] = ()  # the names of a point's numbers
    own_range: tuple[float, ...] = ()  # of measurements: the values that -1 and 1 stand for
    own_type: str = ""  # of measurements: their NumPy type
    bands: tuple[int, ...] = ()  # of measurements: which of a file's bands are the channels, if not all
    mask: bool = False  # the values name classes, so resizing must not mix them

    @property
    def value_range(self) -> tuple[float, float] | None:
        return (-1.0, 1.0) if self.kind in ("picture", "sound") else None

    @property
    def is_photo(self) -> bool:
        return self.kind == "picture" and min(self.shape[1:]) >= SMALLEST_PHOTO and not self.palette

    @property
    def class_counts(self) -> tuple[int, ...]:
        return tuple(len(values) for values in self.vocabularies.values())


@dataclass(frozen=True)
class DataSpec:
    """The fields of a batch: `x` and perhaps `label`; or, with two domains, `a` and `b` and perhaps
    `label_a` and `label_b`. A batch of sound also holds `length`, each window's count of real samples."""

    form: Form
    fields: dict[str, Field]

    def __getitem__(self, name: str) -> Field:
        return self.fields[name]

    def __contains__(self, name: str) -> bool:
        return name in self.fields

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, plain: dict[str, Any]) -> "DataSpec":
        """The inverse of `to_dict`, also after a trip through JSON."""
        return cls(plain["form"], {name: Field(**_tuples(item)) for name, item in plain["fields"].items()})


def _tuples(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _tuples(item) for key, item in value.items()}
    return tuple(map(_tuples, value)) if isinstance(value, list | tuple) else value
