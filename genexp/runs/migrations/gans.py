"""Format 1 to 2: the adversarial models."""

from typing import Any

ADVERSARIAL = ("Gan", "ConditionalGan", "CycleGan", "SharedLatent", "Pix2Pix")


def upgrade_config(config: dict[str, Any]) -> None:
    name = config["model"]["_target_"].removeprefix("genexp.models.")
    if name in ADVERSARIAL:
        config["model"]["augment_probability"] = 1.0
    if name in ADVERSARIAL[:2]:
        config["model"]["reuse_fakes"] = False
