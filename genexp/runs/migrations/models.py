"""Format 1 to 2: models."""

from typing import Any


def upgrade_config(config: dict[str, Any]) -> None:
    """In place."""


def upgrade_weights(content: dict[str, Any]) -> None:
    """A whole checkpoint, in place. Its config is upgraded already."""
