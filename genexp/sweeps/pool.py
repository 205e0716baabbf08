"""Worker processes that share nothing, so that one's death costs only its job. All stop on one signal."""

import os
import signal
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from genexp.allocator import collect_rarely
from genexp.console import console, log
from genexp.errors import UserError
from genexp.limits import BYTES_PER_PROCESS, require_memory
from genexp.runs.folder import RunFolder
from genexp.stopping import (
    SECONDS_BETWEEN_LOOKS,
    STOP_SIGNALS,
    Relay,
    Stopped,
    StopRequest,
    die_with,
    handled,
    not_hung_up_on,
    raise_stopped,
)

KILLED = (
    "Its process was killed, as happens when memory runs out. Resuming continues it from its last "
    "checkpoint; -j 1 leaves it the most memory."
)


@dataclass(frozen=True)
class Task:
    work: Callable[[], Any]
    folder: RunFolder  # of the run that it trains


@contextmanager
def stoppable(resume_command: str) -> Iterator[None]:
    try:
        with handled(raise_stopped):
            yield
    except Stopped:
        log.info(f"All jobs are stopped. Continue them with: {resume_command}")
        raise


class WorkerPool:
    """Use it in a `with` block. A pool of one runs its tasks in this process."""

    def __init__(self, size: int) -> None:
        require_memory(size * BYTES_PER_PROCESS, f"{size:,} jobs at once", "Lower -j.")
        self.size, self.relay = size, Relay()
        self.workers: dict[int, Any] = {}  # joblib's own pool would end all of them when one dies

    def __enter__(self) -> "WorkerPool":
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self.workers.values():
            worker.shutdown(kill_workers=True)
        self.relay.close()

    def map(self, tasks: Sequence[Task]) -> list[Any]:
        """Each task's result; None for one whose process was killed, whose run then says so."""
        if self.size == 1:
            return [task.work() for task in tasks]
        stop, results, deaths = StopRequest(), [None] * len(tasks), Counter[int]()
        waiting, free = deque(range(len(tasks))), deque(range(self.size))
        running: dict[Future[Any], tuple[int, int]] = {}

        def pass_on(signum: int, _: object) -> None:
            stop.note(signum)
            self.relay.send(signum)

        with handled(pass_on):
            while running or (waiting and not stop.signum):
                while waiting and free and not stop.signum:
                    slot, index = free.popleft(), waiting.popleft()
                    running[self._submit(slot, tasks[index])] = slot, index
                # With a limit, since on Windows no signal interrupts a wait.
                for future in wait(running, SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED).done:
                    slot, index = running.pop(future)
                    free.append(slot)
                    try:
                        results[index] = future.result()
                    except BrokenProcessPool:
                        deaths[index] += 1
                        if not stop.signum and not _record_death(tasks[index].folder, deaths[index]):
                            waiting.appendleft(index)
        if stop.signum:
            raise Stopped(stop.signum)
        return results

    def _submit(self, slot: int, task: Task) -> Future[Any]:
        from joblib import cpu_count
        from joblib.externals.loky import ProcessPoolExecutor

        if slot in self.workers:
            with suppress(BrokenProcessPool):
                return self.workers[slot].submit(_do, task.work)
        threads = os.environ.get("OMP_NUM_THREADS", str(max(1, cpu_count() // self.size)))
        self.workers[slot] = ProcessPoolExecutor(
            1,
            initializer=_become_worker,
            initargs=(os.getpid(), self.relay.folder, slot),
            env={"OMP_NUM_THREADS": threads},
        )
        return self.workers[slot].submit(_do, task.work)


def _record_death(folder: RunFolder, deaths: int) -> bool:
    """False if the worker died before it came to the job, which is then tried once more."""
    if folder.holds_run() and folder.progress().status == "running":
        folder.update_progress(status="failed", error=KILLED)
        log.warning(f"{folder.path.name}: {KILLED}")
        return True
    if deaths > 1:
        raise UserError(f"The process for {folder.path.name} is killed as it starts. Try -j 1.")
    return False


_stop = StopRequest()  # in a worker: a signal that came between two jobs
_unclaimed_slot: list[int] = []


def _become_worker(parent: int, relay: Path, slot: int) -> None:
    collect_rarely()
    console.quiet = True  # several jobs' bars would garble each other; each has its log
    _unclaimed_slot.append(slot)
    for signum in not_hung_up_on(STOP_SIGNALS):
        signal.signal(signum, lambda signum, _: _stop.agree(signum))
    die_with(parent, relay)
    import_module("genexp.launch.run")  # while a signal only sets the flag: an import may swallow an error


def _do(work: Callable[[], Any]) -> Any:
    with suppress(Stopped), handled(raise_stopped):  # the run has saved, and its folder says so
        return None if _stop.signum else work()


def claim_gpus(devices: object) -> None:
    """Spread the workers over the GPUs. A worker keeps its share, since CUDA starts only once."""
    import torch

    if _unclaimed_slot and isinstance(devices, int) and 0 < devices < (present := torch.cuda.device_count()):
        slot = _unclaimed_slot.pop()
        visible = os.environ.get("CUDA_VISIBLE_DEVICES", ",".join(map(str, range(present)))).split(",")
        own = (visible[(slot * devices + n) % present] for n in range(devices))
        os.environ["CUDA_VISIBLE_DEVICES"] = ",".join(own)
