"""The progress bar; without a terminal, a line now and then."""

import time
from datetime import timedelta
from typing import Any

from pytorch_lightning import Trainer
from pytorch_lightning.callbacks import ProgressBar
from rich.progress import BarColumn, Progress, TextColumn

from genexp.console import IN_NOTEBOOK, console

SECONDS_PER_FRAME = 0.25
SECONDS_PER_LINE = 30


class StepProgressBar(ProgressBar):
    """Lightning's own bars count an epoch's batches, and write a frame at a time into a log file."""

    def __init__(self) -> None:
        super().__init__()
        self.is_enabled = True
        self.bar: Progress | None = None
        self.cell: Any = None

    def disable(self) -> None:
        self.is_enabled = False

    def enable(self) -> None:
        self.is_enabled = True

    def on_train_start(self, trainer: Trainer, module: Any) -> None:
        self.first_step, self.started = module.step, time.monotonic()
        self.shown = self.started
        if self.is_enabled and IN_NOTEBOOK:
            from IPython.display import display

            self.cell = display({"text/plain": "starting"}, raw=True, display_id=True)
        elif self.is_enabled and console.is_terminal:
            columns = BarColumn(), TextColumn("{task.description}", markup=False)
            self.bar = Progress(*columns, console=console, auto_refresh=False, transient=True)
            self.task = self.bar.add_task("starting", total=trainer.max_steps, completed=module.step)
            self.bar.start()

    def on_train_batch_end(self, trainer: Trainer, module: Any, *_: Any) -> None:
        now, step = time.monotonic(), module.step
        pause = SECONDS_PER_FRAME if self.bar or self.cell else SECONDS_PER_LINE
        if not self.is_enabled or now - self.shown < pause:
            return
        self.shown = now
        speed = (step - self.first_step) / (now - self.started)
        left = timedelta(seconds=round((trainer.max_steps - step) / speed))
        text = f"step {step}/{trainer.max_steps}  {speed:,.1f} steps/s  {left} left"
        text += "".join(f"  {name} {value:.4g}" for name, value in trainer.progress_bar_metrics.items())
        if self.bar:
            self.bar.update(self.task, completed=step, description=text, refresh=True)
        elif self.cell:
            self.cell.update({"text/plain": text}, raw=True)
        else:
            console.print(text)

    def on_train_end(self, *_: Any) -> None:
        if self.bar:
            self.bar.stop()
        elif self.cell:
            self.cell.update({"text/plain": ""}, raw=True)

    def on_exception(self, *_: Any) -> None:
        self.on_train_end()
