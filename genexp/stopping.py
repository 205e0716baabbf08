"""Ctrl-C, SIGTERM and a closed terminal: never in the middle of an iteration or a save."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from types import FrameType

from genexp import shell

STOP_SIGNALS = tuple(
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)
)
SECONDS_BETWEEN_LOOKS = 0.1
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


class Relay:
    """Passes stop signals on to workers, as files. On Windows, sending a signal ends a process at once."""

    def __init__(self) -> None:
        self._scratch = TemporaryDirectory(prefix="genexp-", ignore_cleanup_errors=True)
        self.folder, self._sent = Path(self._scratch.name), 0

    def send(self, signum: int) -> None:
        (self.folder / f"signal-{self._sent}-{int(signum)}").touch()
        self._sent += 1

    def close(self) -> None:
        self._scratch.cleanup()


def die_with(parent: int, relay: Path | None = None) -> None:
    """End this worker if its parent is killed, so that nothing trains on unseen.

    Given the folder of the parent's `Relay`, the worker also gets the signals that are sent through it.
    """

    def watch() -> None:
        is_alive, heard = _liveness(parent), set[Path]()
        while is_alive():
            with suppress(OSError):
                for file in sorted(set(relay.glob("signal-*")) - heard) if relay else ():
                    heard.add(file)
                    signal.raise_signal(int(file.name.rpartition("-")[2]))
            time.sleep(SECONDS_BETWEEN_LOOKS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _liveness(parent: int) -> Callable[[], bool]:
    if not shell.IS_WINDOWS:
        return lambda: os.getppid() == parent
    # There an orphan keeps its parent's id, and in a venv that parent is only the python.exe launcher.
    import psutil

    try:
        return psutil.Process(parent).is_running
    except psutil.NoSuchProcess:
        return lambda: False
