"""Hydra overrides as people type them in a shell."""

import shlex
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from hydra.core.config_loader import ConfigLoader
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString
from hydra.errors import HydraException

from genexp.errors import UserError
from genexp.runs.config_tree import PATH_KEYS

Overrides = str | Iterable[str] | Mapping[str, Any]


def as_arguments(overrides: Overrides) -> list[str]:
    if isinstance(overrides, Mapping):
        return list(_flattened(overrides, ""))
    if not isinstance(overrides, str):
        return [str(each) for each in overrides]
    words = shlex.shlex(overrides, posix=True)
    words.whitespace_split, words.commenters, words.escape = True, "", ""  # a backslash is part of a path
    return list(words)


def _flattened(overrides: Mapping[str, Any], prefix: str) -> Iterator[str]:
    for key, value in overrides.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}={'null' if value is None else value}"


def quote(text: object) -> str:
    return QuotedString(str(text), Quote.single).with_quotes()


def protected(override: str, sweeping: bool) -> str:
    """Quote a value that Hydra's grammar would refuse or misread."""
    key, equals, value = override.partition("=")
    if not equals and not key.startswith("~"):
        raise UserError(f"'{override}' is not an override. Write KEY=VALUE, as in model=vae or seed=1.")
    if key.startswith("sampler."):  # its keys are the keywords of a method, which checks them
        return protected(f"++{override}", sweeping)
    is_quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "'\""
    if not equals or is_quoted or value == "null":
        return override
    if key.lstrip("+") not in PATH_KEYS and _parses(override):
        return override
    is_one = not sweeping or key == "out" or Path(value).expanduser().exists()
    return f"{key}={','.join(map(quote, [value] if is_one else value.split(',')))}"


def parsed(overrides: list[str], loader: ConfigLoader | None = None) -> list[Override]:
    """A `loader` is needed to expand `glob(...)`."""
    try:
        return OverridesParser.create(loader).parse_overrides(overrides)
    except HydraException as error:
        raise UserError(f"An override cannot be read: {str(error).splitlines()[0]}") from None


def key_of(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")


def first_values(overrides: list[str], loader: ConfigLoader) -> list[str]:
    """The overrides of a sweep's first job. A range of real numbers has no first, and is left out."""
    return [
        f"{each.get_key_element()}={next(each.sweep_string_iterator())}"
        if each.is_sweep_override()
        else str(each.input_line)
        for each in parsed(overrides, loader)
        if not each.is_interval_sweep()
    ]


def _parses(override: str) -> bool:
    try:
        parsed([override])
    except UserError:
        return False
    return True
