"""Ctrl-C, SIGTERM and a closed terminal: never in the middle of an iteration or a save."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import FrameType

STOP_SIGNALS = tuple(
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
)
IMPATIENCE_SECONDS = 2  # sooner than this, a second signal is a launcher passing on the first


class Stopped(KeyboardInterrupt):
    def __init__(self, signum: int) -> None:
        super().__init__(signum)
        self.signum = signum


def raise_stopped(signum: int, _: FrameType | None = None) -> None:
    raise Stopped(signum)


def not_hung_up_on(signals: Sequence[int]) -> list[int]:
    """Without SIGHUP if it is ignored, as under nohup."""
    hang_up = getattr(signal, "SIGHUP", None)
    return [each for each in signals if each != hang_up or signal.getsignal(each) != signal.SIG_IGN]


@contextmanager
def handled(
    handler: Callable[[int, FrameType | None], None], signals: Sequence[int] = STOP_SIGNALS
) -> Iterator[None]:
    in_main_thread = threading.current_thread() is threading.main_thread()
    before = {signum: signal.signal(signum, handler) for signum in not_hung_up_on(signals) if in_main_thread}
    try:
        yield
    finally:
        for signum, old in before.items():
            signal.signal(signum, old)


@dataclass
class StopRequest:
    signals: list[int] = field(default_factory=list)  # each that has come, in order
    time: float = 0.0
    agreed: bool = False  # whether every rank knows, and training is ending because of it

    @property
    def signum(self) -> int:
        """The first signal, or 0."""
        return self.signals[0] if self.signals else 0

    def note(self, signum: int, _: FrameType | None = None) -> None:
        if not self.signals:
            self.time = time.monotonic()
        elif signum == signal.SIGINT and time.monotonic() - self.time > IMPATIENCE_SECONDS:
            raise Stopped(signum)
        if signum not in self.signals:
            self.signals.append(signum)

    def agree(self, signum: int) -> None:
        self.signals, self.agreed = self.signals or [signum], True

    def pass_on(self) -> None:
        """Let each signal do what it would have. Under Slurm, SIGTERM does nothing and SIGUSR2 requeues."""
        for signum in self.signals:
            signal.raise_signal(signum)


@contextmanager
def deferred() -> Iterator[StopRequest]:
    """Inside the block a stop signal only fills the request. The caller acts on it."""
    request, signals = StopRequest(), list(STOP_SIGNALS)
    # Submitit warns of a requeue with SIGUSR2.
    if (requeue := getattr(signal, "SIGUSR2", None)) and callable(signal.getsignal(requeue)):
        signals.append(requeue)
    with handled(request.note, signals):
        yield request


def die_with(parent: int) -> None:
    """End this worker if its parent is killed, so that nothing trains on unseen."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
