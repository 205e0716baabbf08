"""A run of format 1 goes on reading its files as that release read them. Its fingerprint checks this."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_format_1 = ContextVar("format_1", default=False)


def as_format_1() -> bool:
    return _format_1.get()


@contextmanager
def reading_as(format_version: int | None) -> Iterator[None]:
    token = _format_1.set(format_version == 1)
    try:
        yield
    finally:
        _format_1.reset(token)
