"""Walk through a model's code space: interpolations and sweeps, as grids and animations."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from genexp.cli.options import add_run, load_model, require, user_path
from genexp.console import log
from genexp.errors import UserError
from genexp.files import fresh_path

FRAME_MILLISECONDS = 90
MOST_STEPS = 64


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    parser.add_argument(
        "--out", type=user_path, default=Path("outputs/explore"), metavar="DIR", help="(default: %(default)s)"
    )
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
        help="for a model with an encoder: start from the codes of these two pictures",
    )


def run(args: Namespace) -> None:
    if not 2 <= args.steps <= MOST_STEPS:
        raise UserError(f"--steps must be from 2 to {MOST_STEPS}, not {args.steps}.")

    import torch

    from genexp.inference.explore import explore
    from genexp.inference.inputs import read_item
    from genexp.models.protocols import Decodes, Encodes

    model = require(load_model(args), Decodes, "explore")
    ends = None
    if args.between:
        field, device = model.spec["x"], model.device
        if not isinstance(model, Encodes) or field.kind != "picture":
            raise UserError("--between needs a model that encodes pictures, such as a VAE. Leave it out.")
        pictures = torch.stack([read_item(file, field) for file in args.between])
        ends = model.encode(pictures.to(device))
    for name, (first, *rest) in explore(model, args.steps, args.seed, args.dims, args.condition, ends):
        args.out.mkdir(parents=True, exist_ok=True)
        path = fresh_path(args.out / name)
        first.save(path, save_all=bool(rest), append_images=rest, duration=FRAME_MILLISECONDS, loop=0)
        log.info("Wrote %s", path)
