"""Many jobs, in this process or on joblib's workers, that all stop cleanly on one signal."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from itertools import count
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from genexp.console import console, log
from genexp.errors import UserError
from genexp.stopping import STOP_SIGNALS, Stopped, StopRequest, die_with, handled, raise_stopped


@dataclass
class Pool:
    folder: Path  # where workers agree on who has which GPU
    pid: int = field(default_factory=os.getpid)
    is_working_here: bool = False

    @contextmanager
    def stoppable(self, resume_command: str) -> Iterator[None]:
        """Around the launch: pass a signal on to the workers, and wait for them to save."""
        stop = StopRequest()

        def pass_on(signum: int, _: object) -> None:
            if self.is_working_here or not (workers := multiprocessing.active_children()):
                raise Stopped(signum)
            stop.note(signum)
            for worker in workers:
                if worker.pid:
                    os.kill(worker.pid, signum)

        try:
            with handled(pass_on):
                yield
        except Stopped as stopped:
            stop.signum = stopped.signum
        except BrokenProcessPool:
            if not stop.signum:  # else a worker was stopped while it was starting
                raise UserError(
                    "A job's process was killed, as happens when memory runs out, and the others were "
                    f"stopped. Continue with fewer at once: {resume_command} -j 1"
                ) from None
        if stop.signum:
            log.info(f"All jobs are stopped. Continue them with: {resume_command}")
            raise Stopped(stop.signum)

    def do(self, work: Callable[[], str | None], devices: object = 1) -> None:
        """Inside a job. `work` returns a line that says how it went."""
        if multiprocessing.parent_process() is None or os.getpid() == self.pid:
            self.is_working_here = True
            try:
                work()
            finally:
                self.is_working_here = False
            return
        stop = _become_worker(self.pid)
        _claim_gpus(self.folder, devices)
        import_module(
            "genexp.launch.run"
        )  # while a signal only sets the flag: an import may swallow an error
        try:
            with handled(raise_stopped):
                if not stop.signum and (line := work()):
                    print(line, file=console.file, flush=True)
        except Stopped as stopped:
            # It must not leave a worker: joblib would kill the others before they save.
            stop.signum = stopped.signum


@cache
def _become_worker(parent: int) -> StopRequest:
    die_with(parent)
    console.quiet = True  # several jobs' bars would garble each other; each has its log
    stop = StopRequest()
    for signum in STOP_SIGNALS:
        signal.signal(signum, lambda signum, _: setattr(stop, "signum", signum))
    return stop


_gpu_slot: list[BaseFileLock] = []


def _claim_gpus(folder: Path, devices: object) -> None:
    """Spread the workers over the GPUs. A worker keeps its share, since CUDA starts only once."""
    import torch

    if _gpu_slot or not isinstance(devices, int) or not 0 < devices < (present := torch.cuda.device_count()):
        return
    for slot in count():
        lock = FileLock(folder / f".slot{slot}")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            continue
        _gpu_slot.append(lock)
        visible = os.environ.get("CUDA_VISIBLE_DEVICES", ",".join(map(str, range(present)))).split(",")
        own = (visible[(slot * devices + n) % present] for n in range(devices))
        os.environ["CUDA_VISIBLE_DEVICES"] = ",".join(own)
        return
