"""Find the latent codes of your files. Writes codes.csv, and reconstructions/ under the files' names."""

from argparse import ArgumentParser, Namespace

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
from genexp.console import console, log


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    add_overrides(parser, "sampler.steps=8, for a flow")
    parser.add_argument(
        "input", metavar="INPUT", type=user_path, help="a picture, a folder or a zip; for points, a text file"
    )
    add_out(parser, "codes")
    parser.add_argument("--condition", help="for a conditional model (default: guessed for each file)")
    parser.add_argument(
        "--steps", type=positive, help="of the search, for a model with no encoder (default: 100)"
    )
    parser.add_argument("--seed", type=int, help="of the search's starting points (default: 0)")


def run(args: Namespace) -> None:
    from rich.progress import track

    from genexp.inference.encode import STEPS, Encoder, encode_all
    from genexp.inference.inputs import read_items
    from genexp.inference.output import Output
    from genexp.models.protocols import Encodes, Flows

    model = load_model(args, "encode")
    refuse_sampler(model, args)
    if isinstance(model, Encodes):
        refuse_flags(args, "this model has an encoder, and needs no search", "steps", "seed")
    if isinstance(model, Flows):
        refuse_flags(args, "a flow is run backwards, in as many steps as sampler.steps says", "steps")
        if getattr(model, "condition_field", None) is None:
            refuse_flags(args, "a flow is run backwards, and draws nothing", "seed")
    items = read_items(args.input, model.spec["x"], args.out)
    encoder = Encoder(model, args.condition, args.seed or 0, args.steps or STEPS)
    with Output(args.out, *work_of(model, args, "condition", "steps", "seed"), config=args.config) as output:
        count, error = encode_all(encoder, track(items, "Encoding", console=console, transient=True), output)
    log.info(f"Encoded {count:,} items into {args.out}, with a mean squared error of {error:.3g}")
