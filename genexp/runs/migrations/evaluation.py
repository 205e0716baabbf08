"""Format 1 to 2: evaluation."""

from typing import Any

# Format 1 maximised any score whose name began so. Now a user's score is maximised only if `goal` says so.
MAXIMISED = (
    "accuracy",
    "active_units",
    "class_kept",
    "condition_match",
    "elbo",
    "good_share",
    "log_likelihood",
    "modes",
    "precision",
    "psnr",
    "recall",
)


def upgrade_config(config: dict[str, Any]) -> None:
    """In place."""
    evaluation = config["evaluation"]
    evaluation.setdefault("metrics", {})
    is_users = not config["model"]["_target_"].startswith("genexp.")
    if is_users and evaluation["goal"] == "auto" and evaluation["score"].startswith(MAXIMISED):
        evaluation["goal"] = "max"
