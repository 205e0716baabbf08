"""Finish your pictures from their top part, or your sounds from their start, in several ways."""

from argparse import ArgumentParser, Namespace
from pathlib import PurePosixPath
from typing import Any

from genexp.cli.options import add_out, add_overrides, add_run, load_model, positive, user_path, work_of
from genexp.console import console, log
from genexp.errors import UserError


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    parser.add_argument(
        "input",
        metavar="INPUT",
        type=user_path,
        help="a picture or a sound, a folder, a zip, or a .txt of palette indices",
    )
    parser.add_argument("--keep", type=float, help="the share to keep (default: 0.5, or 1 with --seconds)")
    parser.add_argument("-n", type=positive, default=4, help="endings for each file (default: 4)")
    parser.add_argument("--seconds", type=float, help="for sound: how much to add (default: what was cut)")
    parser.add_argument("--temperature", type=float, help="below 1 is tidier and less varied (default: 1)")
    parser.add_argument("--condition", help="for a conditional model (default: inferred from the kept part)")
    parser.add_argument("--seed", type=int, default=0, help="the same seed gives the same endings")
    add_out(parser, "completions")
    add_overrides(parser, "sampler.temperature=0.8")


def run(args: Namespace) -> None:
    from rich.progress import track

    from genexp.evaluation.media import suffix_of
    from genexp.inference.complete import endings
    from genexp.inference.inputs import identity, inputs_in
    from genexp.inference.output import Output
    from genexp.inference.sample import SMALLEST_FILE
    from genexp.inference.writing import media_file
    from genexp.limits import require_disk

    model, options = _model_and_options(args)
    if args.input.suffix.lower() == ".txt" and not args.input.is_dir():
        _complete_lines(args, model, options)
        return
    keep = args.keep if args.keep is not None else 1.0 if "seconds" in options else 0.5
    files = inputs_in(args.input, model.spec["x"].kind, args.out)
    count = len(files) * args.n
    require_disk(count * SMALLEST_FILE, args.out, f"{count:,} endings", "Lower -n.")
    with Output(
        args.out, *work_of(model, args, "seed", "condition"), keep, options, config=args.config
    ) as output:

        def is_done(file: Any, number: int) -> bool:
            return output.has((identity(file), number))

        drawn = endings(model, files, keep, args.n, args.seed, args.condition, is_done, **options)
        for file, number, result in track(drawn, "Drawing", count, console=console, transient=True):
            path = PurePosixPath(file.name)
            name = path.with_name(f"{path.stem}_{number}{suffix_of(result)}")
            output.write([media_file((identity(file), number), str(name), result)])
    if output.written:
        log.info(f"Wrote {output.written + output.found:,} endings to {args.out}{output.remark}")
    else:
        log.info(f"{args.out} already holds these {output.found:,} endings. Another --seed gives new ones.")


def _complete_lines(args: Namespace, model: Any, options: dict[str, Any]) -> None:
    from genexp.inference.output import Output
    from genexp.inference.palette_lines import write_endings

    with Output(args.out, *work_of(model, args, "seed", "condition"), options, config=args.config) as output:
        write_endings(output, model, args.input, args.keep, args.n, args.seed, args.condition, **options)
    if output.written:
        log.info(f"Wrote the finished lines, and a picture of them, to {args.out}")
    else:
        log.info(f"{args.out} already holds these endings. Another --seed gives new ones.")


def _model_and_options(args: Namespace) -> tuple[Any, dict[str, Any]]:
    from genexp.models.protocols import accepts, completion_options

    model = load_model(args, "complete")
    options = completion_options(model)
    for section, _, name in (key.partition(".") for key in args.typed):
        if section == "sampler" and not accepts(model.complete, name):
            raise UserError(f"sampler.{name} has no effect on endings. Leave it out.")
        if section == "sampler" and name in model.sampler:
            options[name] = model.sampler[name]
    return model, options
