"""The loggers that a config names: one run of theirs for each of ours, however often it is resumed."""

import csv
import inspect
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from pytorch_lightning.loggers import CSVLogger, Logger, MLFlowLogger, TensorBoardLogger, WandbLogger

from genexp.data.cache import cache_folder
from genexp.errors import UserError
from genexp.evaluation.media import Media, Sound
from genexp.runs.config_tree import Config, leaves
from genexp.runs.folder import SWEEP_FILE, RunFolder
from genexp.runs.instantiate import instantiate
from genexp.training.job import Job
from genexp.training.lightning.tensorboard import RunTensorBoard, lay_out, quiet_writer_thread
from genexp.training.lightning.user_callbacks import named_classes

PACKAGES = {WandbLogger: "wandb", MLFlowLogger: "mlflow"}
ID_ARGUMENTS = ("id", "run_id", "experiment_key", "version")  # by which a logger continues a run


def check(config: Config) -> None:
    """Without starting any."""
    for name, (kind, node) in named_classes(config, "logger", Logger).items():
        instantiate(node | {"_partial_": True}, f"logger.{name}")
        for package in (PACKAGES[known] for known in PACKAGES if issubclass(kind, known)):
            if not find_spec(package):
                raise UserError(f"logger.{name} needs another package: pip install {package}")


@contextmanager
def opened(job: Job, folder: RunFolder) -> Iterator[list[Logger]]:
    """TensorBoard's, then the config's. Their run ids go into the job's provenance."""
    settings = {
        key: value if isinstance(value, int | float | str) else str(value)
        for key, value in leaves(job.config)
        if value is not None and key != "out"
    }
    with quiet_writer_thread(), ExitStack() as cleanup:
        loggers: list[Logger] = [RunTensorBoard(folder, job.first_step)]
        # Its table opens on the first few columns, so a sweep's jobs give only what tells them apart.
        every = settings | {group: str(choice) for group, choice in job.provenance.choices.items()}
        loggers[0].log_hyperparams(
            {key: every[key] for key in job.provenance.varied if key in every} or settings
        )
        lay_out(loggers[0], [update.name for update in job.model.updates()])
        cleanup.callback(loggers[0].finalize, "closed")
        for name, (kind, node) in named_classes(job.config, "logger", Logger).items():
            is_new = name not in job.provenance.logger_ids
            try:
                loggers.append(logger := _started(name, kind, node, job, folder, cleanup))
            except (UserError, OSError):
                raise
            except Exception as error:
                raise UserError(f"logger.{name} could not start: {error}") from error
            if is_new or not isinstance(logger, MLFlowLogger):  # which refuses to change a parameter
                logger.log_hyperparams(settings)
        folder.write(job.provenance)
        yield loggers


def _started(name: str, kind: type, node: Config, job: Job, folder: RunFolder, cleanup: ExitStack) -> Logger:
    ids, takes = job.provenance.logger_ids, inspect.signature(kind).parameters
    defaults: Config = {"save_dir": str(folder.path)} if "save_dir" in takes else {}
    if name in ids and not node.keys() & ID_ARGUMENTS:
        defaults |= dict.fromkeys([key for key in ID_ARGUMENTS if key in takes][:1], ids[name])

    def build(**more: Any) -> Any:
        return instantiate(defaults | more | node, f"logger.{name}")

    if issubclass(kind, CSVLogger):
        is_ours = "save_dir" not in node  # in a shared folder, each start gets its own version_N
        return _continued(build(name=name, version=""), job.first_step) if is_ours else build()
    if issubclass(kind, WandbLogger):
        sweep = folder.path.absolute().parent
        logger = build(
            name=folder.path.absolute().name, group=sweep.name if (sweep / SWEEP_FILE).exists() else None
        )
        run = logger.experiment
        # Lightning leaves the run open, and a sweep's next job would log into it.
        cleanup.push(lambda failure, *_: run.finish(exit_code=int(failure is not None)))
    elif issubclass(kind, MLFlowLogger):
        logger = _mlflow(build, f"{name}.store", ids, folder)
    else:
        logger = build()
    if logger.version is not None:
        ids[name] = logger.version
    else:
        ids.setdefault(name, "")
    return logger


def _mlflow(build: Callable[..., Any], store_key: str, ids: dict[str, Any], folder: RunFolder) -> Logger:
    import mlflow

    store = str(ids.get(store_key, ""))
    # The default store lies in the folder from which the run was started. A stored server is never used.
    if not (store.startswith("sqlite:///") and Path(store.removeprefix("sqlite:///")).is_file()):
        store = mlflow.get_tracking_uri()
    cache_folder().mkdir(parents=True, exist_ok=True)
    with FileLock(cache_folder() / "mlflow.lock"):  # parallel jobs would each create the store's tables
        before = mlflow.get_tracking_uri() if mlflow.is_tracking_uri_set() else None
        logger = build(tracking_uri=store, run_name=folder.path.absolute().name)
        logger.experiment.update_run(logger.run_id, status="RUNNING")
        # Lightning sets it for the whole process.
        mlflow.set_tracking_uri(before)  # type: ignore[arg-type]
    if store.startswith("sqlite:///"):
        ids[store_key] = store
    return logger


def _continued(logger: CSVLogger, step: int) -> CSVLogger:
    """Lightning deletes the file that it finds. Its rows up to `step` are put back."""
    path = Path(logger.log_dir, "metrics.csv")
    kept = path.with_name(".metrics.csv.kept")
    if path.exists() and not kept.exists():
        path.rename(kept)
    if kept.exists():
        with kept.open(newline="") as file:
            rows = [row for row in csv.DictReader(file) if (row["step"] or "").isdigit()]
        logger.experiment.metrics = [row for row in rows if int(row["step"]) <= step]
        logger.save()
        kept.unlink()
    return logger


def log_figure(logger: Any, name: str, media: Media, path: Path, step: int) -> None:
    """To a logger that takes figures. `path` is the saved file."""
    if isinstance(logger, TensorBoardLogger):
        if isinstance(media, Sound):
            logger.experiment.add_audio(name, media.wave.clip(-1, 1), step, media.rate)
        else:
            logger.experiment.add_image(name, np.atleast_3d(np.array(media)), step, dataformats="HWC")
    elif isinstance(logger, MLFlowLogger):
        logger.experiment.log_artifact(logger.run_id, str(path), name)
    elif method := getattr(logger, "log_audio" if isinstance(media, Sound) else "log_image", None):
        method(name, [str(path)], step=step)
