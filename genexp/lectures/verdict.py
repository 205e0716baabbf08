"""What the scores say about a claim."""

from dataclasses import dataclass, field
from math import log
from statistics import fmean, stdev
from sys import float_info
from typing import Literal

from genexp.lectures.claim import REAL, Claim, Test
from genexp.lectures.runner import TEST_SCORES, Plan
from genexp.lectures.typesetting import number
from genexp.runs.modes import Mode, cost
from genexp.runs.record_files import read_record

Verdict = Literal["holds", "does not hold", "unclear"]


@dataclass
class Result:
    claim: Claim
    by_arm: dict[str, list[dict[str, float | None]]]  # each seed's scores
    problems: list[str]
    seeds: list[int] = field(default_factory=list)
    real: dict[str, float] = field(default_factory=dict)  # what real items score

    def values(self, arm: str, score: str) -> list[float]:
        """One for each seed, or none: leaving out a seed that failed would flatter an arm."""
        found = [value for scores in self.by_arm[arm] if (value := scores.get(score)) is not None]
        return found if len(found) == len(self.by_arm[arm]) else []

    def mean(self, arm: str, score: str) -> float | None:
        if arm == REAL and arm not in self.by_arm:
            return self.real.get(score)
        return fmean(values) if (values := self.values(arm, score)) else None

    def compared(self, test: Test) -> tuple[list[float], list[float]]:
        return self.values(test.arm, test.score), self.values(test.beats, test.their_score or test.score)

    def outcome(self, test: Test) -> Verdict:
        ours, theirs = self.compared(test)
        if test.logarithmic:
            ours, theirs = ([log(max(value, float_info.min)) for value in each] for each in (ours, theirs))
        return judged(ours, theirs, test.mode)

    @property
    def verdict(self) -> Verdict | None:
        """The worst of the tests' outcomes; None for a claim that is only a figure."""
        outcomes = {self.outcome(test) for test in self.claim.tests}
        worst_first: tuple[Verdict, ...] = ("does not hold", "unclear", "holds")
        return next((verdict for verdict in worst_first if verdict in outcomes), None)

    @property
    def shortfalls(self) -> list[str]:
        """In plain words, each arm that failed to do what the claim says, on any seed."""
        return [said for test in self.claim.tests if (said := self._shortfall(test))]

    def _shortfall(self, test: Test) -> str | None:
        ours, theirs = self.compared(test)
        if not (ours and theirs):
            return None  # it is among the problems
        arms, mode = self.claim.arms, test.mode
        rival = test.their_score or f"“{arms[test.beats].label}”"
        lost, short = [], []
        for seed, our, their in zip(self.seeds, ours, theirs, strict=True):
            if cost(our, mode) >= cost(their, mode):
                lost.append(f"on seed {seed} ({number(our)} against {number(their)})")
            elif test.enough is not None and cost(our, mode) > cost(test.enough, mode):
                short.append(f"on seed {seed} ({number(our)})")
        failings = [f"is no better than {rival} {' and '.join(lost)}"] * bool(lost)
        failings += [f"falls short of {test.enough} {' and '.join(short)}"] * bool(short)
        if failings:
            return f"“{arms[test.arm].label}” fails: its {test.score} {', and '.join(failings)}."
        if self.outcome(test) == "unclear":
            why = "by less than the seeds' spread" if ours[1:] else "but a verdict needs two seeds"
            return f"“{arms[test.arm].label}” leads {rival} in {test.score}, {why}."
        return None


def judged(ours: list[float], theirs: list[float], mode: Mode) -> Verdict:
    """Unclear if the means are closer than the sum of their standard deviations."""
    if min(len(ours), len(theirs)) < 2 or abs(fmean(ours) - fmean(theirs)) <= stdev(ours) + stdev(theirs):
        return "unclear"
    return "holds" if cost(fmean(ours), mode) < cost(fmean(theirs), mode) else "does not hold"


def result_of(plan: Plan, claim: Claim) -> Result:
    result = Result(claim, {arm: [] for arm in claim.arms}, [], plan.seeds)
    for arm, scores in result.by_arm.items():
        for seed in plan.seeds:
            folder = plan.folder(claim, arm, seed)
            progress = folder.progress()
            if (folder.path / TEST_SCORES).exists():
                # Losses and gradient norms come from training; no score of the validation split counts.
                trained = {name: value for name, value in progress.metrics.items() if "/" in name}
                tested = read_record(folder.path / TEST_SCORES)
                scores.append(trained | tested["metrics"])
                result.real = tested.get("real", {}) | result.real
            else:
                scores.append({})
                result.problems.append(f"{folder.path.name}: {progress.status}. {progress.error or ''}")
    if not result.problems:
        for arm, score in claim.scores_needed():
            if result.mean(arm, score) is None:
                known = result.by_arm.get(arm, [result.real])[0]
                result.problems.append(f"{arm} has no score '{score}'. It has: {', '.join(known)}.")
    return result
