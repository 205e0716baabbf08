"""Finish your pictures from their top part, or your sounds from their start, in several ways."""

from argparse import ArgumentParser, Namespace

from genexp.cli.options import add_run, drawing_options, load_model, positive, require, user_path
from genexp.console import console, log


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    parser.add_argument(
        "input", metavar="INPUT", type=user_path, help="a picture or a sound, a folder or a zip"
    )
    parser.add_argument("--keep", type=float, help="the share to keep (default: 0.5, or 1 with --seconds)")
    parser.add_argument("-n", type=positive, default=4, help="endings for each file (default: 4)")
    parser.add_argument("--seconds", type=float, help="for sound: how much to add (default: what was cut)")
    parser.add_argument("--temperature", type=float, help="below 1 is tidier and less varied (default: 1)")
    parser.add_argument("--condition", help="for a conditional model (default: inferred from the kept part)")
    parser.add_argument("--seed", type=int, default=0, help="the same seed gives the same endings")
    parser.add_argument(
        "--out", type=user_path, default="completions", metavar="DIR", help="(default: %(default)s)"
    )


def run(args: Namespace) -> None:
    from rich.progress import track

    from genexp.evaluation.media import suffix_of
    from genexp.inference.complete import endings
    from genexp.inference.inputs import inputs_in
    from genexp.inference.writing import write
    from genexp.models.protocols import Completes

    model = require(load_model(args), Completes, "complete")
    keep = args.keep if args.keep is not None else 0.5 if args.seconds is None else 1.0
    options = drawing_options(args, model.complete)
    files = inputs_in(args.input, model.spec["x"].kind, args.out)
    drawn = endings(model, files, keep, args.n, args.seed, args.condition, **options)
    written = 0
    for file, number, result in track(drawn, "Drawing", len(files) * args.n, console=console, transient=True):
        path = args.out / file.name
        path.parent.mkdir(parents=True, exist_ok=True)
        write(result, path.with_name(f"{path.stem}_{number}{suffix_of(result)}"))
        written += 1
    log.info("Wrote %d endings to %s", written, args.out)
