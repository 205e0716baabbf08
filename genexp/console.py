"""Where messages and progress bars go: standard error, so that standard output stays a command's result."""

import logging
import os
import sys
from typing import Any

from rich.console import Console

IN_NOTEBOOK = "ipykernel" in sys.modules


class _Stream:
    """Standard error, on which a dead terminal or pipe is no error: the run's log has the messages too."""

    @property
    def _target(self) -> Any:
        # A notebook paints standard error red. Under a progress bar, Rich has put a proxy in its place.
        stream = sys.stdout if IN_NOTEBOOK else sys.stderr
        return getattr(stream, "rich_proxied_file", stream)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._target, name)

    def write(self, text: str) -> None:
        try:
            self._target.write(text)
            self._target.flush()
        except OSError:
            dead = os.fstat(self._target.fileno())
            for descriptor in (each for each in (1, 2) if os.path.samestat(os.fstat(each), dead)):
                os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


# Paths and labels are users' text: never markup, and never broken across lines.
console = Console(
    file=_Stream(),  # type: ignore[arg-type]
    force_terminal=False if IN_NOTEBOOK else None,  # a notebook cannot move a cursor
    force_jupyter=False,
    markup=False,
    emoji=False,
    highlight=False,
    soft_wrap=True,
)

log = logging.getLogger("genexp")


class _ConsoleHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        console.print(record.getMessage(), style="yellow" if record.levelno >= logging.WARNING else None)


log.addHandler(_ConsoleHandler(logging.INFO))
log.setLevel(logging.DEBUG)
log.propagate = False
