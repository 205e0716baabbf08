"""Trains every arm of the claims over seeds, as a sweep's jobs, and scores each on the test split."""

import shutil
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path

from genexp.config.compose import argument_parser, composing
from genexp.config.stored_arguments import admit_arguments
from genexp.errors import UserError
from genexp.lectures.claim import Claim
from genexp.runs.config_tree import Config
from genexp.runs.folder import RunFolder
from genexp.runs.locks import locked
from genexp.runs.record_files import write_record
from genexp.runs.records import Provenance
from genexp.sweeps.job import finish_job
from genexp.sweeps.pool import Task, WorkerPool, stoppable

TEST_SCORES = "test.json"


@dataclass(frozen=True)
class Plan:
    claims: list[Claim]
    seeds: list[int]
    overrides: list[str]  # for every run, after the claim's own
    out: Path
    trust: bool = False  # whether runs may use code that is not genexp's

    def folder(self, claim: Claim, arm: str, seed: int) -> RunFolder:
        return RunFolder(self.out / claim.folder_name / f"{arm},seed={seed}")

    def arguments(self, claim: Claim, arm: str, seed: int) -> list[str]:
        """What `genexp train` would be given, less `out` and `init_from`."""
        return [*claim.overrides(arm), *self.overrides, f"seed={seed}"]


def run(plan: Plan, jobs: int, command: str) -> None:
    """Whatever an earlier call finished is kept, and a run that two claims share is trained once."""
    with locked(plan.out):
        stages: tuple[list[Task], ...] = ([], [])
        twins = _twins(plan)
        for claim in plan.claims:
            for arm, settings in claim.arms.items():
                seeds = [s for s in _unfinished(plan, claim, arm) if plan.folder(claim, arm, s) not in twins]
                stages[bool(settings.after)].extend(_tasks(plan, claim, arm, seeds))
        with stoppable(command), WorkerPool(max(1, min(jobs, max(map(len, stages))))) as pool:
            pool.map(stages[0])
            for twin, original in twins.items():
                _copy(original, twin)
            pool.map(stages[1])


def _twins(plan: Plan) -> dict[RunFolder, RunFolder]:
    """Each run that has not begun, and another with the same arguments."""
    alike = defaultdict(list)
    for claim in plan.claims:
        for arm, seed in product((name for name, arm in claim.arms.items() if not arm.after), plan.seeds):
            alike[tuple(plan.arguments(claim, arm, seed))].append(plan.folder(claim, arm, seed))
    twins: dict[RunFolder, RunFolder] = {}
    for folders in alike.values():
        original = max(folders, key=RunFolder.holds_run)
        twins |= {each: original for each in folders if each != original and not each.path.exists()}
    return twins


def _copy(original: RunFolder, twin: RunFolder) -> None:
    unfinished = twin.path.with_name(f".{twin.path.name}.copying")
    shutil.copytree(original.path, unfinished, dirs_exist_ok=True)
    unfinished.rename(twin.path)


def _unfinished(plan: Plan, claim: Claim, arm: str) -> list[int]:
    """The seeds that have no scores yet."""
    if not plan.trust:
        admit_arguments(claim.overrides(arm), f"The claim {claim.name}")
    seeds = []
    for seed in plan.seeds:
        folder = plan.folder(claim, arm, seed)
        if folder.holds_run() and folder.provenance().arguments != plan.arguments(claim, arm, seed):
            raise UserError(
                f"{folder.path} was trained with other settings. "
                f"Choose another --out, or remove {folder.path.parent}."
            )
        if not (folder.path / TEST_SCORES).exists():
            seeds.append(seed)
    return seeds


def _tasks(plan: Plan, claim: Claim, arm: str, seeds: list[int]) -> list[Task]:
    if not seeds:
        return []
    with composing(argument_parser("train").parse_args(plan.arguments(claim, arm, seeds[0]))) as composer:
        config, provenance = composer.run(lambda *composed: composed)
    work = []
    for seed in seeds:
        own = config | {"seed": seed}
        if before := claim.arms[arm].after:
            own["init_from"] = str(plan.folder(claim, before, seed).path.absolute())
        folder = RunFolder(plan.folder(claim, arm, seed).path.absolute())
        made_by = provenance.model_copy(update={"arguments": plan.arguments(claim, arm, seed)})
        work.append(Task(partial(_train_and_test, folder, own, made_by, plan.trust), folder))
    return work


def _train_and_test(folder: RunFolder, config: Config, provenance: Provenance, trust: bool) -> None:
    from genexp.evaluating import evaluate
    from genexp.launch.failures import record_failure

    finish_job(folder, config, provenance, [], trust, f" of {folder.path.parent.name}")
    if folder.progress().status == "finished":
        try:
            samples = f"evaluation.samples={config['evaluation']['samples']}"
            device = "cpu" if config["trainer"]["accelerator"] == "cpu" else "auto"
            write_record(
                folder.path / TEST_SCORES, evaluate(folder.path, [samples], device=device, trust=trust)
            )
        except Exception as error:
            record_failure(folder, error)
