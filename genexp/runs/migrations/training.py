"""Format 1 to 2: the keys that steer training, and the record of a run's progress."""

from typing import Any

# Format 1 told a score's direction by how its name begins, and chose best.ckpt by that.
MAXIMISED = (
    *("accuracy", "active_units", "class_kept", "class_share_min", "condition_match", "elbo", "good_share"),
    *("log_likelihood", "modes", "precision", "psnr", "recall"),
)


def upgrade_config(config: dict[str, Any]) -> None:
    config |= {"note": config.get("note"), "kind": "auto", "callbacks": {}, "logger": {}}
    config["module"] |= {"decay_norms_and_biases": True, "optimizer_args": {}, "schedule_args": {}}
    config["trainer"] |= dict.fromkeys(("max_epochs", "fast_dev_run", "profiler", "ddp_timeout"))


def upgrade_progress(record: dict[str, Any], config: dict[str, Any]) -> None:
    score, goal = config["evaluation"]["score"], config["evaluation"]["goal"]
    names = {name for validation in record["validations"] for name in validation["metrics"]}
    record["modes"] = {name: "max" if name.startswith(MAXIMISED) else "min" for name in names}
    if goal != "auto":
        record["modes"][score] = goal
    if record["status"] == "finished" and record["step"] < config["trainer"]["max_steps"]:
        record["stopped_by"] = "max_time"
