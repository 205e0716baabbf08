"""The built-in configs, read without Hydra."""

import re
from importlib.resources import files
from itertools import takewhile
from typing import Any

import yaml


def _texts(group: str) -> dict[str, str]:
    found = sorted((files("genexp.conf") / group).iterdir(), key=lambda file: file.name)
    return {f.name.removesuffix(".yaml"): f.read_text("utf-8") for f in found if f.name.endswith(".yaml")}


def built_in_configs(group: str) -> dict[str, Any]:
    return {name: yaml.safe_load(text) for name, text in _texts(group).items()}


def summaries(group: str) -> dict[str, str]:
    """The first sentence of each config's opening comment."""
    found = {}
    for name, text in _texts(group).items():
        comment = takewhile(lambda line: line.startswith("#"), text.splitlines())
        prose = " ".join(line.lstrip("# ") for line in comment if "@package" not in line)
        found[name] = re.split(r"(?<! al)\. ", prose)[0].rstrip(".")
    return found
