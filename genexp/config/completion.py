"""Shell completion: of the commands, and by Hydra of the keys and choices after `train` and `inspect`."""

import io
import os
from collections.abc import Iterable
from contextlib import redirect_stderr, suppress

from genexp.config.compose import argument_parser, composing
from genexp.errors import UserError


def complete(arguments: list[str], commands: Iterable[str]) -> None:
    """Serve `genexp -sc install=bash`, and the queries that its script makes."""
    line = os.environ.get("COMP_LINE", "")
    _, _, rest = line.lstrip().partition(" ")
    command, has_space, rest = rest.lstrip().partition(" ")
    if not any(argument.startswith("query=") for argument in arguments):
        with composing(argument_parser("train").parse_args([])) as composer:
            composer.shell_completion(arguments)
    elif not has_space:
        print(*(name for name in commands if name.startswith(command)))
    elif command in ("train", "inspect"):
        with suppress(UserError, SystemExit), redirect_stderr(io.StringIO()):  # the line is half typed
            args = argument_parser(command).parse_intermixed_args(rest.split())
            words = ["-m"] * args.multirun + args.overrides + [""] * rest.endswith(" ")
            os.environ["COMP_LINE"] = f"genexp {' '.join(words)}"
            with composing(args, reads_data=False) as composer:
                composer.shell_completion(arguments)
