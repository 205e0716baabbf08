"""A search by Optuna. Its history is the jobs' folders, from which a resumed search goes on."""

from typing import TYPE_CHECKING, Any

from hydra.core.override_parser.types import IntervalSweep, RangeSweep
from omegaconf import OmegaConf

from genexp.config.overrides import key_of
from genexp.errors import UserError
from genexp.runs.folder import RunFolder
from genexp.runs.instantiate import instantiate
from genexp.runs.modes import cost
from genexp.runs.record_files import write_record
from genexp.sweeps.pruning import REDUCTION, RUNGS, as_at, mark_pruned
from genexp.sweeps.runs import read_run
from genexp.sweeps.space import Cell, Space, values_of

if TYPE_CHECKING:
    from genexp.sweeps.sweep import Sweep

RESULTS_FILE = "optimization_results.yaml"


def search(sweep: "Sweep", at_once: int) -> None:
    try:
        import optuna
    except ImportError:
        raise UserError("A search needs Optuna: pip install optuna") from None
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    space, record = sweep.space, sweep.record
    pruner = optuna.pruners.SuccessiveHalvingPruner(min_resource=1, reduction_factor=REDUCTION)
    study, ranges = optuna.create_study(pruner=pruner), _ranges(space, optuna.distributions)
    if record.trials is None:  # a search of format 1 did not list them
        record.trials = [
            [f"{key}={read_run(job).first_settings[key]}" for key in ranges] for job in sweep.jobs()
        ]
    while (done := len(study.trials)) < space.hydra.sweeper.n_trials:
        numbers = range(done, min(done + at_once, space.hydra.sweeper.n_trials))
        trials = [_asked(study, ranges, space, record.trials, number) for number in numbers]
        record.write(sweep.path)
        going = {trial: space.fitted([*space.fixed, *record.trials[trial.number]]) for trial in trials}
        for rung, share in enumerate(RUNGS if sweep.prunes else ()):
            sweep.train(list(going.values()), share, f"trials from {done + 1}")
            for trial, cell in going.items():
                trial.report(_cost(sweep.folder_of(cell), share), REDUCTION**rung)
            for trial in [trial for trial in going if trial.should_prune()]:
                mark_pruned(sweep.folder_of(going.pop(trial)))
                study.tell(trial, state=optuna.trial.TrialState.PRUNED)
        sweep.train(list(going.values()), None, f"trials from {done + 1}")
        for trial, cell in going.items():
            study.tell(trial, _cost(sweep.folder_of(cell), 1.0))
    best = record.trials[study.best_trial.number]
    run = read_run(sweep.folder_of(space.fitted([*space.fixed, *best])))
    results = {"best_params": values_of(best), "best_value": run.metrics.get(str(run.progress.score))}
    write_record(sweep.path / RESULTS_FILE, {"name": "optuna"} | results)


def _ranges(space: Space, distributions: Any) -> dict[str, Any]:
    def of(key: str) -> Any:
        swept = space.swept[key].value()
        if isinstance(swept, IntervalSweep):
            is_whole = isinstance(swept.start, int) and isinstance(swept.end, int)
            kind = distributions.IntDistribution if is_whole else distributions.FloatDistribution
            return kind(swept.start, swept.end, log="log" in swept.tags)
        if isinstance(swept, RangeSweep) and isinstance(values := swept.range(), range) and values.step > 0:
            return distributions.IntDistribution(values[0], values[-1], step=values.step)
        return distributions.CategoricalDistribution(space.choices(key))

    try:
        return {key: of(key) for key in space.swept}
    except ValueError as error:
        raise UserError(f"A range cannot be searched: {error}") from None


def _asked(study: Any, ranges: dict[str, Any], space: Space, asked: list[Cell], number: int) -> Any:
    """The study's next trial: the one that was asked for before, if there was one."""
    if number < len(asked):
        values = {key: values_of([each])[key] for each in asked[number] if (key := key_of(each)) in ranges}
        for key in (key for key in values if hasattr(ranges[key], "choices")):
            same = (choice for choice in ranges[key].choices if values_of([choice])[key] == values[key])
            values[key] = next(same, ranges[key].choices[0])
        study.enqueue_trial(values)
    sampler: Any = OmegaConf.to_container(space.hydra.sweeper.sampler)
    study.sampler = instantiate(
        sampler | {"seed": (sampler["seed"] or 0) * 2**16 + number}, "hydra.sweeper.sampler"
    )
    trial = study.ask(ranges)
    if number == len(asked):
        overrides = (
            value if isinstance(value, str) else f"{space.swept[key].get_key_element()}={value}"
            for key, value in trial.params.items()
        )
        asked.append(list(overrides))
    return trial


def _cost(folder: RunFolder, share: float) -> float:
    """A job that failed is the worst."""
    run = as_at(folder, share)
    score = str(run.progress.score)
    is_scored = run.status == "finished" and score in run.metrics
    return cost(run.metrics[score], run.progress.modes[score]) if is_scored else float("inf")
