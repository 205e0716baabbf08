"""What a sweep's command ranges over, and the cells that it is made of: one job's overrides each."""

import math
import re
from functools import cached_property
from hashlib import blake2b
from itertools import islice, product
from typing import Any

from genexp.config.compose import Composer
from genexp.config.overrides import Override, key_of, parsed
from genexp.errors import UserError

MOST_JOBS = 10_000
LONGEST_NAME = 120  # bytes

Cell = list[str]


class Space:
    def __init__(self, composer: Composer) -> None:
        self.composer, self.hydra = composer, composer.hydra_settings()
        listed = [f"{key}={value}" for key, value in (self.hydra.sweeper.get("params") or {}).items()]
        latest = {each.key_or_group: each for each in parsed(listed + composer.overrides, composer.loader)}
        own = {key: each for key, each in latest.items() if not each.is_hydra_override()}
        self.swept = {key: each for key, each in own.items() if each.is_sweep_override()}
        self.fixed = [str(each.input_line) for key, each in own.items() if key not in self.swept]
        self.for_hydra = [str(each.input_line) for key, each in latest.items() if key not in own]
        self._missing: dict[tuple[str, ...], list[str]] = {}
        sweeper = self.hydra.runtime.choices["hydra/sweeper"]
        if sweeper not in ("basic", "optuna"):
            raise UserError(f"genexp has no use for hydra/sweeper={sweeper}. It takes basic and optuna.")
        self.is_search = sweeper == "optuna"
        if self.is_search:
            _refuse_beyond_limit(self.hydra.sweeper.n_trials)
        else:
            refuse_too_many(list(self.swept.values()))

    def choices(self, key: str) -> list[str]:
        return choices_of(self.swept[key])

    @cached_property
    def cells(self) -> list[Cell]:
        """Of a grid. A key that only some cells have is left out of the others, and each job comes once."""
        whole = [[*self.fixed, *values] for values in product(*map(self.choices, self.swept))]
        cells = {self.name_of(cell): cell for cell in map(self.fitted, whole)}
        known = {key_of(each) for cell in cells.values() for each in cell}
        if unknown := [each for each in whole[0] if key_of(each) not in known]:
            self.composer.preview(self.fitted(whole[0]) + unknown)  # which raises, and names the key
        return list(cells.values())

    def fitted(self, cell: Cell) -> Cell:
        """Without the keys that its choice of groups lacks."""
        # Only these decide which keys there are, so one composition serves many cells.
        shape = tuple(
            each for each in cell if re.fullmatch(r"(?!seed$|note$)\w+|data\.(path|size)", key_of(each))
        )
        if shape not in self._missing:
            self._missing[shape] = self.composer.missing_keys(cell)
        return [each for each in cell if key_of(each) not in self._missing[shape]]

    def name_of(self, cell: Cell) -> str:
        return job_name(cell, list(self.swept))


def refuse_too_many(swept: list[Override]) -> None:
    if not all(each.is_discrete_sweep() for each in swept):
        raise UserError("A range of real numbers needs a search: add hydra/sweeper=optuna to `genexp train`.")
    _refuse_beyond_limit(math.prod(sum(1 for _ in islice(o.sweep_iterator(), MOST_JOBS + 1)) for o in swept))


def _refuse_beyond_limit(jobs: int) -> None:
    if jobs > MOST_JOBS:
        raise UserError(f"This sweep has more than {MOST_JOBS:,} jobs, which is the most. Take fewer values.")


def choices_of(swept: Override) -> list[str]:
    """The overrides that it stands for."""
    return [f"{swept.get_key_element()}={value}" for value in swept.sweep_string_iterator()]


def values_of(cell: Cell) -> dict[str, Any]:
    return {override.key_or_group: override.value() for override in parsed(cell)}


def job_name(cell: Cell, varied: list[str]) -> str:
    """Such as `module.lr=0.001,seed=2`."""
    values = values_of([each for each in cell if key_of(each) in varied])
    name = ",".join(f"{key}={values[key]}".replace(", ", ",") for key in varied if key in values) or "job"
    safe = re.sub(r"[^\w.,=+\[\]-]", "_", name)
    if safe == name and len(safe.encode()) <= LONGEST_NAME:
        return safe
    tail = safe.encode()[-LONGEST_NAME:].decode(errors="ignore").lstrip(".")
    return f"{tail}_{blake2b(name.encode(), digest_size=3).hexdigest()}"
