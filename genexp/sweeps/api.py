"""`genexp.compare`."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from genexp.sweeps.compare import rank
from genexp.sweeps.runs import Run, runs_under
from genexp.sweeps.summary import to_frame

if TYPE_CHECKING:
    from pandas import DataFrame


def compare(
    *folders: str | Path,
    split: Literal["val", "test"] = "val",
    scores: str | Sequence[str] = (),
    baseline: str | Mapping[str, Any] | None = None,
    trust: bool = False,
) -> "DataFrame":
    """A row for each setting, best first. `baseline` is "KEY=VALUE ..." or a dict, and names one row."""
    pairs = (
        baseline.split() if isinstance(baseline, str) else [f"{k}={v}" for k, v in (baseline or {}).items()]
    )
    names = scores.split(",") if isinstance(scores, str) else scores
    return to_frame(rank(scored_runs(map(Path, folders), split, trust), names, pairs, split))


def scored_runs(folders: Iterable[Path], split: str, trust: bool) -> list[Run]:
    runs = runs_under(folders)
    if split == "val":
        return runs
    from genexp.sweeps.scoring import evaluated  # late: it needs torch

    return evaluated(runs, (), sweeping=False, split=split, trust=trust)
