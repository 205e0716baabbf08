"""Draw new pictures (PNG or JPEG), sound clips (WAV) or points (CSV). No existing file is overwritten."""

import os
from argparse import ArgumentParser, Namespace
from typing import Any

from genexp.cli.options import (
    add_out,
    add_overrides,
    add_run,
    load_model,
    positive,
    refuse_flags,
    refuse_sampler,
    user_path,
    work_of,
)
from genexp.errors import UserError

COUNT = 64


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    add_overrides(parser, "sampler.truncation=0.7, or a model.KEY with which the weights still fit")
    parser.add_argument(
        "-n", type=positive, help=f"how many (default: {COUNT}, or one per condition or code)"
    )
    parser.add_argument(
        "--seed", type=int, help="the same seed gives the same items (default: one that --out has not seen)"
    )
    add_out(parser, "samples")
    parser.add_argument(
        "--condition", help='words, as in "blue hair red eyes", or a file or table with a row of them each'
    )
    parser.add_argument(
        "--codes", type=user_path, metavar="FILE", help="decode these codes: a CSV or .npy file"
    )
    parser.add_argument(
        "--format",
        choices=("png", "jpg", "jpeg", "txt"),
        help="of pictures; txt is a line of palette indices each (default: png, or tif if it takes that)",
    )
    parser.add_argument("--grid", action="store_true", help="put the items together, up to 1,024 in a file")
    parser.add_argument("--temperature", type=float, help="for autoregressive models: below 1 is tamer")
    parser.add_argument("--seconds", type=float, help="the length of each sound clip")


def run(args: Namespace) -> None:
    from genexp.data.measurements import suffixes_for
    from genexp.inference.output import Output
    from genexp.inference.sample import next_seed, write_samples

    model = load_model(args, "sample")
    field, condition, codes = model.spec["x"], _condition(args.condition, model), None
    kind = field.kind
    if kind == "sound" or (kind == "points" and not args.grid):
        refuse_flags(args, f"this model draws {kind}, not pictures", "format")
    if args.grid and args.format == "txt":
        raise UserError("--grid makes a picture, and --format txt makes lines. Leave one out.")
    n = args.n or (len(condition) if condition and isinstance(condition, list) else COUNT)
    if args.codes:
        codes, condition = _codes(args, model, condition)
        n = len(codes)
    suffix = "wav" if kind == "sound" else args.format or "png"
    if field.own_type and not (args.format or args.grid):
        suffix = suffixes_for(field.own_type, field.shape[0])[0][1:]
    work = (*work_of(model, args, "grid"), suffix, condition, None if codes is None else codes.numpy())
    with Output(args.out, *work, config=args.config) as output:
        seed = args.seed if args.seed is not None else next_seed(output) if codes is None else 0

        def draw(first: int) -> Any:
            if codes is None:
                return model.sample_blocks(n, seed=seed, condition=condition, first=first)
            return model.decode_blocks(codes, seed=seed, condition=condition, first=first)

        write_samples(output, model, draw, n, seed, suffix, args.grid)
    source = args.codes or f"seed {seed}"
    if output.written:
        print(f"Wrote {n:,} samples to {args.out}, from {source}{output.remark}")
    else:
        print(f"{args.out} already holds these {n:,} samples, from {source}")


def _condition(text: str | None, model: Any) -> str | list[str] | None:
    from genexp.data.inputs import read_conditions

    if text is None or not os.path.isfile(path := user_path(text)):  # noqa: PTH113 - Path's fails on long text
        return text
    return read_conditions(path, model.condition_field.vocabularies if model.condition_field else ())


def _codes(args: Namespace, model: Any, condition: str | list[str] | None) -> tuple[Any, Any]:
    """The codes to decode, and their condition: the file's own, unless one was given."""
    from genexp.inference.codes import read_codes
    from genexp.models.protocols import Decodes

    if not isinstance(model, Decodes):
        refuse_flags(args, "this model has no latent code", "codes")
    refuse_sampler(model, args)
    if model.condition_field is None:
        refuse_flags(args, "with --codes nothing is drawn", "seed")
    codes, conditions = read_codes(args.codes, model.code_size)
    if args.n and args.n > len(codes):
        raise UserError(f"{args.codes} holds only {len(codes):,} codes. Leave -n out.")
    return codes[: args.n], condition or (conditions if model.condition_field else None) or None
