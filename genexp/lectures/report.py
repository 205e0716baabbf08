"""The lecture report: one self-contained page, and its verdicts as JSON."""

from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from genexp.files import replacing
from genexp.lectures.charts import as_svg, colours_of, draw
from genexp.lectures.figures import figure_url
from genexp.lectures.runner import Plan
from genexp.lectures.typesetting import mathml, number, prose, with_scores
from genexp.lectures.verdict import Result
from genexp.runs.modes import describe
from genexp.runs.record_files import write_record
from genexp.shell import joined
from genexp.sweeps.pages import data_url, render

TEMPLATE = Path(__file__).with_name("lecture.html")


def write_report(plan: Plan, results: list[Result], commands: dict[str, str]) -> Path:
    """A chart with nothing to plot is added to its result's problems."""
    sections = [_section(plan, result) | {"command": commands[result.claim.name]} for result in results]
    records = {
        r.claim.name: {"verdict": r.verdict, "scores": r.by_arm}
        | {"shortfalls": r.shortfalls, "problems": r.problems}
        for r in results
    }
    write_record(plan.out / "report.json", {"seeds": plan.seeds, "claims": records})
    page = render(TEMPLATE, sections=sections, plan=plan, prose=prose, mathml=mathml)
    with replacing(plan.out / "report.html") as file:
        file.write(page.encode())
    return plan.out / "report.html"


def _section(plan: Plan, result: Result) -> dict[str, Any]:
    claim = result.claim

    def shown(arm: str, score: str) -> str:
        if not (values := result.values(arm, score)):
            return "-"
        return number(fmean(values)) + (
            f" ±\N{NO-BREAK SPACE}{number(stdev(values), 2)}" if values[1:] else ""
        )

    tests = [
        {
            "test": test,
            "outcome": result.outcome(test),
            "direction": describe(test.mode),
            "ours": shown(test.arm, test.score),
            "theirs": shown(test.beats, test.their_score or test.score),
        }
        for test in claim.tests
    ]
    # Always the first seed's pictures, never the prettiest.
    folders = {arm: plan.folder(claim, arm, plan.seeds[0]) for arm in claim.arms}
    return {
        "claim": claim,
        "verdict": result.verdict,
        "problems": result.problems,
        "shortfalls": result.shortfalls,
        "tests": tests,
        "colours": colours_of(claim),
        "charts": _charts(plan, result),
        "table": {arm: [shown(arm, score) for score in claim.scores] for arm in claim.arms},
        "real": {score: number(result.real[score]) for score in claim.scores if score in result.real},
        "explanation": [with_scores(text, result.mean) for text in claim.explanation],
        "media": {
            name: {arm: url for arm, folder in folders.items() if (url := figure_url(claim, folder, name))}
            for name in claim.figures
        },
        "trainings": {arm: joined(plan.arguments(claim, arm, plan.seeds[0])) for arm in claim.arms},
    }


def _charts(plan: Plan, result: Result) -> list[tuple[str, str]]:
    found, is_whole = [], not result.problems
    for chart in result.claim.charts:
        if figure := draw(chart, plan, result):
            found.append((chart.caption, data_url(as_svg(figure), ".svg")))
        elif is_whole:
            result.problems.append(f"no run has {' or '.join(chart.of)} by {chart.by}, for a chart.")
    return found
