"""Score a run on held-out data."""

import json
from argparse import ArgumentParser, Namespace

from genexp.cli.options import add_overrides, add_run, user_path


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    add_overrides(
        parser,
        "evaluation.features=[dinov2], evaluation.samples=10000 (default: at least 5000), "
        "sampler.truncation=0.7, +evaluation.metrics.NAME._target_=CLASS, "
        "or data.path=P if the data has moved",
    )
    parser.add_argument("--split", choices=("test", "val", "train"), default="test", help="(default: test)")
    parser.add_argument("--seed", type=int, default=0, help="of the samples that are scored (default: 0)")
    parser.add_argument("--out", type=user_path, metavar="DIR", help="also save the figures there")
    parser.add_argument("--json", action="store_true", help="print JSON in place of the table")


def run(args: Namespace) -> None:
    from genexp.evaluating import evaluate
    from genexp.runs.modes import describe

    options = {name: getattr(args, name) for name in ("split", "seed", "device", "trust", "out")}
    result = evaluate(args.run, args.overrides, **options)
    if args.json:
        print(json.dumps(result, indent=1))
        return
    counts = ", ".join(f"{count:,} {name}" for name, count in result["counts"].items())
    print(f"{result['checkpoint']} at step {result['step']}, on the {args.split} split ({counts})")
    print(f"  {'score':<32} {'value':<12} {'real items':<12} better")
    for name in sorted(result["metrics"], key=lambda name: name != result["score"]):
        value, real = result["metrics"][name], result["real"].get(name)
        cells = "not finite" if value is None else f"{value:.5g}", "" if real is None else f"{real:.5g}"
        print(f"  {name:<32} {cells[0]:<12} {cells[1]:<12} {describe(result['modes'][name])}")
