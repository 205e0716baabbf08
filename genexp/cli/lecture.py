"""Test claims of the lectures over several seeds, and write a report. Run it again to continue."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from genexp.cli.options import positive, user_path
from genexp.errors import UserError
from genexp.shell import joined

if TYPE_CHECKING:
    from genexp.lectures.claim import Claim

# The built-in claims were tuned on lower seeds.
SEEDS = [31, 32, 33]
MOST_JOBS = 8


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "names",
        nargs="+",
        metavar="NAME",
        help="all, a claim's name or number, or a YAML file; a KEY=VALUE changes every run",
    )
    parser.add_argument(
        "--out", type=user_path, default="outputs/lecture", metavar="DIR", help="(default: %(default)s)"
    )
    parser.add_argument(
        "--data", type=user_path, metavar="DIR", help="the lectures' faces, sprites, facades and speech"
    )
    parser.add_argument(
        "--scale",
        choices=("default", "real", "full"),
        help="real, which --data implies, is for a CPU, and full for a GPU; both read --data or $GENEXP_DATA",
    )
    parser.add_argument("--trust", action="store_true", help="let claims use code that is not genexp's")
    parser.add_argument("--seeds", type=int, nargs="+", default=SEEDS, help="(default: 31 32 33)")
    parser.add_argument(
        "-j", "--jobs", type=positive, metavar="N", help="runs at once (default: one per core)"
    )


def run(args: Namespace) -> None:
    from joblib import cpu_count

    from genexp.lectures import runner
    from genexp.lectures.claim import claims_named
    from genexp.lectures.report import write_report
    from genexp.lectures.verdict import result_of

    overrides = [name for name in args.names if "=" in name and not Path(name).is_file()]
    names = [name for name in args.names if name not in overrides]
    if not (claims := claims_named(names)):
        raise UserError("Name a claim, or all. `genexp list lecture` shows them.")
    if any(override.startswith(("seed=", "out=")) for override in overrides):
        raise UserError("Here the seeds and the folder are set by --seeds and --out.")
    flags = ["--seeds", *map(str, args.seeds)] if args.seeds != SEEDS else []
    flags += ["--trust"] * args.trust
    if (scale := args.scale or ("real" if args.data else "default")) != "default":
        data = args.data or Path(os.environ.get("GENEXP_DATA", "."))
        _check_data(claims, scale, data)
        claims = [claim.at_scale(scale, data.absolute()) for claim in claims]
        flags += ["--scale", "full"] * (scale == "full") + ["--data", str(data)]
    elif args.data:
        raise UserError("--data has no effect with --scale default.")

    def command(*names: str, out: object) -> str:
        return joined(["genexp", "lecture", *names, *overrides, "--out", str(out), *flags])

    plan = runner.Plan(claims, list(dict.fromkeys(args.seeds)), overrides, args.out, args.trust)
    runner.run(plan, args.jobs or min(cpu_count(), MOST_JOBS), command(*names, out=args.out))
    results = [result_of(plan, claim) for claim in claims]
    files = {Path(name).stem: name for name in names if Path(name).is_file()}
    page = write_report(
        plan, results, {c.name: command(files.get(c.name, c.name), out="DIR") for c in claims}
    )
    for result in results:
        print(f"{result.verdict or 'a figure':<14} {result.claim.name:<22} {result.claim.claim}")
        for shortfall in result.shortfalls:
            print(f"{'':<14} {shortfall}")
    print(f"The report: {page}")
    if problems := [f"{result.claim.name}/{problem}" for result in results for problem in result.problems]:
        raise UserError("The report is not whole:\n" + "\n".join(problems))


def _check_data(claims: "list[Claim]", scale: str, data: Path) -> None:
    """Says before any training which claims will not get their data."""
    lacking = {claim.name: paths for claim in claims if (paths := claim.lacks(scale, data))}
    if scale == "real" and not any(claim.real and claim.name not in lacking for claim in claims):
        wanted = ", ".join(dict.fromkeys(path for paths in lacking.values() for path in paths))
        raise UserError(
            f"{data} has none of the lectures' data that these claims use: {wanted}."
            if wanted
            else "None of these claims uses the lectures' data. Leave out --data and --scale."
        )
    for name, paths in lacking.items():
        print(f"{name} runs at the default scale, since {data} has no {', '.join(paths)}.")
