"""Work on all cores, by workers that end with their job."""

import os
import signal
from concurrent.futures import Executor, ThreadPoolExecutor

from genexp.stopping import die_with


def core_count() -> int:
    """Respects a container's quota and a scheduler's affinity."""
    from joblib import cpu_count

    return cpu_count()


def workers(processes: bool) -> Executor:
    if not processes:
        return ThreadPoolExecutor(core_count())
    # Unlike multiprocessing's, these neither fork torch's threads nor run the user's script again.
    from joblib.externals.loky import ProcessPoolExecutor

    one_thread = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    return ProcessPoolExecutor(core_count(), initializer=_follow, initargs=(os.getpid(),), env=one_thread)


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when it is killed."""

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    die_with(parent)
