"""Successive halving: at each rung, only the best third of the settings trains on."""

import math
from dataclasses import replace

from genexp.console import log
from genexp.runs.config_tree import Config
from genexp.runs.folder import RunFolder
from genexp.runs.records import best_of
from genexp.runs.validation import checked_section
from genexp.sweeps.compare import by_data, rank
from genexp.sweeps.runs import Run, read_run
from genexp.training.settings import TrainerSettings

RUNGS = (1 / 5, 2 / 5, 3 / 5)  # shares of a run
REDUCTION = 3
FEWEST_SURVIVORS = 2


def step_at(config: Config, share: float) -> int:
    """The first validation from that share of a run on. So a survivor validates just as its unpruned twin."""
    trainer = checked_section(TrainerSettings, config["trainer"], "trainer")
    interval = trainer.validation_interval
    return min(trainer.max_steps, math.ceil(round(share * trainer.max_steps / interval, 6)) * interval)


def as_at(folder: RunFolder, share: float) -> Run:
    """The run with the best scores that it had at a rung, however far it has come since."""
    run = read_run(folder)
    progress, score = run.progress, str(run.progress.score)
    if progress.status in ("failed", "diverged") and not progress.validations:
        return run
    step = step_at(folder.config(), share)
    best = best_of(
        [v for v in progress.validations if v.step <= step], score, progress.modes.get(score, "min")
    )
    is_sound = progress.step >= step or progress.status == "finished"
    return replace(run, metrics=best.metrics if best else {}, status="finished" if is_sound else run.status)


def survivors(folders: list[RunFolder], share: float) -> list[RunFolder]:
    """A setting's seeds go on or stop together. Those that stop are marked."""
    kept: list[RunFolder] = []
    for runs in by_data([as_at(folder, share) for folder in folders if folder.holds_run()]):
        ranking = rank(runs)
        groups = [group for group in ranking.groups if group.scores or not ranking.score]
        count = (
            max(FEWEST_SURVIVORS, math.ceil(len(ranking.groups) / REDUCTION))
            if ranking.score
            else len(groups)
        )
        kept += [run.folder for group in groups[:count] for run in group.runs if run.status == "finished"]
        said = f"{min(count, len(groups))} of {len(ranking.groups)} settings go on" if ranking.score else None
        log.info(
            f"\nAt {share:.0%} of the steps, {said or f'nothing is pruned. {ranking.verdict}'.rstrip('.')}."
        )
    for folder in folders:
        if folder not in kept:
            mark_pruned(folder)
    return kept


def mark_pruned(folder: RunFolder) -> None:
    if folder.holds_run() and folder.progress().status == "paused":
        folder.update_progress(status="pruned")
