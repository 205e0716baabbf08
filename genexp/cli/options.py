"""What several commands share."""

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import Any

from genexp.device_names import CHOICES
from genexp.errors import UserError
from genexp.inference.commands import require

LARGEST_COUNT = 10**9
SAMPLER_FLAGS = ("temperature", "seconds")


def add_run(parser: ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", type=user_path, help="a run folder, or one checkpoint file")
    parser.add_argument("--device", default="auto", help=f"{CHOICES} (default: a GPU if there is one)")
    parser.add_argument("--trust", action="store_true", help="let RUN import code that is not genexp's")


def add_overrides(parser: ArgumentParser, examples: str) -> None:
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help=f"such as {examples}")


def add_out(parser: ArgumentParser, default: str) -> None:
    parser.add_argument("--out", type=user_path, default=default, metavar="DIR", help=f"(default: {default})")


def user_path(text: str) -> Path:
    """A name such as ~results stays as it is. Path's own method would raise, and Windows invent a user."""
    expanded, home = (Path(os.path.expanduser(each)) for each in (text, Path(*Path(text).parts[:1])))  # noqa: PTH111
    return expanded if os.path.isdir(home) else Path(text)  # noqa: PTH112 - Path's fails on long text


def positive(text: str) -> int:
    if not 1 <= int(text) <= LARGEST_COUNT:
        raise ArgumentTypeError(f"must be at least 1, and at most {LARGEST_COUNT:,}")
    return int(text)


def sampler_flags(args: Namespace) -> dict[str, Any]:
    """Those of --temperature and --seconds that were given."""
    return {name: value for name in SAMPLER_FLAGS if (value := getattr(args, name, None)) is not None}


def load_model(args: Namespace, command: str | None) -> Any:
    """Leaves the run's config in `args.config`, and the keys that the user set in `args.typed`."""
    from genexp.loading import configured

    model, args.config, args.typed = configured(
        args.run, args.device, args.trust, getattr(args, "overrides", ()), sampler_flags(args)
    )
    return require(model, command) if command else model


def refuse_sampler(model: Any, args: Namespace) -> None:
    """For the commands that decode codes, which only a flow does by its sampler."""
    if not hasattr(model, "invert") and any(key.startswith("sampler.") for key in args.typed):
        raise UserError("Sampler keys have no effect: this model decodes a code as it is. Leave them out.")


def work_of(model: Any, args: Namespace, *flags: str) -> tuple[object, ...]:
    """All that a command's results depend on, beside its inputs."""
    weights = (tensor.cpu().float().numpy() for tensor in model.state_dict().values())
    changes = [each for each in getattr(args, "overrides", ()) if "sampler." not in each.partition("=")[0]]
    sampler = sorted(getattr(model, "sampler", {}).items())
    return *weights, changes, sampler, {flag: getattr(args, flag) for flag in flags}


def refuse_flags(args: Namespace, reason: str, *flags: str) -> None:
    for flag in flags:
        if getattr(args, flag) is not None:
            raise UserError(f"--{flag} has no effect: {reason}. Leave it out.")
