"""The `genexp` command."""

import argparse
import io
import os
import signal
import sys
from importlib import import_module

from genexp.allocator import collect_rarely, keep_freed_memory
from genexp.errors import UserError, suggest
from genexp.stopping import handled, raise_stopped

COMMANDS = {
    "train": "train a model, or sweep with -m",
    "resume": "continue a run or a sweep",
    "inspect": "see the data as a model will",
    "sample": "draw pictures, points or sound",
    "translate": "turn pictures of one domain into the other",
    "complete": "finish a picture or a sound clip",
    "explore": "interpolate between codes, and sweep their dimensions",
    "encode": "find the latent codes of files, and their reconstructions",
    "score": "rank files by D(x), log-likelihood or reconstruction error",
    "evaluate": "score a run on the test split",
    "compare": "rank runs",
    "lecture": "test the lectures' claims, and write a report",
    "export": "save a generator or a translator as ONNX",
    "list": "list the models, data, experiments and other choices",
}


def main(argv: list[str] | None = None) -> None:
    collect_rarely()
    keep_freed_memory()
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
        sys.stdout.reconfigure(errors="backslashreplace")  # on Windows a pipe has a code page of 256 letters
    try:
        with handled(raise_stopped):
            _dispatch(sys.argv[1:] if argv is None else argv)
    except KeyboardInterrupt as stop:
        sys.exit(128 + getattr(stop, "signum", signal.SIGINT))
    except BrokenPipeError:  # as under `| head`; Python would complain again when it flushes at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (UserError, OSError) as error:
        sys.exit(f"genexp: {error}")


def _dispatch(argv: list[str]) -> None:
    name, *arguments = argv or ["--help"]
    if name in ("-h", "--help"):
        commands = "\n".join(f"  {command:<10} {summary}" for command, summary in COMMANDS.items())
        print(
            f"usage: genexp COMMAND [--help] ...\n\n{commands}\n\nStart with `genexp train`: a GAN on digits."
        )
    elif name == "--version":
        from importlib.metadata import version

        print(f"genexp {version('genexp')}")
    elif name in ("-sc", "--shell-completion"):
        from genexp.config.completion import complete

        complete(arguments, COMMANDS)
    elif name not in COMMANDS:
        raise UserError(f"There is no command '{name}'. {suggest(name, COMMANDS)}")
    elif hasattr(command := import_module(f"genexp.cli.{name}"), "run_with_hydra"):
        command.run_with_hydra(arguments)
    else:
        parser = argparse.ArgumentParser(f"genexp {name}", description=command.__doc__)
        command.add_arguments(parser)
        command.run(parser.parse_intermixed_args(arguments))
