"""What a run tells its user, as it begins and when it has ended."""

from pathlib import Path
from typing import TYPE_CHECKING

from genexp.console import IN_NOTEBOOK, console, log
from genexp.inference.commands import commands_for
from genexp.runs.config_tree import Config
from genexp.runs.diagnosis import beside_baselines, diagnosis, shortfall
from genexp.runs.folder import SWEEP_FILE, RunFolder
from genexp.runs.instantiate import locate
from genexp.runs.records import Provenance
from genexp.runs.trust import FOR_SAMPLING, FOR_SCORING, trust_flag
from genexp.shell import quoted

if TYPE_CHECKING:
    from genexp.training.job import Job


def announce(job: "Job", folder: RunFolder) -> None:
    from genexp.data import summary
    from genexp.gpus import idle_card
    from genexp.training.devices import accelerator_of, uses_bf16

    trainer = job.settings.trainer
    if job.first_step >= trainer.max_steps:
        log.info("This run has reached its trainer.max_steps, so there is nothing to train.")
        return
    summary.announce(job.data)
    if not job.resumed:
        _announce_presets(job.provenance)
    if not job.can_score:
        log.warning("There is too little data to hold any out, so best.ckpt is the last checkpoint.")
    if trainer.accelerator == "auto" and accelerator_of(trainer) == "cpu" and (idle := idle_card()):
        log.warning(idle)
    size = sum(parameter.numel() for parameter in job.model.parameters())
    place = f"{accelerator_of(trainer)} in {'bf16' if uses_bf16(trainer, job.model) else 'fp32'}"
    verb = f"Resuming at step {job.first_step}:" if job.resumed else "Training"
    log.info(f"{verb} {type(job.model).__name__}, {size:,} weights, on {place}.")
    if not trainer.fast_dev_run:
        watched = folder.path.parent if (folder.path.parent / SWEEP_FILE).exists() else folder.path
        log.info(f"Watch it with: tensorboard --logdir {quoted(watched)}")


def _announce_presets(provenance: Provenance) -> None:
    traits = provenance.traits
    for name in (name for name, found in traits.items() if name.startswith("weights of") and not found):
        log.warning(f"The pretrained {name} could not be had, so this run does without them.")
    if provenance.presets:
        asked = ", ".join(
            f"{name} {value}" for name, value in traits.items() if not name.startswith("weights")
        )
        log.info(f"Defaults picked for {asked}: preset=[{','.join(provenance.presets)}]")


def summarise(folder: RunFolder) -> Path:
    progress, config = folder.progress(), folder.config()
    step, planned = progress.step, config["trainer"]["max_steps"]
    cause = "Out of time" if progress.is_out_of_time else f"Ended by {progress.stopped_by}"
    ending = f"{cause} at step {step} of {planned}" if progress.stopped_by else f"Finished at step {step}"
    console.print(f"\n{ending}: {folder.path}", style="bold")
    if best := progress.best:
        # The deciding score first; one for each direction is left to `evaluate`.
        names = dict.fromkeys([str(progress.score), *(name for name in best.metrics if "_to_" not in name)])
        scores = ", ".join(beside_baselines(name, best.metrics[name], best) for name in names)
        console.print(f"Best on validation, at step {best.step}: {scores}")
    for verdict in filter(None, (shortfall(progress), diagnosis(progress))):
        console.print(verdict)
    for path in [
        *folder.best_figures().values(),
        *folder.samples.glob("*.gif"),
        *sorted(folder.path.glob("fit-profile*.txt")),
    ]:
        console.print(f"See: {path}")
    if not IN_NOTEBOOK:
        _suggest_commands(quoted(folder.path), config)
        if progress.is_out_of_time or not progress.stopped_by:
            longer = "" if progress.stopped_by else f" trainer.max_steps={2 * step}"
            console.print(f"  {folder.resume_command()}{longer}")
    return folder.path


def _suggest_commands(run: str, config: Config) -> None:
    console.print("Next:")
    commands = commands_for(locate(config["model"]["_target_"], "model"))
    for command, arguments in {"sample": "-n 64", "translate": "INPUT --to b"}.items():
        if command in commands:
            console.print(f"  genexp {command} {run}{trust_flag(config, FOR_SAMPLING)} {arguments}")
    console.print(f"  genexp evaluate {run}{trust_flag(config, FOR_SCORING)}")
