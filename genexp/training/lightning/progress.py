"""The progress bar; without a terminal, a line now and then."""

import time
from datetime import timedelta

from rich.progress import BarColumn, Progress, TextColumn

from genexp.console import IN_NOTEBOOK, console

SECONDS_PER_FRAME = 0.25
SECONDS_PER_LINE = 30


class ProgressBar:
    def __init__(self, step: int, max_steps: int, enabled: bool) -> None:
        self.first_step, self.max_steps, self.enabled = step, max_steps, enabled
        self.started = self.shown = time.monotonic()
        self.is_live = enabled and console.is_terminal
        self.cell = None
        if enabled and IN_NOTEBOOK:
            from IPython.display import display

            self.cell = display({"text/plain": "starting"}, raw=True, display_id=True)
        self.bar = Progress(
            BarColumn(),
            TextColumn("{task.description}", markup=False),
            console=console,
            auto_refresh=False,
            transient=True,
        )
        self.task = self.bar.add_task("starting", total=max_steps, completed=step)
        if self.is_live:
            self.bar.start()

    def show(self, step: int) -> None:
        now = time.monotonic()
        pause = SECONDS_PER_FRAME if self.is_live or self.cell else SECONDS_PER_LINE
        if not self.enabled or now - self.shown < pause:
            return
        self.shown = now
        rate = (step - self.first_step) / (now - self.started)
        left = timedelta(seconds=round((self.max_steps - step) / rate))
        text = f"step {step}/{self.max_steps}  {rate:,.1f} steps/s  {left} left"
        if self.is_live:
            self.bar.update(self.task, completed=step, description=text, refresh=True)
        elif self.cell:
            self.cell.update({"text/plain": text}, raw=True)
        else:
            console.print(text)

    def close(self) -> None:
        if self.is_live:
            self.bar.stop()
        elif self.cell:
            self.cell.update({"text/plain": ""}, raw=True)
