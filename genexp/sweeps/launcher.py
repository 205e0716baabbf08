"""The launcher behind -j: Hydra's jobs, on genexp's own workers."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from hydra.core.singleton import Singleton
from hydra.core.utils import JobReturn, JobStatus
from hydra.plugins.launcher import Launcher
from hydra_plugins.hydra_joblib_launcher._core import execute_job

from genexp.sweeps.job import SweepJob
from genexp.sweeps.pool import Task, WorkerPool


class PoolLauncher(Launcher):
    def __init__(self, pool: WorkerPool, job: SweepJob) -> None:
        self.pool, self.job = pool, job

    def setup(self, *, hydra_context: Any, task_function: Any, config: Any) -> None:
        self.arguments = hydra_context, config, task_function

    def launch(self, job_overrides: Sequence[Sequence[str]], initial_job_idx: int) -> Sequence[JobReturn]:
        state = Singleton.get_state()
        tasks = [
            Task(
                partial(execute_job, number, overrides, *self.arguments, state),
                self.job.folder_of(overrides),
            )
            for number, overrides in enumerate(job_overrides, initial_job_idx)
        ]
        killed = JobReturn(status=JobStatus.COMPLETED)
        return [result or killed for result in self.pool.map(tasks)]
