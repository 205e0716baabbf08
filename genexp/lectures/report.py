"""The lecture report: one self-contained page, and its verdicts as JSON."""

import io
import shlex
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from PIL import Image

from genexp.files import replacing
from genexp.lectures.runner import Plan
from genexp.lectures.verdict import Result
from genexp.runs.folder import RunFolder
from genexp.runs.modes import describe
from genexp.runs.record_files import write_record
from genexp.sweeps.pages import best_figures, data_url, render
from genexp.sweeps.tables import figure

FRAME_MILLISECONDS, LAST_FRAME_MILLISECONDS = 350, 2500
TEMPLATE = Path(__file__).with_name("lecture.html")


def write_report(plan: Plan, results: list[Result], commands: dict[str, str]) -> Path:
    records = {
        r.claim.name: {"verdict": r.verdict, "scores": r.by_arm, "problems": r.problems} for r in results
    }
    write_record(plan.out / "report.json", {"seeds": plan.seeds, "claims": records})
    sections = [_section(plan, result) | {"command": commands[result.claim.name]} for result in results]
    with replacing(plan.out / "report.html") as file:
        file.write(render(TEMPLATE, sections=sections, seeds=plan.seeds).encode())
    return plan.out / "report.html"


def _section(plan: Plan, result: Result) -> dict[str, Any]:
    claim = result.claim

    def shown(arm: str, score: str) -> str:
        values = result.values(arm, score)
        return figure(fmean(values) if values else None, stdev(values) if values[1:] else None)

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
        "tests": tests,
        "table": {arm: [shown(arm, score) for score in claim.scores] for arm in claim.arms},
        "media": {
            name: {
                arm: url for arm, folder in folders.items() if (url := _media(folder, name, claim.animate))
            }
            for name in claim.figures
        },
        "trainings": {arm: shlex.join(plan.arguments(claim, arm, plan.seeds[0])) for arm in claim.arms},
    }


def _media(folder: RunFolder, name: str, animate: bool) -> str | None:
    files = folder.figure_files(name)
    if not (animate and files[1:] and files[0].suffix == ".png"):
        return best_figures(folder, [name], most=1).get(name)
    first, *rest = (Image.open(io.BytesIO(file.read_bytes())) for file in files)
    film, durations = io.BytesIO(), [FRAME_MILLISECONDS] * len(rest) + [LAST_FRAME_MILLISECONDS]
    first.save(film, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return data_url(film.getvalue(), ".gif")
