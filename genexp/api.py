"""`genexp.train` and `genexp.resume`, which the commands of those names call too."""

import os
from pathlib import Path

from genexp.config.compose import argument_parser, composing
from genexp.config.overrides import Overrides, as_arguments
from genexp.console import console
from genexp.launch.summary import summarise
from genexp.runs.folder import SWEEP_FILE, RunFolder
from genexp.runs.instantiate import Config
from genexp.sweeps import sweep


def train(overrides: Overrides = ()) -> Path | None:
    """Run a job, or with `-m` a sweep, and return its folder.

    `overrides` are the arguments of `genexp train`: a list, one string, or a dict from keys to values.
    """
    arguments, parser = as_arguments(overrides), argument_parser("train")
    args = parser.parse_intermixed_args(arguments)
    with composing(args) as composer:
        if composer.show_information(parser):
            return None
        if args.multirun or args.jobs or sweep.is_asked_for(composer):
            return sweep.start(composer, arguments)
        return summarise(composer.run(_start))


def resume(run: str | Path, overrides: Overrides = (), trust: bool = False, jobs: int | None = None) -> Path:
    """Continue a run or a sweep from its last checkpoints, and return its folder."""
    path = Path(run).expanduser()
    if (path / SWEEP_FILE).is_file():
        return sweep.resume(path, as_arguments(overrides), trust, jobs)
    from genexp.launch import run as single

    return summarise(single.resume(path, as_arguments(overrides), trust))


def _start(config: Config, origin: Config) -> RunFolder:
    if config["out"] is not None and os.environ.get("RANK", "0") == "0":
        RunFolder(Path(str(config["out"])).expanduser()).refuse_unless_free()
    with console.status("Loading PyTorch and Lightning"):
        from genexp.launch.run import start  # late, so that a mistake is refused first

    return start(config, origin)
