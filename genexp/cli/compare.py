"""Rank runs, finished or not, by a score that they share."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from typing import TYPE_CHECKING

from genexp.cli.options import user_path

if TYPE_CHECKING:
    from genexp.sweeps.runs import Run


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folders", nargs="+", metavar="DIR", type=user_path, help="runs, sweeps, or their parents"
    )
    parser.add_argument(
        "--score",
        type=lambda text: text.split(","),
        action="extend",
        default=[],
        metavar="A,B",
        help="the scores to show; the first ranks (default: the one that picked the checkpoints)",
    )
    parser.add_argument(
        "--split",
        choices=("val", "test"),
        default="val",
        help="test scores each best checkpoint (default: val)",
    )
    parser.add_argument(
        "--baseline",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="the row to set the others against; repeat it until it names one row",
    )
    parser.add_argument("--trust", action="store_true", help="for --split test: let runs import other code")
    parser.add_argument("--json", action="store_true", help="print JSON in place of the table")
    parser.add_argument(
        "--out",
        type=user_path,
        metavar="DIR",
        help="also write the table as CSV, HTML, Markdown and LaTeX, and curves",
    )


def run(args: Namespace) -> None:
    from genexp.sweeps.api import scored_runs

    report(scored_runs(args.folders, args.split, args.trust), args, args.baseline)


def report(runs: list["Run"], args: Namespace, baseline: Sequence[str]) -> None:
    from genexp.sweeps.compare import rank
    from genexp.sweeps.summary import save_for_a_paper, save_summary
    from genexp.sweeps.tables import print_rankings, to_json

    ranking = rank(runs, args.score, baseline, args.split)
    if args.out:
        save_summary(ranking, args.out)
        save_for_a_paper(ranking, args.out)
    if args.json:
        print(json.dumps(to_json(ranking), indent=1))
    else:
        print_rankings(runs, args.score, baseline, args.split)
