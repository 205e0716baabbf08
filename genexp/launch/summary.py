"""What a finished run tells its user."""

from pathlib import Path

from genexp.console import IN_NOTEBOOK, console
from genexp.runs.folder import RunFolder, quoted
from genexp.runs.instantiate import Config, locate, trust_flag


def summarise(folder: RunFolder) -> Path:
    record, config, run = folder.read("metrics.json"), folder.read("config.yaml"), quoted(folder.path)
    step, planned = record["step"], config["trainer"]["max_steps"]
    ending = f"Finished at step {step}" if step >= planned else f"Out of time at step {step} of {planned}"
    console.print(f"\n{ending}: {folder.path}", style="bold")
    if best := record["best"]:
        # The deciding score first; one for each direction is left to `evaluate`.
        names = dict.fromkeys([record["score"], *(name for name in best["metrics"] if "_to_" not in name)])
        scores = ", ".join(f"{name} {best['metrics'][name]:.4g}" for name in names)
        console.print(f"Best on validation, at step {best['step']}: {scores}")
    latest = [
        files[-1] for figure in sorted(folder.samples.glob("*/")) if (files := sorted(figure.iterdir()))
    ]
    for path in latest:
        if not path.parent.name.startswith("real_"):
            console.print(f"See: {path}")
    if not IN_NOTEBOOK:
        _suggest_commands(run, config, "" if step < planned else f" trainer.max_steps={2 * step}")
    return folder.path


def _suggest_commands(run: str, config: Config, longer: str) -> None:
    from genexp.models import protocols

    run += trust_flag(config)
    console.print("Next:")
    model_class = locate(config["model"]["_target_"], "model")
    if issubclass(model_class, protocols.Samples):
        console.print(f"  genexp sample {run} -n 64")
    elif hasattr(model_class, "translate"):
        console.print(f"  genexp translate {run} INPUT --to b")
    console.print(f"  genexp evaluate {run}")
    console.print(f"  genexp resume {run}{longer}")
