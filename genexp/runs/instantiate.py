"""Turns a config's `_target_` nodes into objects.

Hydra's `instantiate` is not used: it resolves interpolations, checks no argument, and is slow to import.
"""

import inspect
import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, get_type_hints

from genexp.errors import UserError, suggest
from genexp.runs.config_tree import Config
from genexp.runs.trust import OWN_PACKAGES, in_our_lightning, is_public
from genexp.runs.validation import checked_value, missing_value, unknown_key


def locate(target: str, key: str) -> Any:
    module, _, name = in_our_lightning(str(target)).rpartition(".")
    if module in OWN_PACKAGES:
        if not is_public(target):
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
    try:
        hints = get_type_hints(target.__init__ if inspect.isclass(target) else target, include_extras=True)
    except NameError:  # an annotation that is only for type checkers
        hints = {}
    checked = {}
    for name, value in arguments.items():
        if name not in parameters and not takes_any:
            raise unknown_key(f"{key}.{name}", (known for known in parameters if known != "spec"))
        value = checked_value(value, hints.get(name, Any), f"{key}.{name}")
        checked[name] = value.expanduser().absolute() if isinstance(value, Path) else value
    return checked
