"""Save a generator, a decoder or a translator as ONNX, with a free batch size."""

from argparse import ArgumentParser, Namespace

from genexp.cli.options import (
    add_overrides,
    add_run,
    load_model,
    positive,
    refuse_flags,
    refuse_sampler,
    user_path,
)
from genexp.errors import UserError


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    add_overrides(parser, "sampler.steps=8, for a flow")
    parser.add_argument(
        "--out", type=user_path, default="model.onnx", metavar="FILE", help="(default: model.onnx)"
    )
    parser.add_argument("--to", choices=("a", "b"), help="a translator's direction (default: b)")
    parser.add_argument(
        "--size",
        type=positive,
        nargs=2,
        metavar=("H", "W"),
        help="a translator's input (default: as in training)",
    )
    parser.add_argument("--scale", type=float, help="a translator's, as in `genexp translate`")


def run(args: Namespace) -> None:
    from genexp.inference.export import export

    if args.out.exists():
        raise UserError(f"{args.out} exists already. Remove it, or choose another --out.")
    model = load_model(args, None).cpu()
    refuse_sampler(model, args)
    if not hasattr(model, "translate"):
        refuse_flags(args, "this model does not translate", "to")
    print(f"Wrote {args.out}: {export(model, args.out, args.to or 'b', args.size, args.scale)}")
