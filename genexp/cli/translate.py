"""Translate your pictures into the other domain, each at its own size."""

from argparse import ArgumentParser, Namespace

from genexp.cli.options import add_run, load_model, require, user_path
from genexp.console import console, log
from genexp.errors import UserError


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    parser.add_argument("input", metavar="INPUT", type=user_path, help="a picture, a folder or a zip")
    parser.add_argument(
        "--to", choices=["a", "b"], default="b", help="the domain to translate into (default: b)"
    )
    parser.add_argument(
        "--out", type=user_path, default="translations", metavar="DIR", help="(default: %(default)s)"
    )


def run(args: Namespace) -> None:
    from rich.progress import track

    from genexp.inference.inputs import inputs_in
    from genexp.inference.translate import translated
    from genexp.inference.writing import FORMATS, OPAQUE, write
    from genexp.models.protocols import Translates

    model = require(load_model(args), Translates, "translate")
    if args.to not in model.targets:
        raise UserError(f"This model did not learn to translate to {args.to}. Use --to {model.targets[0]}.")
    files = inputs_in(args.input, "picture", args.out)
    results = translated(model, files, args.to)
    written = 0
    for file, picture in track(results, "Translating", len(files), console=console, transient=True):
        # Under the input's name and in its format where that can hold the picture; else with .png added.
        path = args.out / file.name
        if (suffix := path.suffix.lower()) not in FORMATS or (picture.mode == "RGBA" and suffix in OPAQUE):
            path = path.with_name(f"{path.name}.png")
        path.parent.mkdir(parents=True, exist_ok=True)
        write(picture, path)
        written += 1
    log.info("Translated %d of %d files into %s", written, len(files), args.out)
