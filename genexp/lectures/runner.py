"""Trains every arm of the claims over seeds, as a sweep's jobs, and scores each on the test split."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from joblib import Parallel, delayed

from genexp.config.compose import argument_parser, composing
from genexp.config.overrides import refuse_code_in
from genexp.errors import UserError
from genexp.lectures.claim import Claim
from genexp.runs.folder import RunFolder, locked
from genexp.runs.instantiate import Config
from genexp.sweeps.job import finish_job
from genexp.sweeps.pool import Pool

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
        stages: tuple[list[partial[str]], ...] = ([], [])
        for claim in plan.claims:
            for arm, settings in claim.arms.items():
                stages[bool(settings.after)].extend(_unfinished(plan, claim, arm))
        pool = Pool(plan.out.absolute())
        with pool.stoppable(command), Parallel(jobs, batch_size=1) as parallel:
            for stage in stages:
                parallel(delayed(pool.do)(work) for work in stage)


def _unfinished(plan: Plan, claim: Claim, arm: str) -> list[partial[str]]:
    if not plan.trust:
        refuse_code_in(claim.overrides(arm), f"The claim {claim.name}")
    seeds = []
    for seed in plan.seeds:
        folder = plan.folder(claim, arm, seed)
        if folder.holds_run() and folder.read("run.json").get("arguments") != plan.arguments(
            claim, arm, seed
        ):
            raise UserError(f"{folder.path} was trained with other settings. Choose another --out.")
        if not (folder.path / TEST_SCORES).exists():
            seeds.append(seed)
    if not seeds:
        return []
    with composing(argument_parser("train").parse_args(plan.arguments(claim, arm, seeds[0]))) as composer:
        config, origin = composer.run(lambda *composed: composed)
    work = []
    for seed in seeds:
        own = config | {"seed": seed}
        if before := claim.arms[arm].after:
            own["init_from"] = str(plan.folder(claim, before, seed).path.absolute())
        folder = RunFolder(plan.folder(claim, arm, seed).path.absolute())
        made_by = origin | {"arguments": plan.arguments(claim, arm, seed)}
        work.append(partial(_train_and_test, folder, own, made_by, plan.trust))
    return work


def _train_and_test(folder: RunFolder, config: Config, origin: Config, trust: bool) -> str:
    from genexp.evaluating import evaluate
    from genexp.launch.failures import record_failure

    finish_job(folder, config, origin, [], trust)
    if folder.read("metrics.json")["status"] == "finished":
        try:
            samples = f"evaluation.samples={config['evaluation']['samples']}"
            device = "cpu" if config["trainer"]["accelerator"] == "cpu" else "auto"
            folder.write(TEST_SCORES, evaluate(folder.path, [samples], device=device, trust=trust))
        except Exception as error:
            record_failure(folder, error)
    return f"{folder.read('metrics.json')['status']}: {folder.path.parent.name}/{folder.path.name}"
