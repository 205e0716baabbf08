"""One of a run's several processes. It knows only the run's folder."""

import os
import pickle
import sys
import traceback
from contextlib import nullcontext, suppress
from pathlib import Path

from genexp.allocator import collect_rarely
from genexp.errors import UserError
from genexp.runs.folder import RunFolder
from genexp.stopping import deferred, die_with


def main(folder: RunFolder, failure: Path, parent: int, pause_at: int) -> None:
    collect_rarely()
    die_with(parent, failure.parent)
    from genexp.launch.failures import explained_failures, logged_to
    from genexp.launch.reopen import job_in
    from genexp.training.cpu_tuning import tuned_cpu
    from genexp.training.lightning.fit import fit

    is_first = os.environ["RANK"] == "0"
    try:
        with tuned_cpu(), explained_failures(), logged_to(folder) if is_first else nullcontext():
            job = job_in(folder, [], trust=True)
            job.pause_at = pause_at or None
            with deferred() as stop:
                fit(job, folder if is_first else None, stop)
    except Exception as error:
        sent: Exception = error
        if not isinstance(error, UserError):
            sent = RuntimeError(f"{type(error).__name__}: {error}")
            sent.add_note(traceback.format_exc())  # shown and logged, but left out of a sweep's table
        own = failure.with_suffix(f".{os.getpid()}")
        own.write_bytes(pickle.dumps(sent))
        # Only the first failure: the other ranks then fail for want of this one.
        with suppress(FileExistsError):
            failure.hardlink_to(own)
        os._exit(1)


if __name__ == "__main__":
    main(RunFolder(Path(sys.argv[1])), Path(sys.argv[2]), int(sys.argv[3]), int(sys.argv[4]))
