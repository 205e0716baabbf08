"""Trains every arm of the claims over seeds, as a sweep's jobs, and scores each on the test split."""

from dataclasses import dataclass
from functools import partial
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
        return RunFolder(self.out / claim.name / f"{arm},seed={seed}")

    def arguments(self, claim: Claim, arm: str, seed: int) -> list[str]:
        """What `genexp train` would be given, less `out` and `init_from`."""
        return [*claim.overrides(arm), *self.overrides, f"seed={seed}"]


def run(plan: Plan, jobs: int, command: str) -> None:
    """Whatever an earlier call finished is kept."""
    with locked(plan.out):
        stages: tuple[list[Task], ...] = ([], [])
        for claim in plan.claims:
            for arm, settings in claim.arms.items():
                stages[bool(settings.after)].extend(_unfinished(plan, claim, arm))
        with stoppable(command), WorkerPool(max(1, min(jobs, max(map(len, stages))))) as pool:
            for stage in stages:
                pool.map(stage)


def _unfinished(plan: Plan, claim: Claim, arm: str) -> list[Task]:
    if not plan.trust:
        admit_arguments(claim.overrides(arm), f"The claim {claim.name}")
    seeds = []
    for seed in plan.seeds:
        folder = plan.folder(claim, arm, seed)
        if folder.holds_run() and folder.provenance().arguments != plan.arguments(claim, arm, seed):
            raise UserError(f"{folder.path} was trained with other settings. Choose another --out.")
        if not (folder.path / TEST_SCORES).exists():
            seeds.append(seed)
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
