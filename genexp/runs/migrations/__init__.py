"""Brings what a released format stored up to today's, in memory. Needs no torch."""

from copy import deepcopy
from typing import Any

from genexp.errors import UserError
from genexp.runs.migrations import data, evaluation, gans, models, training

FORMAT_VERSION = 2


def upgraded_config(config: dict[str, Any], version: object, source: object) -> dict[str, Any]:
    if version not in (1, FORMAT_VERSION):
        raise UserError(
            f"{source} has format version {version}, and this genexp reads up to version {FORMAT_VERSION}. "
            "A newer genexp wrote it: upgrade."
        )
    if version == 1:
        config = deepcopy(config)
        for part in (data, evaluation, gans, models, training):
            part.upgrade_config(config)
    return config


def upgrade_checkpoint(content: dict[str, Any], source: object) -> None:
    version = content.get("format_version")
    content["config"] = upgraded_config(content["config"], version, source)
    if version == 1:
        models.upgrade_weights(content)
