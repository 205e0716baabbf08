"""The one rule for settings: each takes effect, or is refused."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from genexp.errors import UserError

_chosen: ContextVar[Collection[str] | None] = ContextVar("chosen", default=None)


def no_effect(key: str, reason: str) -> None:
    """For whoever is given a value of `key`, other than its neutral one, and cannot honour it.

    `reason` ends the sentence "KEY has no effect: ...". If this returns, go on as if the key were unset.
    """
    chosen = _chosen.get()
    if chosen is None or any(f"{each}.".startswith(f"{key}.") for each in chosen):
        raise UserError(f"{key} has no effect: {reason}. Leave it out.")


def no_effect_if_chosen(key: str, reason: str) -> None:
    """For a key without a neutral value, which an object built directly in Python cannot leave out."""
    if _chosen.get() is not None:
        no_effect(key, reason)


@contextmanager
def chosen_by_user(keys: Collection[str]) -> Iterator[None]:
    """Inside the block only these keys are refused: not genexp's own defaults, nor what a run has stored."""
    token = _chosen.set(keys)
    try:
        yield
    finally:
        _chosen.reset(token)
