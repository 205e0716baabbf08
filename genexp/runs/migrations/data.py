"""Format 1 to 2: data."""

from typing import Any


def upgrade_config(config: dict[str, Any]) -> None:
    """In place."""
    config["data"]["read_as_format"] = 1
