"""Draw new pictures (PNG or JPEG), sound clips (WAV) or points (CSV). No existing file is overwritten."""

import os
import re
from argparse import ArgumentParser, Namespace

from genexp.cli.options import add_run, drawing_options, load_model, positive, require, user_path


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    parser.add_argument(
        "-n", type=positive, help="how many (default: 64, or one per line of a condition file)"
    )
    parser.add_argument(
        "--seed",
        type=int,
        help="the same seed gives the same items (default: the number of files in --out, so all are new)",
    )
    parser.add_argument("--out", type=user_path, default="samples", metavar="DIR", help="(default: samples)")
    parser.add_argument(
        "--condition", help='words, as in "blue hair red eyes", or a file with a line of them each'
    )
    parser.add_argument(
        "--format", choices=("png", "jpg", "jpeg"), default="png", help="of pictures (default: png)"
    )
    parser.add_argument("--grid", action="store_true", help="put the items together, up to 1,024 in a file")
    parser.add_argument("--temperature", type=float, help="for autoregressive models: below 1 is tamer")
    parser.add_argument("--seconds", type=float, help="the length of each sound clip")


def run(args: Namespace) -> None:
    from genexp.inference.writing import write_samples
    from genexp.models.protocols import Samples

    model = require(load_model(args), Samples, "sample")
    options, condition = drawing_options(args, model.generate), _condition(args.condition)
    n = args.n or (len(condition) if condition and isinstance(condition, list) else 64)
    seed = len(list(args.out.glob("*"))) if args.seed is None else args.seed
    blocks = model.sample_blocks(n, seed=seed, condition=condition, **options)
    write_samples(blocks, n, model, args.out, args.format, args.grid)
    print(f"Wrote {n:,} samples to {args.out}, from seed {seed}")


def _condition(text: str | None) -> str | list[str] | None:
    from genexp.data.io.files import read_text

    if text is None or not os.path.isfile(path := user_path(text)):  # noqa: PTH113 - Path's fails on long text
        return text
    lines = [line for line in read_text(path).splitlines() if line.strip()]
    # The course's files number their lines, as in "1,blue hair blue eyes".
    numbered = [re.fullmatch(r"\s*\d+\s*,\s*([^\d\s].*)", line) for line in lines]
    return [match[1] for match in numbered if match] if all(numbered) else lines
