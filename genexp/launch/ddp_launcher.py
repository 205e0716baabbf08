"""Starts one process per device.

Lightning would start them by running the command line again, which replays a sweep on every rank.
"""

import os
import pickle
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing

import torch

from genexp.errors import UserError
from genexp.runs.folder import RunFolder
from genexp.stopping import Relay, StopRequest


def train_on_workers(folder: RunFolder, count: int, pause_at: int | None, stop: StopRequest) -> None:
    """Return when the ranks have finished or stopped. Raise the error of the first that failed."""
    shared = os.environ | {
        "MASTER_ADDR": "127.0.0.1",
        "MASTER_PORT": str(free_port()),
        "WORLD_SIZE": str(count),
        "LOCAL_WORLD_SIZE": str(count),
        "GROUP_RANK": "0",
        "OMP_NUM_THREADS": str(max(1, torch.get_num_threads() // count)),
    }
    with closing(Relay()) as relay:
        failure = relay.folder / "failure"
        command = [
            sys.executable,
            "-m",
            "genexp.launch.ddp_worker",
            str(folder.path),
            str(failure),
            str(os.getpid()),
            str(pause_at or 0),
        ]
        # In sessions (on Windows, groups) of their own: a stop reaches them once, from here.
        ranks = [
            subprocess.Popen(
                command,
                env=shared | {"RANK": str(n), "LOCAL_RANK": str(n)},
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
            for n in range(count)
        ]
        try:
            codes = _wait(ranks, stop, relay)
        finally:
            for rank in ranks:
                rank.kill()
                rank.wait()
        # The others fail for want of a killed rank, and their error would only mislead.
        if (killed := [-code for code in codes if code and code < 0]) and not stop.signum:
            raise UserError(
                f"A training process was killed by signal {killed[0]}. The system may lack memory."
            )
        if failure.exists():
            raise pickle.loads(failure.read_bytes())
    if any(codes) and not stop.signum:
        raise UserError(f"A training process ended with no word of why (exit codes {codes}).")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def _wait(ranks: list[subprocess.Popen[bytes]], stop: StopRequest, relay: Relay) -> list[int | None]:
    told = False
    while True:
        codes = [rank.poll() for rank in ranks]
        if None not in codes:
            return codes
        if any(codes):
            time.sleep(0.2)  # a killed rank closes its connections before it is reaped
            return [rank.poll() for rank in ranks]
        if stop.signum and not told:
            told = True
            relay.send(signal.SIGTERM)
        time.sleep(0.05)
