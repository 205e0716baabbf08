"""Sets a trained run beside its held-out data."""

import math
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from genexp.data.cache import key_of, stamp_of
from genexp.data.dataset import Split
from genexp.errors import UserError
from genexp.evaluation import report
from genexp.evaluation.context import EvalContext
from genexp.evaluation.media import suffix_of
from genexp.evaluation.settings import EvaluationSettings
from genexp.inference.output import Output
from genexp.inference.writing import media_file
from genexp.loading import override
from genexp.runs.build import LOADER_KEYS
from genexp.runs.checkpoint import Checkpoint, checkpoint_of, read_checkpoint
from genexp.runs.evaluations import store_evaluation
from genexp.runs.folder import RunFolder
from genexp.runs.loading import model_of
from genexp.runs.trained_data import data_to_score
from genexp.runs.trust import FOR_SCORING
from genexp.runs.validation import checked_section
from genexp.unused import chosen_by_user, no_effect

if TYPE_CHECKING:
    from genexp.config.overrides import Overrides

SAMPLES = 5000


def evaluate(
    run: str | Path,
    overrides: "Overrides" = (),
    *,
    split: Split = "test",
    seed: int = 0,
    device: str = "auto",
    trust: bool = False,
    out: str | Path | None = None,
) -> dict[str, Any]:
    """Every score that applies, under `metrics`; what real items score, under `real`, or a translator's
    inputs, under `untranslated`; and which way each is better, under `modes`. Figures are saved in `out`."""
    path = checkpoint_of(run)
    stored = read_checkpoint(path, trust, FOR_SCORING)
    checkpoint = replace(stored, config=deepcopy(stored.config))
    section = checkpoint.config["evaluation"]
    section["samples"] = max(SAMPLES, section["samples"])
    typed = override(checkpoint, overrides, FOR_SCORING)
    with chosen_by_user(typed):
        context = _context(checkpoint, stored, split, seed, device)
        modes = report.check(context)
        if not (out or report.draws_samples(context)):
            for key in (key for key in typed if key.startswith("sampler.")):
                no_effect(key, "no score of this model is of samples, and there is no --out for figures")
    work = str(path.resolve()), stamp_of(path), key_of(checkpoint.config), split, seed
    output = Output(Path(out).expanduser(), *work, config=checkpoint.config) if out else None
    scores = report.scores(context)
    if output:
        figures = report.figures(context)
        with output:
            output.write(media_file(name, name + suffix_of(media), media) for name, media in figures.items())
    result = {
        "checkpoint": str(path),
        "step": checkpoint.step,
        "split": split,
        "counts": context.counts,
        "score": context.settings.score,
        "metrics": {name: value if math.isfinite(value) else None for name, value in scores.items()},
        **report.baselines(context),
        "modes": modes,
    }
    if path == (folder := RunFolder(path.parent.parent)).best and folder.holds_run():
        store_evaluation(folder, _as_list(overrides), seed, result)
    return result


def _context(checkpoint: Checkpoint, stored: Checkpoint, split: Split, seed: int, device: str) -> EvalContext:
    config = checkpoint.config
    for key in LOADER_KEYS:
        no_effect(f"data.{key}", "it changes only the batches of training")
    settings = checked_section(EvaluationSettings, config["evaluation"], "evaluation")
    model = model_of(checkpoint, device)
    cure = "Its held-out items may not be held out. Put it back, or say where it is with data.path=P."
    data = data_to_score(config, stored, getattr(model, "condition_field", None) is not None, cure)
    if data.count(split) < 2:
        raise UserError(f"This data is too small to have a {split} split. Try --split train.")
    return EvalContext(model, data, split, settings, thorough=True, seed=seed)


def _as_list(overrides: "Overrides") -> list[str]:
    if not overrides:
        return []
    from genexp.config.overrides import as_arguments  # late: Hydra is slow to import

    return as_arguments(overrides)
