"""A resolved config: plain dicts and lists."""

from collections.abc import Iterator
from typing import Any

Config = dict[str, Any]

# Their values are text, even when they look like a number (2024_01) or a list ([old]).
PATH_KEYS = {"out", "init_from"} | {
    f"data.{name}" for name in ("path", "a", "b", "labels", "root", "test_files")
}


def leaves(node: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """A config's dotted keys and their values. A list of plain values is one value."""
    if isinstance(node, list) and any(isinstance(item, dict | list) for item in node):
        node = dict(enumerate(node))
    if isinstance(node, dict):
        for name, item in node.items():
            yield from leaves(item, f"{key}.{name}" if key else str(name))
    else:
        yield key, node
