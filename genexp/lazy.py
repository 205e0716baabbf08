"""Names and packages that cost nothing until they are used."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import Any


def public_names(package: str, homes: dict[str, list[str]]) -> tuple[Callable[[str], Any], list[str]]:
    """Return a package's `__getattr__` and `__all__`, given the names that each of its modules holds."""
    home_of = {name: module for module, names in homes.items() for name in names}

    def lookup(name: str) -> Any:
        if name not in home_of:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(f"{package}.{home_of[name]}"), name)

    return lookup, sorted(home_of)


@contextmanager
def postponed(package: str) -> Iterator[ModuleType]:
    """Let the block import modules of a library without its `__init__`, which imports all the others.

    That runs as soon as anyone asks the package for a name, or, after the block, for another module.
    """
    if package in sys.modules or not (spec := find_spec(package)):
        yield import_module(package)
        return
    module = sys.modules[package] = module_from_spec(spec)
    names, (parent, _, child) = vars(module), package.rpartition(".")
    if parent:
        setattr(sys.modules[parent], child, module)

    def complete(name: str) -> Any:
        del names["__getattr__"]
        names["__path__"] = spec.submodule_search_locations
        assert spec.loader
        spec.loader.exec_module(module)
        return getattr(module, name)

    names["__getattr__"] = complete
    try:
        yield module
    except ImportError:  # forget the half-made library, so that the usual import can be tried
        for name in [name for name in sys.modules if f"{name}.".startswith(f"{package}.")]:
            del sys.modules[name]
        raise
    if names.get("__getattr__") is complete:
        del names["__path__"]  # which every import of a module asks for
