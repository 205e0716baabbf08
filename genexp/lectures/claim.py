"""A claim of the lectures, as a YAML file describes it."""

import shlex
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ValidationError, model_validator

from genexp.errors import UserError, suggest
from genexp.lectures.typesetting import QUOTED_SCORE, mathml, prose
from genexp.runs.modes import Mode
from genexp.runs.record_files import read_record

REAL = "real"  # in place of an arm: what real items score


def _valid_latex(text: str) -> str:
    for line in text.splitlines():
        mathml(line)
    return text


def _valid_prose(text: str) -> str:
    prose(text)
    return text


Latex = Annotated[str, AfterValidator(_valid_latex)]
Prose = Annotated[str, AfterValidator(_valid_prose)]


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
    enough: float | None = None  # the report names each seed that falls short of it; no part of the verdict

    @property
    def mode(self) -> Mode:
        from genexp.evaluation.report import mode_of

        return mode_of(self.score) if self.goal == "auto" else self.goal


class Chart(_Strict):
    """Scores or logged values of every arm, or one of the built-in diagrams."""

    caption: Prose
    of: dict[str, str] = {}  # each value's name, and its label
    by: Literal["step", "seed"] = "step"
    arms: list[str] = []  # by default all
    axis: str = ""  # by default the first label
    logarithmic: bool = False
    diagram: Literal["generator_losses", "kl_penalty"] | None = None

    @model_validator(mode="after")
    def _has_one_subject(self) -> Self:
        if bool(self.of) == bool(self.diagram):
            raise ValueError("a chart needs either 'of' or 'diagram'")
        return self

    def shows(self, arm: str) -> bool:
        return not self.arms or arm in self.arms


class Scale(_Strict):
    needs: list[str] = []  # files or folders under the data folder
    common: str  # `{data}` stands for the data folder
    arms: dict[str, str] = {}  # overrides in place of an arm's own


class Report(_Strict):
    """What is judged and shown, all of which may change with the data."""

    setup: Prose = ""  # what is trained, on what
    tests: list[Test] = []
    scores: dict[str, Prose] = {}  # those to show, and what each means
    figures: dict[str, Prose] = {}  # those to show, and how to read each
    charts: list[Chart] = []
    explanation: list[Prose] = []  # paragraphs, which may quote {{ARM.SCORE}}
    note: Prose = ""


class RealScale(Scale, Report):
    pass


class Claim(Report):
    name: str
    number: int | None = None
    part: str = ""  # of the lectures
    claim: str
    idea: Prose
    formula: str = ""  # plain text
    equations: dict[Prose, Latex] = {}  # after the words that introduce each; it may wrap between lines
    common: str  # overrides for every arm
    arms: dict[str, Arm]
    transposed: list[str] = []  # wide grids of pictures to stand upright, so that many arms fit side by side
    animate: bool = False  # show the figures over the course of training
    real: RealScale | None = None  # the lecture's own data, sized for a CPU
    full: Scale | None = None  # and for a GPU
    _folder_suffix: str = ""

    @model_validator(mode="after")
    def _names_its_own_arms(self) -> Self:
        reports: list[Report] = [self, self.real] if self.real else [self]
        named = {name for report in reports for test in report.tests for name in (test.arm, test.beats)}
        named |= {arm for report in reports for arm, _ in _quoted_in(report)} - {REAL}
        named |= {arm for report in reports for chart in report.charts for arm in chart.arms}
        named |= {arm.after for arm in self.arms.values() if arm.after}
        named |= {name for scale in (self.real, self.full) if scale for name in scale.arms}
        for name in named - self.arms.keys():
            raise ValueError(f"there is no arm '{name}'. {suggest(name, self.arms)}")
        for name, arm in self.arms.items():
            if not name.isidentifier() or (arm.after and self.arms[arm.after].after):
                raise ValueError(f"'{name}' must be one word, and may follow only an arm that follows none")
        return self

    @property
    def folder_name(self) -> str:
        return self.name + self._folder_suffix

    def overrides(self, arm: str) -> list[str]:
        return shlex.split(f"{self.common} {self.arms[arm].overrides}")

    def scores_needed(self) -> list[tuple[str, str]]:
        """Each arm and score that a test or the explanation names."""
        tested = [((t.arm, t.score), (t.beats, t.their_score or t.score)) for t in self.tests]
        return list(dict.fromkeys([*(each for pair in tested for each in pair), *_quoted_in(self)]))

    def scale(self, name: str) -> Scale | None:
        return {"real": self.real, "full": self.full}.get(name)

    def lacks(self, name: str, data: Path) -> list[str]:
        scale = self.scale(name)
        return [path for path in scale.needs if not (data / path).exists()] if scale else []

    def at_scale(self, name: str, data: Path) -> "Claim":
        """With the lecture's own data if it is there; else as it is, with a note that says so."""
        if (scale := self.scale(name)) is None:
            return self
        if missing := self.lacks(name, data):
            note = f"{self.note} Run at the default scale, since the data folder has no {', '.join(missing)}."
            return self.model_copy(update={"note": note.strip()})
        arms = {
            n: arm.model_copy(update={"overrides": scale.arms.get(n, arm.overrides)})
            for n, arm in self.arms.items()
        }
        # The full scale has the real one's data, and so its words. Without them, the default's would mislead.
        words: dict[str, object] = {"explanation": [], "setup": ""}
        if self.real:
            words |= {k: getattr(self.real, k) for k in self.real.model_fields_set & set(Report.model_fields)}
        common = scale.common.replace("{data}", shlex.quote(str(data)))
        scaled = self.model_copy(update=words | {"common": common, "arms": arms})
        # Apart from the default scale's runs, so that one --out serves both and shares the other claims.
        scaled._folder_suffix = "_real" * (name == "real")
        return scaled


def _quoted_in(report: Report) -> list[tuple[str, str]]:
    return [(m["arm"], m["score"]) for text in report.explanation for m in QUOTED_SCORE.finditer(text)]


def _in_order(claims: Iterable[Claim]) -> list[Claim]:
    return sorted(claims, key=lambda claim: (claim.number is None, claim.number or 0))


def built_in_claims() -> list[Claim]:
    return _in_order(map(_read, sorted(Path(str(files("genexp.conf") / "lecture")).glob("*.yaml"))))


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
    return _in_order({claim.name: claim for claim in found}.values())


def _read(path: Path) -> Claim:
    try:
        return Claim.model_validate(read_record(path) | {"name": path.stem})
    except ValidationError as error:
        problem = error.errors()[0]
        raise UserError(f"{path}: {'.'.join(map(str, problem['loc'])) or 'arms'}: {problem['msg']}") from None
