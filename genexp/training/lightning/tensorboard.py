"""The TensorBoard logger that every run has."""

import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pytorch_lightning.loggers import TensorBoardLogger
from torch.utils.tensorboard.summary import hparams

from genexp.runs.folder import RunFolder


class RunTensorBoard(TensorBoardLogger):
    """Writes into the run's folder itself, so that TensorBoard names a run as its folder is named."""

    def __init__(self, folder: RunFolder, step: int) -> None:
        _outwait_earlier_events(folder)
        # What a killed run wrote after its last checkpoint is about to happen again.
        super().__init__(folder.path, "", "", purge_step=step + 1, flush_secs=10, max_queue=1000)

    @property
    def log_dir(self) -> str:
        return self.save_dir  # Lightning's would expand a $ in the folder's name

    def log_hyperparams(self, params: Any, *_: Any, **__: Any) -> None:
        # Without the experiment's summary: TensorBoard would take every run's columns and score from the
        # first that it meets. Given none, it gathers them from all runs.
        for summary in hparams(params, {})[1:]:
            self.experiment._get_file_writer().add_summary(summary)

    def save(self) -> None:
        """No hparams.yaml: the folder has config.yaml."""


def lay_out(logger: Any, updates: list[str]) -> None:
    """For the Custom Scalars tab: what belongs together, on one chart."""
    losses = {f"{update}: terms": ["Multiline", [rf"loss/{re.escape(update)}/.*"]] for update in updates}
    together = {
        "D(real) and D(fake)": ["Multiline", [r"watch/.*D\((real|fake)\)"]],
        "gradient norms": ["Multiline", ["gradient_norm/.*"]],
    }
    logger.experiment.add_custom_scalars({"Losses": losses, "Balance": together})


@contextmanager
def quiet_writer_thread() -> Iterator[None]:
    """The writer's thread prints a traceback on a full disk. The next write raises the same error."""
    before = threading.excepthook

    def hook(failure: threading.ExceptHookArgs) -> None:
        if not (issubclass(failure.exc_type, OSError) and "tensorboard" in type(failure.thread).__module__):
            before(failure)

    threading.excepthook = hook
    try:
        yield
    finally:
        threading.excepthook = before


def _outwait_earlier_events(folder: RunFolder) -> None:
    """TensorBoard reads event files in the order of their names, which tell the time only to the second."""
    now = time.time()
    if any(folder.path.glob(f"events.out.tfevents.{int(now)}.*")):
        time.sleep(1 - now % 1)
