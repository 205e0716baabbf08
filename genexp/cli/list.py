"""List the built-in choices, each as it is typed after `genexp train`."""

from argparse import ArgumentParser, Namespace

from genexp.errors import UserError, suggest
from genexp.runs.catalogue import summaries

GROUPS = (
    "model",
    "data",
    "network",
    "generator",
    "objective",
    "regulariser",
    "callbacks",
    "logger",
    "preset",
    "experiment",
    "lecture",
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "groups", nargs="*", metavar="GROUP", help=f"any of {', '.join(GROUPS)} (default: all)"
    )


def run(args: Namespace) -> None:
    for group in args.groups or GROUPS:
        if group not in GROUPS:
            raise UserError(f"There is no group '{group}'. {suggest(group, GROUPS)}")
        for name, summary in summaries(group).items():
            typed = f"lecture {name}" if group == "lecture" else f"{group}={name}"
            print(f"{typed:<32} {summary}".rstrip())
        print()
