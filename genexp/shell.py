"""Commands that are printed for the user to type."""

import shlex
from pathlib import Path


def quoted(path: Path) -> str:
    """A path as it must be typed in a shell."""
    return shlex.quote(f"./{path}" if str(path).startswith("-") else str(path))
