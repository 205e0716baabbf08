"""Continue a run from its last checkpoint, or a sweep from where its jobs stopped."""

from argparse import ArgumentParser, Namespace

from genexp.cli.options import add_run, positive
from genexp.device_names import parsed_device


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="such as trainer.max_steps=20000")
    parser.add_argument("-j", "--jobs", type=positive, metavar="N", help="run N jobs of a sweep at once")
    parser.set_defaults(device=None)


def run(args: Namespace) -> None:
    from genexp.api import resume

    resume(args.run, _device_overrides(args.device) + args.overrides, args.trust, args.jobs)


def _device_overrides(device: str | None) -> list[str]:
    if device is None:
        return []
    kind, index = parsed_device(device)
    return [f"trainer.accelerator={kind}", *([f"trainer.devices=[{index}]"] if index is not None else [])]
