"""Print D(x), or the log-likelihood in nats, for each of your files."""

import json
import math
from argparse import ArgumentParser, Namespace

from genexp.cli.options import add_run, load_model, require, user_path


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    parser.add_argument(
        "input",
        metavar="INPUT",
        type=user_path,
        help="a file, a folder or a zip; for points, a text file of them",
    )
    parser.add_argument("--condition", help="for a conditional model: the words that describe the files")
    parser.add_argument("--seed", type=int, default=0, help="for a likelihood that is estimated by sampling")
    parser.add_argument("--json", action="store_true", help="print one JSON object in place of a table")


def run(args: Namespace) -> None:
    from genexp.inference.inputs import read_items
    from genexp.inference.score import score_item, whole_label
    from genexp.models.protocols import Discriminates, HasLikelihood

    model = require(load_model(args), (Discriminates, HasLikelihood), "score")
    labels = whole_label(model, args.condition)
    items = read_items(args.input, model.spec["x"])
    scored = ((name, score_item(model, item, labels, args.seed)) for name, item in items)
    if args.json:
        # JSON has no word for infinity or NaN.
        finite = {name: {k: v if math.isfinite(v) else None for k, v in row.items()} for name, row in scored}
        print(json.dumps(finite, indent=2))
        return
    for row, (name, scores) in enumerate(scored):
        if row == 0:
            print(*scores, "file", sep="\t")
        shown = name if name.isprintable() else ascii(name)
        print(*(f"{value:{len(score)}.4f}" for score, value in scores.items()), shown, sep="\t")
