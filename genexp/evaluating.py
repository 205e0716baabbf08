"""Sets a trained run beside its held-out data."""

import math
from pathlib import Path
from typing import Any

from genexp.config.changes import changed
from genexp.config.overrides import Overrides, as_arguments
from genexp.data.dataset import Split
from genexp.errors import UserError
from genexp.evaluation import report
from genexp.evaluation.context import EvalContext
from genexp.evaluation.media import suffix_of
from genexp.evaluation.settings import EvaluationSettings
from genexp.files import fresh_path
from genexp.runs.build import build_data
from genexp.runs.checkpoint import checkpoint_of, read_checkpoint
from genexp.runs.loading import model_of
from genexp.runs.trained_data import require_same_data
from genexp.runs.trust import FOR_SCORING
from genexp.runs.validation import checked_section

SAMPLES = 5000


def evaluate(
    run: str | Path,
    overrides: Overrides = (),
    *,
    split: Split = "test",
    seed: int = 0,
    device: str = "auto",
    trust: bool = False,
    out: str | Path | None = None,
) -> dict[str, Any]:
    """Every score that applies, under `metrics`, with the split and counts. Figures are saved in `out`."""
    overrides = as_arguments(overrides)
    for override in overrides:
        if not override.startswith(("evaluation.", "data.")):
            raise UserError(f"{override} has no effect on scores. Only evaluation.* and data.* can change.")
    path = checkpoint_of(run)
    checkpoint = read_checkpoint(path, trust, FOR_SCORING)
    samples = max(SAMPLES, checkpoint.config["evaluation"]["samples"])
    config = changed(checkpoint.config, [f"evaluation.samples={samples}", *overrides])
    settings = checked_section(EvaluationSettings, config["evaluation"], "evaluation")
    data = build_data(config)
    cure = "Its held-out items may not be held out. Put it back, or say where it is with data.path=P."
    require_same_data(data, config, checkpoint, cure)
    if data.count(split) < 2:
        raise UserError(f"This data is too small to have a {split} split. Try --split train.")
    context = EvalContext(model_of(checkpoint, device), data, split, settings, thorough=True, seed=seed)
    metrics = {
        name: value if math.isfinite(value) else None for name, value in report.scores(context).items()
    }
    if out:
        out = Path(out).expanduser()
        out.mkdir(parents=True, exist_ok=True)
        for name, media in report.figures(context).items():
            media.save(fresh_path(out / f"{name}{suffix_of(media)}"))
    return {
        "checkpoint": str(path),
        "step": checkpoint.step,
        "split": split,
        "counts": context.counts,
        "metrics": metrics,
    }
