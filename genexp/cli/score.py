"""Print D(x), the log-likelihood in nats, or an autoencoder's error, for each of your files."""

import json
import math
from argparse import ArgumentParser, Namespace

from genexp.cli.options import add_run, load_model, refuse_flags, user_path
from genexp.console import log


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    parser.add_argument(
        "input",
        metavar="INPUT",
        type=user_path,
        help="a file, a folder or a zip; for points, a text file of them",
    )
    parser.add_argument("--condition", help="for a conditional model: the words that describe the files")
    parser.add_argument(
        "--seed", type=int, help="for a likelihood that is estimated by sampling (default: 0)"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object in place of a table")
    parser.add_argument(
        "--out",
        type=user_path,
        metavar="DIR",
        help="also write scores.csv, the oddest first, and extremes.png",
    )


def run(args: Namespace) -> None:
    from genexp.inference.inputs import read_items
    from genexp.inference.output import Output
    from genexp.inference.score import Ranking, score_item, whole_label
    from genexp.models.protocols import HasLikelihood

    model = load_model(args, "score")
    if not isinstance(model, HasLikelihood):
        refuse_flags(args, "this model's score draws nothing", "seed")
    labels, ranking, finite = whole_label(model, args.condition), Ranking(), {}
    output = Output(args.out, config=args.config) if args.out else None
    for row, (name, item) in enumerate(read_items(args.input, model.spec["x"], args.out)):
        scores = score_item(model, item, labels, args.seed or 0)
        if output:
            ranking.add(name, item, scores)
        if args.json:  # which has no word for infinity or NaN
            finite[name] = {score: value if math.isfinite(value) else None for score, value in scores.items()}
            continue
        if row == 0:
            print(*scores, "file", sep="\t")
        shown = name if name.isprintable() else ascii(name)
        print(*(f"{value:{len(score)}.4f}" for score, value in scores.items()), shown, sep="\t")
    if args.json:
        print(json.dumps(finite, indent=2))
    if output:
        with output:
            for written in ranking.write(output):
                log.info("Wrote %s", output.path_of(written))
