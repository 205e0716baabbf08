"""Format 1 to 2: data."""

from typing import Any


def upgrade_config(config: dict[str, Any]) -> None:
    """In place."""
    data = config["data"]
    data["read_as_format"] = 1
    if data["_target_"] in ("genexp.data.folder", "genexp.data.audio", "genexp.data.palette"):
        data |= {"encoding": None, "bins": None}  # for labels that are given to `evaluate`
