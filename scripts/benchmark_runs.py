"""Times whole runs of the default models, on a GPU if there is one.

python scripts/benchmark_runs.py overhead     # each model's validations, figures and checkpoints
python scripts/benchmark_runs.py five_minutes # their share of one real run of that length, with logging
python scripts/benchmark_runs.py quality      # how soon gan and vae reach what `plain` has after five minutes
"""

import argparse
import contextlib
import io
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from datetime import datetime
from pathlib import Path

import baselines
import torch
from benchmark import job_of, own_recipe, training_arrays

import genexp
from genexp.console import console
from genexp.evaluation import report
from genexp.evaluation.context import EvalContext
from genexp.runs.catalogue import built_in_configs
from genexp.runs.folder import RunFolder
from genexp.runs.modes import cost
from genexp.training.lightning.callbacks.checkpoint import SaveRun
from genexp.training.lightning.callbacks.losses import LogLosses
from genexp.training.lightning.callbacks.validation import Validate

FIVE_MINUTES = 300
DEVICE = "cuda" if torch.cuda.device_count() else "cpu"
spent = Counter()


def clock(owner, name):
    """Add the seconds spent in a method to `spent`. Work that a GPU had queued before is not its own."""
    method = getattr(owner, name)

    def timed(*arguments):
        torch.get_device_module(DEVICE).synchronize()
        start = time.perf_counter()
        method(*arguments)
        spent[name] += time.perf_counter() - start

    setattr(owner, name, timed)


def overhead(names):
    """A run validates five times, whatever its length."""
    clock(Validate, "on_validation_epoch_start")
    clock(SaveRun, "_save")
    print(f"{'seconds':<16}{'validating':>12}{'saving':>9}{'loading':>9}{'of five minutes':>17}")
    for name in names or built_in_configs("model"):
        spent.clear()
        run = genexp.train([f"model={name}", "trainer.max_steps=5", "trainer.val_check_interval=1"])
        start = time.perf_counter()
        genexp.load(run)
        loading, share = time.perf_counter() - start, spent.total() / FIVE_MINUTES
        print(
            f"{name:<16}{spent['on_validation_epoch_start']:>12.2f}{spent['_save']:>9.2f}{loading:>9.2f}{share:>17.1%}"
        )


def five_minutes(names):
    clock(Validate, "on_validation_epoch_start")
    clock(Validate, "on_train_batch_end")
    clock(LogLosses, "_log")
    clock(SaveRun, "_save")
    for name in names or ["pixel_cnn"]:
        trial = genexp.train([f"model={name}", "trainer.max_time=00:00:00:05", "trainer.limit_val_batches=0"])
        steps = RunFolder(trial).progress().step * FIVE_MINUTES // 5
        spent.clear()
        start = time.perf_counter()
        genexp.train([f"model={name}", f"trainer.max_steps={steps}"])
        seconds = time.perf_counter() - start
        print(f"{name}: {steps:,} steps in {seconds:.0f} s; {spent.total() / seconds:.1%} between steps")


def plain_scores(job):
    """The validation score at the end of each minute. Scoring stops the clock."""
    scores, trained, name = [], Counter(), job.settings.evaluation.score

    def after_step():
        trained["steps"] += 1
        trained.setdefault("since", time.perf_counter())
        if time.perf_counter() - trained["since"] >= 60:
            context = EvalContext(job.model.eval(), job.data, "val", job.settings.evaluation)
            scores.append(report.scores(context)[name])
            job.model.train()
            del trained["since"]
        if len(scores) == FIVE_MINUTES // 60:
            raise TimeoutError

    recipe, size = own_recipe(job, DEVICE), job.settings.feed.batch_size
    with contextlib.suppress(TimeoutError), contextlib.redirect_stdout(io.StringIO()):
        baselines.plain(recipe, training_arrays(job.data), size, 200_000, DEVICE, ".", after_step)
    return scores, trained["steps"]


def genexp_scores(name, score):
    """Each validation's seconds since the command began, and its score. Only their timing is not default."""
    often = (
        f"trainer.val_check_interval=250 trainer.max_steps=1000000 trainer.max_time=00:00:01:40 out={name}"
    )
    start = datetime.now()
    command = [sys.executable, "-m", "genexp", "train", f"model={name}", *often.split()]
    subprocess.run(command, check=True, capture_output=True)
    lines = re.findall(rf"(?m)^(\S+ \S+) step \d+: {score} (\S+)$", Path(name, "train.log").read_text())
    return [((datetime.fromisoformat(when) - start).total_seconds(), float(value)) for when, value in lines]


def quality(names):
    for name in names or ["gan", "vae"]:
        job = job_of([f"model={name}"])
        score = job.settings.evaluation.score
        mode, (theirs, steps), ours = job.modes[score], plain_scores(job), genexp_scores(name, score)
        print(f"{name}: plain's {score} by minute, over {steps:,} steps:", *(f"{v:.4g}" for v in theirs))
        for label, goal in (("last", theirs[-1]), ("best", min(theirs, key=lambda value: cost(value, mode)))):
            times = [f"{seconds:.0f} s" for seconds, value in ours if cost(value, mode) <= cost(goal, mode)]
            print(
                f"  genexp reaches its {label} after {times[0] if times else 'more than 100 s'}", flush=True
            )


def main():
    parts = {"overhead": overhead, "five_minutes": five_minutes, "quality": quality}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("models", nargs="*", help="in place of the part's own choice")
    args = parser.parse_args()
    console.quiet = True
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        parts[args.part](args.models)


if __name__ == "__main__":
    main()
