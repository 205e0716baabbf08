"""Rank runs, finished or not, by a validation score that they share."""

import json
from argparse import ArgumentParser, Namespace

from genexp.cli.options import user_path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folders", nargs="+", metavar="DIR", type=user_path, help="runs, sweeps, or their parents"
    )
    parser.add_argument("--score", help="the score to rank by (default: the one that picked the checkpoints)")
    parser.add_argument("--json", action="store_true", help="print JSON in place of the table")
    parser.add_argument(
        "--out", type=user_path, metavar="DIR", help="also write summary.csv and summary.html"
    )


def run(args: Namespace) -> None:
    from genexp.sweeps.compare import compare
    from genexp.sweeps.tables import print_rankings, save_ranking, to_json

    ranking = compare(args.folders, args.score)
    if args.out:
        save_ranking(ranking, args.out)
    if args.json:
        print(json.dumps(to_json(ranking), indent=1))
    else:
        print_rankings(ranking, args.score)
