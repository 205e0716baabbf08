"""Score a run, or each run of a sweep, on held-out data."""

import json
from argparse import ArgumentParser, Namespace

from genexp.cli.options import add_overrides, add_run, user_path
from genexp.errors import UserError


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    add_overrides(
        parser,
        "evaluation.features=[dinov2], evaluation.samples=10000 (default: at least 5000), "
        "sampler.truncation=0.7, +evaluation.metrics.NAME._target_=CLASS, "
        "or data.path=P if the data has moved",
    )
    parser.add_argument("-m", "--multirun", action="store_true", help="score each of comma-separated values")
    parser.add_argument(
        "--score",
        type=lambda text: text.split(","),
        default=(),
        metavar="A,B",
        help="with -m or a sweep: the table's scores",
    )
    parser.add_argument("--split", choices=("test", "val", "train"), default="test", help="(default: test)")
    parser.add_argument("--seed", type=int, default=0, help="of the samples that are scored (default: 0)")
    parser.add_argument(
        "--out", type=user_path, metavar="DIR", help="also save the figures there; of many, the tables"
    )
    parser.add_argument("--json", action="store_true", help="print JSON in place of the table")


def run(args: Namespace) -> None:
    from genexp.evaluating import evaluate
    from genexp.runs.folder import SWEEP_FILE
    from genexp.runs.modes import describe

    options = {name: getattr(args, name) for name in ("split", "seed", "device", "trust", "out")}
    if args.multirun or (args.run / SWEEP_FILE).is_file():
        _evaluate_many(args)
        return
    if args.score:
        raise UserError("--score has no effect on one run, all of whose scores are printed. Leave it out.")
    result = evaluate(args.run, args.overrides, **options)
    if args.json:
        print(json.dumps(result, indent=1))
        return
    counts = ", ".join(f"{count:,} {name}" for name, count in result["counts"].items())
    print(f"{result['checkpoint']} at step {result['step']}, on the {args.split} split ({counts})")
    baseline, title = ("untranslated",) * 2 if result["untranslated"] else ("real", "real items")
    print(f"  {'score':<32} {'value':<12} {title:<12} better")
    for name in sorted(result["metrics"], key=lambda name: name != result["score"]):
        value, real = result["metrics"][name], result[baseline].get(name)
        cells = "not finite" if value is None else f"{value:.5g}", "" if real is None else f"{real:.5g}"
        print(f"  {name:<32} {cells[0]:<12} {cells[1]:<12} {describe(result['modes'][name])}")


def _evaluate_many(args: Namespace) -> None:
    from genexp.cli.compare import report
    from genexp.sweeps.runs import runs_under
    from genexp.sweeps.scoring import evaluated

    options = {name: getattr(args, name) for name in ("split", "seed", "device", "trust")}
    report(evaluated(runs_under([args.run]), args.overrides, args.multirun, **options), args, baseline=())
