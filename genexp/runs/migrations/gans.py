"""Format 1 to 2: the adversarial models."""

from typing import Any

ADVERSARIAL = ("Gan", "ConditionalGan", "CycleGan", "SharedLatent", "Pix2Pix")
UNPAIRED = {"pixel": 0.0, "untranslated": 0.0, "warp": False}
NEW_TRANSLATOR_KEYS: dict[str, dict[str, Any]] = {
    "CycleGan": UNPAIRED | {"contrastive": 0.0},
    "SharedLatent": UNPAIRED | {"cycle_kl": 0.0},
    "Pix2Pix": {"noise_size": 0, "kl": 0.0, "features": 0.0},
}


def upgrade_config(config: dict[str, Any]) -> None:
    name = config["model"]["_target_"].removeprefix("genexp.models.")
    if name in ADVERSARIAL:
        config["model"]["augment_probability"] = 1.0
    if name in ADVERSARIAL[:2]:
        config["model"]["reuse_fakes"] = False
    config["model"] |= NEW_TRANSLATOR_KEYS.get(name, {})
