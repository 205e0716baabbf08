"""`genexp.train` and `genexp.resume`, which the commands of those names call too."""

import os
from pathlib import Path

from genexp.config.compose import argument_parser, composing
from genexp.config.overrides import Overrides, as_arguments, key_of
from genexp.console import console
from genexp.errors import UserError
from genexp.launch.summary import summarise
from genexp.runs.config_tree import Config
from genexp.runs.folder import SWEEP_FILE, RunFolder
from genexp.runs.records import Provenance
from genexp.shell import joined
from genexp.sweeps import sweep


def train(overrides: Overrides = ()) -> Path | None:
    """Run a job, or with `-m` a sweep, and return its folder.

    `overrides` are the arguments of `genexp train`: a list, one string, or a dict from keys to values.
    """
    arguments, parser = as_arguments(overrides), argument_parser("train")
    args = parser.parse_intermixed_args(arguments)

    def start(config: Config, provenance: Provenance) -> RunFolder | None:
        if config["out"] is not None and os.environ.get("RANK", "0") == "0":
            RunFolder(Path(str(config["out"])).expanduser()).refuse_unless_free()
        with console.status("Loading PyTorch and Lightning"):
            from genexp.launch import run  # late, so that a mistake is refused first

        provenance.command = joined(["genexp", "train", *arguments])
        return run.start(config, provenance, composer.loader.take_data(config))

    with composing(args) as composer:
        if composer.show_information(parser):
            return None
        if composer.is_sweep:
            return sweep.start(composer, arguments)
        folder = composer.run(start)
    return summarise(folder) if folder else None


def resume(run: str | Path, overrides: Overrides = (), trust: bool = False, jobs: int | None = None) -> Path:
    """Continue a run or a sweep from its last checkpoints, and return its folder."""
    path, overrides = Path(run).expanduser(), as_arguments(overrides)
    if "trainer.fast_dev_run" in map(key_of, overrides):
        raise UserError("trainer.fast_dev_run is for trying a new run, and keeps nothing. Leave it out.")
    if (path / SWEEP_FILE).is_file():
        return sweep.resume(path, overrides, trust, jobs)
    if jobs:
        raise UserError(f"--jobs has no effect: {path} is one run, not a sweep. Leave it out.")
    from genexp.launch import run as single

    return summarise(single.resume(path, overrides, trust))
