"""Times a training iteration of genexp beside the `plain` and `expert` baselines, and prints the ratios.

    python scripts/benchmark.py                     # the classic workloads, on a GPU if there is one
    python scripts/benchmark.py models              # every model's default config
    python scripts/benchmark.py vae dcgan --device cpu
    python scripts/benchmark.py models --cpu-time --only genexp expert    # on a machine that is busy

genexp runs as `genexp train`, with its default logging and weight averaging. Each figure is the median over
windows of steps, after a first window that warms up.
"""

import argparse
import multiprocessing
import os
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import median

import baselines
import numpy as np
import recipes
import torch
from PIL import Image

import genexp.launch.run  # noqa: F401  (imported once, before the forks)
from genexp.cli.main import main as genexp_command
from genexp.config.compose import argument_parser, composing
from genexp.launch.prepare import prepare
from genexp.models import Step
from genexp.runs.catalogue import built_in_configs
from genexp.stopping import die_with
from genexp.training.devices import uses_bf16
from genexp.training.engine import Engine


@dataclass
class Workload:
    overrides: str
    recipe: object = None  # by default, the model's own losses inside the baselines' loops
    window: dict = field(default_factory=lambda: {"cpu": 25, "cuda": 50})
    windows: int = 4


FAST, SLOW = {"cpu": 100, "cuda": 100}, {"cpu": 2, "cuda": 20}
PICTURES = "data=folder data.path={scratch}/64"
CLASSIC = {
    "mlp_gan": Workload("experiment=mlp_gan data=digits", recipes.mlp_gan, FAST, 8),
    "vae": Workload("experiment=mlp_vae data=digits", recipes.vae, FAST, 12),
    "dcgan": Workload(f"experiment=dcgan {PICTURES}", recipes.dcgan, SLOW),
    "dcgan_r1": Workload(f"experiment=dcgan {PICTURES} regulariser=r1", partial(recipes.dcgan, r1=1.0), SLOW),
    "cyclegan": Workload(
        "experiment=horse2zebra data.a={scratch}/256 data.b={scratch}/256",
        recipes.cyclegan,
        {"cpu": 1, "cuda": 15},
        3,
    ),
    "row_lstm": Workload("experiment=row_lstm_small", recipes.row_lstm, {"cpu": 5, "cuda": 10}),
}
MODELS = {f"model={name}": Workload(f"model={name}") for name in built_in_configs("model")}
CONTENDERS = ("genexp", "plain", "expert")


def job_of(overrides):
    with composing(argument_parser("train").parse_args(overrides)) as composer:
        return composer.run(prepare)


def own_recipe(job, device):
    """The model's own networks and losses, so that only the loop around them differs."""
    number, kept = torch.zeros((), device=device), {}

    def loss_of(update):
        return lambda batch: sum(update.loss(Step(batch, number, kept)).values())

    model = job.model.to(device)
    updates = [(torch.nn.ModuleList(update.modules), loss_of(update)) for update in model.updates()]
    return baselines.Recipe(model, updates, job.settings.module.lr, job.settings.module.betas, compiles=False)


def training_arrays(data):
    return {name: rows for table in data.tables for name, rows in table.read(table.splits["train"]).items()}


def time_genexp(overrides, clock, steps, device, folder):
    advance = Engine.advance
    Engine.advance = lambda engine: (advance(engine), clock.tick())
    timing = [f"trainer.max_steps={steps}", f"trainer.accelerator={device}", "trainer.limit_val_batches=0"]
    genexp_command(["train", *overrides, *timing, f"out={folder}"])


def time_baseline(loop, workload, overrides, clock, steps, device, folder):
    job = job_of([*overrides, f"trainer.accelerator={device}"])
    recipe = workload.recipe() if workload.recipe else own_recipe(job, device)
    recipe.bf16 = uses_bf16(job.settings.trainer, job.model)
    ours, theirs = (sum(p.numel() for p in each.parameters()) for each in (job.model, recipe.networks))
    assert abs(ours / theirs - 1) < 0.02, f"the networks differ: {ours:,} and {theirs:,} weights"
    loop(recipe, training_arrays(job.data), job.settings.feed.batch_size, steps, device, folder, clock.tick)


def measure(name, contender, args, scratch):
    """Milliseconds a step and peak megabytes of host memory. Runs in a process of its own."""
    die_with(os.getppid())
    workload = (CLASSIC | MODELS)[name]
    overrides, window = workload.overrides.format(scratch=scratch).split(), workload.window[args.device]
    clock = baselines.Clock(window, args.device, time.process_time if args.cpu_time else time.perf_counter)
    run = (clock, window * (workload.windows + 1), args.device, tempfile.mkdtemp(dir=scratch))
    if not args.verbose:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    if contender == "genexp":
        time_genexp(overrides + args.set, *run)
    else:
        time_baseline(getattr(baselines, contender), workload, overrides, *run)
    return 1000 * median(clock.seconds()), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def write_pictures(folder, side, count):
    """Noise: what a picture shows has no bearing on the time."""
    folder.mkdir()
    for number, pixels in enumerate(
        np.random.default_rng(0).integers(0, 256, (count, side, side, 3), "uint8")
    ):
        Image.fromarray(pixels).save(folder / f"{number}.bmp")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "names", nargs="*", default=list(CLASSIC), help=f"{', '.join(CLASSIC)}, models, model=NAME"
    )
    parser.add_argument(
        "--device", choices=("cpu", "cuda"), default="cuda" if torch.cuda.device_count() else "cpu"
    )
    parser.add_argument("--only", nargs="+", choices=CONTENDERS, default=CONTENDERS)
    parser.add_argument(
        "--set", nargs="+", default=[], metavar="KEY=VALUE", help="further overrides for genexp"
    )
    parser.add_argument("--rounds", type=int, default=1, help="on a noisy host, take turns and keep the best")
    parser.add_argument("--cpu-time", action="store_true", help="count CPU time, in place of the clock's")
    parser.add_argument("--verbose", action="store_true")
    args = parser.parse_args()
    if args.cpu_time and (args.device != "cpu" or "plain" in args.only):
        parser.error(
            "CPU time would miss a GPU's work and plain's workers: --device cpu --only genexp expert"
        )
    print(
        f"{'ms a step':<22}"
        + "".join(f"{name:>10}" for name in args.only)
        + "   genexp's speed-up; its memory"
    )
    with tempfile.TemporaryDirectory() as scratch:
        for side, count in ((64, 600), (256, 40)):
            write_pictures(Path(scratch, str(side)), side, count)
        for name in (each for asked in args.names for each in (MODELS if asked == "models" else [asked])):
            rounds = {contender: [] for contender in args.only}
            for contender in list(args.only) * args.rounds:
                with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as process:
                    rounds[contender].append(process.submit(measure, name, contender, args, scratch).result())
            results = {contender: min(measured) for contender, measured in rounds.items()}
            line = f"{name:<22}" + "".join(f"{ms:>10.3f}" for ms, _ in results.values())
            if ours := results.pop("genexp", None):
                ratios = ", ".join(f"{ms / ours[0]:.2f}x {other}" for other, (ms, _) in results.items())
                line += f"   {ratios}; {ours[1]:.0f} MB"
            print(line, flush=True)


if __name__ == "__main__":
    main()
