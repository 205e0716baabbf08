"""Walk through a model's code space: interpolations and sweeps, as grids and animations."""

from argparse import ArgumentParser, Namespace
from functools import partial

from genexp.cli.options import (
    add_out,
    add_overrides,
    add_run,
    load_model,
    refuse_flags,
    refuse_sampler,
    user_path,
    work_of,
)
from genexp.console import log
from genexp.errors import UserError

FRAME_MILLISECONDS = 90
MOST_STEPS = 64


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    add_overrides(parser, "sampler.steps=8, for a flow")
    add_out(parser, "outputs/explore")
    parser.add_argument(
        "--dims",
        type=int,
        nargs=2,
        metavar=("ACROSS", "UP"),
        help="the dimensions to sweep, counted from 0; by default the two that change the item most",
    )
    parser.add_argument("--steps", type=int, default=12, help="items in each row of a grid (default: 12)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--condition", help="for a conditional model: the words to hold fixed")
    parser.add_argument(
        "--between",
        type=user_path,
        nargs=2,
        metavar="FILE",
        help="start from the codes of these two pictures, as `genexp encode` finds them",
    )


def run(args: Namespace) -> None:
    if not 2 <= args.steps <= MOST_STEPS:
        raise UserError(f"--steps must be from 2 to {MOST_STEPS}, not {args.steps}.")

    import torch

    from genexp.inference.encode import Encoder
    from genexp.inference.explore import explore
    from genexp.inference.inputs import read_item
    from genexp.inference.output import Output, Piece

    model = load_model(args, "explore")
    refuse_sampler(model, args)
    ends, condition = None, args.condition
    if args.between:
        if model.spec["x"].kind != "picture":
            refuse_flags(args, "this model does not draw pictures", "between")
        pictures = torch.stack([read_item(file, model.spec["x"]) for file in args.between])
        if model.condition_field:  # a walk holds its labels fixed: the first picture's
            _, condition = Encoder(model, condition, args.seed, steps=1)(pictures[:1])
        ends, _ = Encoder(model, condition, args.seed)(pictures)
    work = work_of(model, args, "steps", "seed", "dims", "condition")
    with Output(args.out, *work, None if ends is None else ends.cpu().numpy(), config=args.config) as output:
        for name, (first, *rest) in explore(model, args.steps, args.seed, args.dims, condition, ends):
            film = partial(first.save, save_all=True, append_images=rest, duration=FRAME_MILLISECONDS, loop=0)
            save = partial(film, format="GIF") if rest else partial(first.save, format="PNG")
            output.write([Piece(name, name, save)])
            log.info("Wrote %s", output.path_of(name))
