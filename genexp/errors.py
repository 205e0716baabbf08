"""Mistakes that a user can mend, reported as one plain message."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(Exception):
    """The message names the cause and the cure. The command line prints it with no traceback."""


def nearest(word: object, choices: list[str]) -> str | None:
    return next(iter(get_close_matches(str(word), choices, n=1, cutoff=0.5)), None)


def suggest(word: object, choices: Iterable[str]) -> str:
    """End a message about an unknown `word` with the nearest valid choice, and all of them."""
    known = list(choices)
    guess = f"Did you mean '{found}'? " if (found := nearest(word, known)) else ""
    return f"{guess}Choose from: {', '.join(known)}."
