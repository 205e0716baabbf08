"""Turns a config's `_target_` nodes into objects.

Hydra's `instantiate` is not used: it resolves interpolations, checks no argument, and is slow to import.
"""

import inspect
import os
import sys
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, get_type_hints

from genexp.errors import UserError, suggest
from genexp.runs.validation import checked_value, missing_value, unknown_key

Config = dict[str, Any]

OWN_PACKAGES = ("genexp.data", "genexp.losses", "genexp.models", "genexp.networks")


def leaves(node: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """A config's dotted keys and their values. A list of plain values is one value."""
    if isinstance(node, list) and any(isinstance(item, dict | list) for item in node):
        node = dict(enumerate(node))
    if isinstance(node, dict):
        for name, item in node.items():
            yield from leaves(item, f"{key}.{name}" if key else str(name))
    else:
        yield key, node


def admit(config: Config, origin: Config, source: Path, trust: bool) -> None:
    """A stored config may name only genexp's public classes. If it is trusted, it may also name the
    modules that lay beside its own configs."""
    for key, value in leaves(config):
        if "${" in str(value):
            what = f"holds an interpolation ({key}: {value})"
        elif "_target_" in key.split(".") and not is_own(value):
            what = f"names code that is not genexp's ({key}: {value})"
        else:
            continue
        if not trust:
            raise UserError(
                f"{source} {what}, so it was not opened. If you trust the file, pass --trust "
                "(in Python, trust=True)."
            )
        # Only here: a run's own processes trust whatever their parent admitted, with or without the flag.
        for folder in origin.get("config_folders", []):
            make_importable(folder)


def make_importable(folder: str) -> None:
    """Let `_target_` name a module in `folder`, here and in worker processes."""
    if folder not in sys.path:
        sys.path.append(folder)
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, (os.environ.get("PYTHONPATH"), folder)))


def is_own(target: object) -> bool:
    package, _, name = str(target).rpartition(".")
    return package in OWN_PACKAGES and name in import_module(package).__all__


def trust_flag(config: Config) -> str:
    """What a command for this config's run must end in."""
    return "" if all(is_own(v) for key, v in leaves(config) if key.endswith("_target_")) else " --trust"


def locate(target: str, key: str) -> Any:
    module, _, name = target.rpartition(".")
    if module in OWN_PACKAGES:
        if not is_own(target):
            raise UserError(
                f"{key}: {module} has no '{name}'. {suggest(name, import_module(module).__all__)}"
            )
    elif "" not in sys.path:
        sys.path.append("")  # a user's own code is found in the current folder
    try:
        return getattr(import_module(module), name)
    except (ModuleNotFoundError, AttributeError, ValueError) as error:
        raise UserError(
            f"{key} names {target}, which cannot be imported: {error}. "
            "Run from the folder that holds it, or add that folder to PYTHONPATH."
        ) from None


def instantiate(node: Any, key: str, *first: Any) -> Any:
    """Build `node`, found at `key` of a config, and all within it. `first` are positional arguments."""
    if isinstance(node, list):
        return [instantiate(item, f"{key}.{index}") for index, item in enumerate(node)]
    if not isinstance(node, dict):
        return node
    built = {name: instantiate(item, f"{key}.{name}") for name, item in node.items()}
    if "_target_" not in built:
        return built
    target, is_partial = locate(built.pop("_target_"), key), built.pop("_partial_", False)
    arguments = _checked_arguments(target, built, key)
    if is_partial:
        return partial(target, *first, **arguments)
    for name, parameter in list(inspect.signature(target).parameters.items())[len(first) :]:
        is_named = parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
        if is_named and parameter.default is parameter.empty and name not in arguments:
            raise missing_value(f"{key}.{name}")
    return target(*first, **arguments)


def with_absolute_paths(node: Config, key: str) -> Config:
    """`node` with its `Path` arguments made absolute, so that a run can be resumed from any folder."""
    arguments = {name: value for name, value in node.items() if name != "_target_"}
    checked = _checked_arguments(locate(node["_target_"], key), arguments, key)
    return node | {name: str(value) for name, value in checked.items() if isinstance(value, Path)}


def _checked_arguments(target: Callable[..., Any], arguments: Config, key: str) -> Config:
    parameters = inspect.signature(target).parameters
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    hints = get_type_hints(target.__init__ if inspect.isclass(target) else target, include_extras=True)
    checked = {}
    for name, value in arguments.items():
        if name not in parameters and not takes_any:
            raise unknown_key(f"{key}.{name}", (known for known in parameters if known != "spec"))
        value = checked_value(value, hints.get(name, Any), f"{key}.{name}")
        checked[name] = value.expanduser().absolute() if isinstance(value, Path) else value
    return checked
