"""Validates a run and writes its folder. Only rank 0 has a recorder."""

import math
import time
from pathlib import Path
from typing import Any

from genexp.console import log
from genexp.data.dataset import Dataset
from genexp.evaluation import report
from genexp.evaluation.context import EvalContext
from genexp.evaluation.media import show
from genexp.files import fresh_path, replacing
from genexp.models.base import Model
from genexp.runs.checkpoint import Checkpoint
from genexp.runs.folder import RunFolder
from genexp.runs.goals import best_of
from genexp.training.job import Job, require_score
from genexp.training.lightning.tensorboard import Board

SECONDS_BETWEEN_FIGURES = 60
MOST_TIME_FOR_FIGURES = 0.03  # as a share of the run


class Recorder:
    def __init__(self, job: Job, folder: RunFolder) -> None:
        self.job, self.folder, self.evaluation = job, folder, job.settings.evaluation
        step = job.resumed.step if job.resumed else 0
        self.board = Board(folder, job.config, step)
        self.losses = {name: v for name, v in folder.read("metrics.json")["metrics"].items() if "/" in name}
        self.validations: list[dict[str, Any]] = []
        # Scores measured another way cannot be set beside new ones.
        if job.resumed and job.resumed.config["evaluation"] == job.config["evaluation"]:
            self.validations = list(job.resumed.validations)
        elif folder.best.exists():
            kept = folder.best.rename(fresh_path(folder.best.with_stem("earlier_best")))
            log.warning(f"Evaluation has changed, so the scores start anew. The best so far is {kept}.")
        self.draw_at = time.monotonic() + SECONDS_BETWEEN_FIGURES  # unless a validation comes first
        self.can_score = job.can_score
        if not self.can_score:
            log.warning("There is too little data to hold any out, so best.ckpt is the last checkpoint.")

    def show_inputs(self, batch: dict[str, Any], data: Dataset, step: int) -> None:
        fields = {name: field for name, field in data.spec.fields.items() if field.kind != "labels"}
        limits = {"picture": 64, "sound": 4, "points": None}
        self.board.media({f"real_{n}": show(batch[n][: limits[f.kind]], f) for n, f in fields.items()}, step)

    def draw(self, model: Model, step: int) -> None:
        began = time.monotonic()
        self.board.media(report.figures(self._context(model)), step)
        took = time.monotonic() - began
        self.draw_at = began + max(SECONDS_BETWEEN_FIGURES, took / MOST_TIME_FOR_FIGURES)

    def _context(self, model: Model) -> EvalContext:
        return EvalContext(model, self.job.data, "val" if self.can_score else "train", self.evaluation)

    def validate(self, model: Model, step: int) -> None:
        self.draw(model, step)
        if not self.can_score:
            return
        context = self._context(model)
        scores = report.scores(context)
        name = self.evaluation.score
        require_score(name, scores)
        self.board.scalars({f"val/{key}": value for key, value in scores.items()}, step)
        finite = {key: value for key, value in scores.items() if math.isfinite(value)}
        self.validations.append({"step": step, "metrics": finite, "counts": context.counts})
        log.info(f"step {step}: {name} {scores[name]:.4g}")

    def save(self, model: Model, step: int, training: dict[str, Any]) -> None:
        self.board.flush()  # first, so that a kill leaves no gap in the curves
        job = self.job
        weights = dict(model.state_dict())
        content = Checkpoint(
            step, job.config, job.data.spec.to_dict(), job.origin, weights, self.validations, training
        ).to_bytes()
        self.folder.last.parent.mkdir(exist_ok=True)
        _write(self.folder.last, content)
        if self._is_best(step):
            _write(self.folder.best, content)

    def mend_best(self, step: int) -> None:
        """A kill between the two writes of `save` leaves best.ckpt behind."""
        if self._is_best(step) and self.folder.last.exists():
            _write(self.folder.best, self.folder.last.read_bytes())

    def write_status(self, status: str, step: int) -> None:
        latest = self.validations[-1]["metrics"] if self.validations else {}
        losses = {name: value for name, value in self.losses.items() if math.isfinite(value)}
        record = {"status": status, "step": step, "metrics": latest | losses, "score": self.evaluation.score}
        self.folder.write("metrics.json", record | {"best": self._best(), "validations": self.validations})

    def _best(self) -> dict[str, Any] | None:
        return best_of(self.validations, self.evaluation.score, self.evaluation.goal)

    def _is_best(self, step: int) -> bool:
        best = self._best()
        return best is None or best["step"] == step


def _write(path: Path, content: bytes | memoryview) -> None:
    with replacing(path) as file:
        file.write(content)
