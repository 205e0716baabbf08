"""List the built-in choices, each as it is typed after `genexp train`."""

from argparse import ArgumentParser, Namespace

from genexp.errors import UserError, suggest
from genexp.runs.catalogue import built_in_configs, summaries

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
        if group == "lecture":
            _list_claims()
        else:
            for name, summary in summaries(group).items():
                print(f"{f'{group}={name}':<32} {summary}".rstrip())
        print()


def _list_claims() -> None:
    """In the lectures' order. `genexp lecture` takes the number or the name."""
    for name, claim in sorted(built_in_configs("lecture").items(), key=lambda item: item[1]["number"]):
        print(f"{claim['number']:>2}  {f'lecture {name}':<28} {claim['claim'].rstrip('.')}")
