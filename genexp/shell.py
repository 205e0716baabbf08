"""Commands that are printed for the user to type."""

import os
import re
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path

IS_WINDOWS = sys.platform == "win32"


def joined(words: Iterable[str]) -> str:
    """A command as it must be typed in this system's shell."""
    return " ".join(map(_for_windows if IS_WINDOWS else shlex.quote, words))


def quoted(path: Path) -> str:
    return joined([f"./{path}" if str(path).startswith("-") else str(path)])


def _for_windows(word: str) -> str:
    """Double quotes, which cmd.exe and PowerShell both take. Each still expands its own variables there."""
    if re.fullmatch(r"[\w+=:./-]+", word):
        return word
    in_cmd = "PROMPT" in os.environ  # only cmd.exe sets it
    if not in_cmd and re.search(r'[$`"]', word):
        return "'" + word.replace("'", "''") + "'"
    parts = word.split("%") if in_cmd else [word]  # no variable has quotes in its name
    # A program's own parser takes a backslash before a quote for an escape.
    return "%".join('"' + re.sub(r'(\\+)(?="|$)', r"\1\1", part).replace('"', '""') + '"' for part in parts)
