"""A claim of the lectures, as a YAML file describes it."""

import shlex
from importlib.resources import files
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ValidationError, model_validator

from genexp.errors import UserError, suggest
from genexp.runs.modes import Mode
from genexp.runs.record_files import read_record


class _Strict(BaseModel, extra="forbid"):
    pass


class Arm(_Strict):
    label: str
    overrides: str = ""
    after: str | None = None  # an arm whose run of the same seed this one starts from


class Test(_Strict):
    """`arm` has the better `score` than `beats` has."""

    score: str
    arm: str
    beats: str
    their_score: str | None = None  # where the control is a baseline that `beats` reports beside its own
    goal: Literal["auto", "min", "max"] = "auto"
    logarithmic: bool = False  # for a score that ranges over orders of magnitude

    @property
    def mode(self) -> Mode:
        from genexp.evaluation.report import mode_of

        return mode_of(self.score) if self.goal == "auto" else self.goal


class FullScale(_Strict):
    needs: list[str] = []  # files or folders under the data folder
    common: str  # `{data}` stands for the data folder
    arms: dict[str, str] = {}  # overrides in place of an arm's own


class Claim(_Strict):
    name: str
    number: int | None = None
    claim: str
    idea: str
    formula: str = ""
    common: str  # overrides for every arm
    arms: dict[str, Arm]
    tests: list[Test] = []
    scores: dict[str, str] = {}  # those to show, and what each means
    figures: dict[str, str] = {}  # those to show, and how to read each
    animate: bool = False  # show the figures over the course of training
    note: str = ""
    full: FullScale | None = None

    @model_validator(mode="after")
    def _names_its_own_arms(self) -> Self:
        named = [name for test in self.tests for name in (test.arm, test.beats)]
        named += [arm.after for arm in self.arms.values() if arm.after] + list(
            self.full.arms if self.full else []
        )
        for name in set(named) - self.arms.keys():
            raise ValueError(f"there is no arm '{name}'. {suggest(name, self.arms)}")
        for name, arm in self.arms.items():
            if not name.isidentifier() or (arm.after and self.arms[arm.after].after):
                raise ValueError(f"'{name}' must be one word, and may follow only an arm that follows none")
        return self

    def overrides(self, arm: str) -> list[str]:
        return shlex.split(f"{self.common} {self.arms[arm].overrides}")

    def at_full_scale(self, data: Path) -> "Claim":
        """With the lecture's own data if it is there; else as it is, with a note that says so."""
        if self.full is None:
            return self
        if missing := [name for name in self.full.needs if not (data / name).exists()]:
            note = f"{self.note} Run at the default scale, since the data folder has no {', '.join(missing)}."
            return self.model_copy(update={"note": note.strip()})
        own = self.full.arms
        arms = {
            n: arm.model_copy(update={"overrides": own.get(n, arm.overrides)}) for n, arm in self.arms.items()
        }
        common = self.full.common.replace("{data}", shlex.quote(str(data)))
        return self.model_copy(update={"common": common, "arms": arms})


def built_in_claims() -> list[Claim]:
    claims = [_read(path) for path in Path(str(files("genexp.conf") / "lecture")).glob("*.yaml")]
    return sorted(claims, key=lambda claim: (claim.number is None, claim.number, claim.name))


def claims_named(names: list[str]) -> list[Claim]:
    """Each name is `all`, a built-in claim's name or number, or the path of a YAML file."""
    built_in, found = built_in_claims(), []
    for name in names:
        if matches := [claim for claim in built_in if name in ("all", claim.name, str(claim.number))]:
            found += matches
        elif Path(name).is_file():
            found.append(_read(Path(name)))
        else:
            raise UserError(
                f"There is no claim '{name}'. {suggest(name, ['all', *(c.name for c in built_in)])}"
            )
    return list({claim.name: claim for claim in found}.values())


def _read(path: Path) -> Claim:
    try:
        return Claim.model_validate(read_record(path) | {"name": path.stem})
    except ValidationError as error:
        problem = error.errors()[0]
        raise UserError(f"{path}: {'.'.join(map(str, problem['loc'])) or 'arms'}: {problem['msg']}") from None
