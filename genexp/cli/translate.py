"""Translate your pictures into the other domain, each at its own size."""

from argparse import ArgumentParser, Namespace
from typing import Any

from genexp.cli.options import add_out, add_run, load_model, user_path, work_of
from genexp.console import console, log
from genexp.errors import UserError


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    parser.add_argument("input", metavar="INPUT", type=user_path, help="a picture, a folder or a zip")
    parser.add_argument(
        "--to", choices=["a", "b"], default="b", help="the domain to translate into (default: b)"
    )
    add_out(parser, "translations")


def run(args: Namespace) -> None:
    from rich.progress import track

    from genexp.inference.inputs import identity, inputs_in
    from genexp.inference.output import Output
    from genexp.inference.translate import dates_of, translated
    from genexp.inference.writing import media_file, name_like

    model = load_model(args, "translate")
    if args.to not in model.targets:
        raise UserError(f"This model did not learn to translate to {args.to}. Use --to {model.targets[0]}.")
    files = inputs_in(args.input, "picture", args.out)
    with Output(args.out, *work_of(model, args, "to"), config=args.config) as output:
        missing = [file for file in files if not output.has(identity(file))]
        results = translated(model, missing, args.to, may_be_empty=output.found > 0)
        for file, picture in track(results, "Translating", len(missing), console=console, transient=True):
            exif: dict[str, Any] = {"exif": dates} if (dates := dates_of(file)) else {}
            output.write([media_file(identity(file), name_like(file.name, picture), picture, **exif)])
    done = output.written + output.found
    log.info(f"Translated {done:,} of {len(files):,} files into {args.out}{output.remark}")
