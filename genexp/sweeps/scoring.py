"""Scores many runs, or one under many settings, without training."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from genexp.config.overrides import key_of, parsed, protected
from genexp.console import log
from genexp.errors import UserError
from genexp.evaluating import SAMPLES, evaluate
from genexp.runs.evaluations import stored_evaluation
from genexp.sweeps.compare import NO_CANDIDATE
from genexp.sweeps.runs import Run
from genexp.sweeps.space import choices_of, refuse_too_many, values_of


def evaluated(runs: list[Run], overrides: Sequence[str], sweeping: bool, **options: Any) -> list[Run]:
    """Each run under each combination of the overrides, with the scores of `evaluate` as its own.

    `options` are those of `evaluate`. A result that is stored with a run is not computed again.
    """
    ranges = parsed([protected(each, sweeping) for each in overrides])
    for each in (each for each in ranges if each.is_sweep_override() and not sweeping):
        raise UserError(f"{each.input_line} names several values. Add -m to sweep over them.")
    refuse_too_many([each for each in ranges if each.is_sweep_override()])
    values = [choices_of(each) if each.is_sweep_override() else [str(each.input_line)] for each in ranges]
    # Parsing marked the sampler's keys as new ones, which `evaluate` does again.
    cells = [
        [each.removeprefix("++") if "sampler." in each else each for each in cell]
        for cell in product(*values)
    ]
    return [_evaluated(run, cell, options) for run in runs for cell in cells]


def _evaluated(run: Run, cell: list[str], options: dict[str, Any]) -> Run:
    overridden = run.provenance.overridden + [key_of(each) for each in cell]
    run = replace(
        run,
        metrics={},
        settings=run.settings | values_of(cell),
        provenance=run.provenance.model_copy(update={"overridden": overridden}),
    )
    if run.status in NO_CANDIDATE or not run.folder.best.exists():
        return run
    result = stored_evaluation(run.folder, cell, options["split"], options.get("seed", 0))
    if result is None:
        log.info(f"Scoring {' '.join([run.folder.path.name, *cell])}")
        result = evaluate(run.folder.path, cell, **options)
    finite = {name: value for name, value in result["metrics"].items() if value is not None}
    samples, importance_samples = run.yardstick
    # Whatever the command sets is meant to be compared.
    yardstick = (
        None if "evaluation.samples" in values_of(cell) else max(SAMPLES, samples),
        None if "evaluation.importance_samples" in values_of(cell) else importance_samples,
    )
    return replace(run, metrics=finite, modes=result["modes"], yardstick=yardstick)
