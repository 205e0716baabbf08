"""What the scores say about a claim."""

from dataclasses import dataclass
from math import log
from statistics import fmean, stdev
from sys import float_info
from typing import Literal

from genexp.lectures.claim import Claim, Test
from genexp.lectures.runner import TEST_SCORES, Plan
from genexp.runs.modes import Mode, cost
from genexp.runs.record_files import read_record

Verdict = Literal["holds", "does not hold", "unclear"]


@dataclass
class Result:
    claim: Claim
    by_arm: dict[str, list[dict[str, float | None]]]  # each seed's scores
    problems: list[str]

    def values(self, arm: str, score: str) -> list[float]:
        """One for each seed, or none: leaving out a seed that failed would flatter an arm."""
        found = [value for scores in self.by_arm[arm] if (value := scores.get(score)) is not None]
        return found if len(found) == len(self.by_arm[arm]) else []

    def outcome(self, test: Test) -> Verdict:
        ours, theirs = (
            self.values(test.arm, test.score),
            self.values(test.beats, test.their_score or test.score),
        )
        if test.logarithmic:
            ours, theirs = ([log(max(value, float_info.min)) for value in each] for each in (ours, theirs))
        return judged(ours, theirs, test.mode)

    @property
    def verdict(self) -> Verdict | None:
        """The worst of the tests' outcomes; None for a claim that is only a figure."""
        outcomes = {self.outcome(test) for test in self.claim.tests}
        worst_first: tuple[Verdict, ...] = ("does not hold", "unclear", "holds")
        return next((verdict for verdict in worst_first if verdict in outcomes), None)


def judged(ours: list[float], theirs: list[float], mode: Mode) -> Verdict:
    """Unclear if the means are closer than the sum of their standard deviations."""
    if min(len(ours), len(theirs)) < 2 or abs(fmean(ours) - fmean(theirs)) <= stdev(ours) + stdev(theirs):
        return "unclear"
    return "holds" if cost(fmean(ours), mode) < cost(fmean(theirs), mode) else "does not hold"


def result_of(plan: Plan, claim: Claim) -> Result:
    result = Result(claim, {arm: [] for arm in claim.arms}, [])
    for arm, scores in result.by_arm.items():
        for seed in plan.seeds:
            folder = plan.folder(claim, arm, seed)
            progress = folder.progress()
            if (folder.path / TEST_SCORES).exists():
                # Losses and gradient norms come from training; no score of the validation split counts.
                trained = {name: value for name, value in progress.metrics.items() if "/" in name}
                scores.append(trained | read_record(folder.path / TEST_SCORES)["metrics"])
            else:
                scores.append({})
                result.problems.append(f"{folder.path.name}: {progress.status}. {progress.error or ''}")
    if not result.problems:
        for test in claim.tests:
            for arm, score in ((test.arm, test.score), (test.beats, test.their_score or test.score)):
                if not result.values(arm, score):
                    result.problems.append(
                        f"{arm} has no score '{score}'. It has: {', '.join(result.by_arm[arm][0])}."
                    )
    return result
