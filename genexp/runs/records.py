"""What a run says about itself: run.json and metrics.json."""

import math
from typing import Any, Literal

from pydantic import BaseModel

from genexp.runs.migrations import FORMAT_VERSION
from genexp.runs.modes import Mode, cost

Status = Literal["running", "finished", "interrupted", "diverged", "failed", "paused", "pruned"]


class Change(BaseModel):
    """Overrides given to `resume`."""

    step: int
    before: dict[str, Any]  # each key's value until that step


class Provenance(BaseModel):
    """run.json: how a run came about."""

    format_version: int = FORMAT_VERSION
    command: str | None = None
    choices: dict[str, Any] = {}  # of the config groups
    overridden: list[str] = []  # the keys that were typed
    varied: list[str] = []  # those that its sweep ranged over
    user_keys: list[str] = []  # those, and the keys of the user's own files
    presets: list[str] = []
    traits: dict[str, Any] = {}  # of the data and the device, by which the presets were picked
    config_folders: list[str] = []
    git: dict[str, Any] | None = None  # of the user's own code
    versions: dict[str, str] = {}
    fingerprint: str | None = None  # of the data, once it has been read
    data: dict[str, Any] = {}  # enough of it to say what has changed
    changes: list[Change] = []
    logger_ids: dict[str, str | int] = {}
    arguments: list[str] | None = None  # of a lecture's arm


class Validation(BaseModel):
    step: int
    metrics: dict[str, float]
    counts: dict[str, int] = {}  # of the items behind the scores
    real: dict[str, float] = {}  # what real items score
    untranslated: dict[str, float] = {}  # what a translator's inputs score as they are
    margin: float = 0.0  # it still counts as the best if the deciding score is worse by up to this share


class Progress(BaseModel):
    """metrics.json: how far a run has come, and how good it is."""

    status: Status = "running"
    error: str | None = None
    stopped_by: str | None = None  # what ended a finished run before trainer.max_steps
    step: int = 0
    metrics: dict[str, float] = {}  # the latest scores and losses
    score: str | None = None  # the name of the deciding one
    modes: dict[str, Mode] = {}
    best: Validation | None = None
    validations: list[Validation] = []

    @property
    def is_out_of_time(self) -> bool:
        return self.status == "finished" and self.stopped_by == "max_time"


def best_of(validations: list[Validation], score: str, mode: Mode) -> Validation | None:
    """The earliest with the best `score`, or the latest that is within its margin of that."""
    best, lowest = None, math.inf
    for validation in (each for each in validations if score in each.metrics):
        value = cost(validation.metrics[score], mode)
        if value < lowest + (validation.margin * abs(lowest) if best else 0):
            best, lowest = validation, min(lowest, value)
    return best
