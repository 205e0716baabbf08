"""Translate your pictures into the other domain, each at its own size."""

from argparse import ArgumentParser, Namespace
from typing import Any

from genexp.cli.options import add_out, add_run, load_model, positive, refuse_flags, user_path, work_of
from genexp.console import console, log
from genexp.errors import UserError

MOST_ANSWERS = 1000


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    parser.add_argument(
        "input", metavar="INPUT", type=user_path, help="a picture, an animation, a folder or a zip"
    )
    parser.add_argument(
        "--to", choices=["a", "b"], default="b", help="the domain to translate into (default: b)"
    )
    parser.add_argument(
        "--scale",
        type=float,
        help="resize each input by this factor for the network; 1 gives the finest textures "
        "(default: to the size of the training pictures, which gives the look that was learned)",
    )
    parser.add_argument(
        "-n", type=positive, default=1, help="answers for each input, from pix2pix (default: 1)"
    )
    parser.add_argument("--seed", type=int, help="of those answers (default: 0)")
    add_out(parser, "translations")


def run(args: Namespace) -> None:
    from rich.progress import track

    from genexp.data.animations import Animation
    from genexp.inference.inputs import identity, inputs_in
    from genexp.inference.output import Output
    from genexp.inference.translate import Wanted, dates_of, translated
    from genexp.inference.writing import animation_file, media_file, name_like

    def key(wanted: Wanted) -> tuple[object, ...]:
        return *identity(wanted.file), wanted.answer

    model = load_model(args, "translate")
    _check(model, args)
    files = inputs_in(args.input, "picture", args.out)
    with Output(args.out, *work_of(model, args, "to", "scale", "seed"), config=args.config) as output:
        everything = (Wanted(file, answer) for file in files for answer in range(args.n))
        missing = [each for each in everything if not output.has(key(each))]
        results = translated(model, missing, args.to, args.scale, args.seed or 0, output.found > 0)
        for each, result in track(results, "Translating", len(missing), console=console, transient=True):
            exif: dict[str, Any] = {"exif": dates} if (dates := dates_of(each.file)) else {}
            if isinstance(result, Animation):
                output.write([animation_file(key(each), each.file.name, result, **exif)])
            else:
                output.write([media_file(key(each), name_like(each.file.name, result), result, **exif)])
    done, times = (output.written + output.found) // args.n, f", {args.n} times each," * (args.n > 1)
    log.info(f"Translated {done:,} of {len(files):,} files{times} into {args.out}{output.remark}")


def _check(model: Any, args: Namespace) -> None:
    from inspect import signature

    if args.to not in model.targets:
        raise UserError(f"This model did not learn to translate to {args.to}. Use --to {model.targets[0]}.")
    if "scale" not in signature(model.translate).parameters:
        refuse_flags(args, "this model's translate takes no scale", "scale")
    if not getattr(model, "noise_size", 0):
        reason = "this model has one answer for each input; pix2pix with a model.noise_size has several"
        refuse_flags(args, reason, "seed")
        if args.n > 1:
            raise UserError(f"-n has no effect: {reason}. Leave it out.")
    if args.n > MOST_ANSWERS:
        raise UserError(f"-n {args.n} is too many: ask for at most {MOST_ANSWERS:,} answers for each input.")
