"""Kills a sweep of 3 rates x 3 seeds again and again, and compares its end with an unbroken one.

    python scripts/kill_sweep.py --kills 50

The signals are SIGKILL, SIGHUP and SIGTERM, by turns. Most fall while jobs train, validate or
save; one in ten falls during start-up.
"""

import argparse
import csv
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import torch

SWEEP = "train -m -j 2 model=vae data=ring module.lr=3e-4,1e-3,3e-3 seed=0,1,2 trainer.accelerator=cpu"
SIGNALS = (signal.SIGKILL, signal.SIGHUP, signal.SIGKILL, signal.SIGTERM)


def start(*arguments):
    command = [sys.executable, "-m", "genexp", *map(str, arguments)]
    return subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True
    )


def table(sweep):
    with (sweep / "summary.csv").open(encoding="utf-8-sig") as file:
        return [[cell.replace(str(sweep), "") for cell in row] for row in csv.reader(file)]


def event_files(sweep):
    """A job writes a new one whenever it starts to train."""
    return len(list(sweep.glob("*/events.*")))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--steps", type=int, default=2000, help="of each job; enough to outlast the kills")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    chance = random.Random(args.seed)
    job = [*SWEEP.split(), f"trainer.max_steps={args.steps}", "module.checkpoint_seconds=0.05"]
    with tempfile.TemporaryDirectory() as scratch:
        unbroken, broken = Path(scratch, "unbroken"), Path(scratch, "broken")
        assert start(*job, f"out={unbroken}").wait() == 0
        for kill in range(args.kills):
            before = event_files(broken)
            process = start("resume", broken) if kill else start(*job, f"out={broken}")
            while (kill % 10 != 9) and event_files(broken) == before and process.poll() is None:
                time.sleep(0.01)
            time.sleep(chance.uniform(0, 1))
            assert process.poll() is None, f"The sweep ended by itself, with status {process.returncode}."
            # Sometimes only the launcher, whose workers must then end by themselves.
            chance.choice([os.kill, os.killpg])(process.pid, SIGNALS[kill % len(SIGNALS)])
            process.wait()
            print(f"kill {kill + 1}: {len(list(broken.glob('*/run.json')))} jobs begun", flush=True)
        assert start("resume", broken).wait() == 0
        assert table(broken) == table(unbroken), "The tables differ."
        for path in unbroken.glob("*/checkpoints/*.ckpt"):
            pair = (torch.load(sweep / path.relative_to(unbroken))["weights"] for sweep in (unbroken, broken))
            torch.testing.assert_close(*pair, rtol=0, atol=0)
        print(
            f"After {args.kills} kills, the table and every checkpoint's weights equal the unbroken sweep's."
        )


if __name__ == "__main__":
    main()
