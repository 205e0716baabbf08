"""Format 1 to 2: evaluation and sampling."""

from typing import Any

from genexp.runs.migrations.training import MAXIMISED

# Their first blocks of samples are smaller now, which changes what a seed gives. So may a user's model's.
IN_BLOCKS = ("Energy", "GaussianMixture", "PixelModel")


def upgrade_config(config: dict[str, Any]) -> None:
    """In place."""
    evaluation, target = config["evaluation"], config["model"]["_target_"]
    is_users = not target.startswith("genexp.")
    evaluation["metrics"] = {}
    config["sampler"] = {"blocks": "whole"} if is_users or target.endswith(IN_BLOCKS) else {}
    # Now a user's own score is maximised only if `goal` says so.
    if is_users and evaluation["goal"] == "auto" and evaluation["score"].startswith(MAXIMISED):
        evaluation["goal"] = "max"
