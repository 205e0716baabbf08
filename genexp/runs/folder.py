"""The folder that a run writes. Light to import: comparing runs needs no torch."""

from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

from genexp.errors import UserError
from genexp.runs.config_tree import Config
from genexp.runs.migrations import upgraded_config
from genexp.runs.migrations.training import upgrade_progress
from genexp.runs.record_files import parsed_record, read_record, write_record
from genexp.runs.records import Progress, Provenance
from genexp.runs.trust import trust_flag
from genexp.shell import quoted

CONFIG_FILE, PROGRESS_FILE, PROVENANCE_FILE = "config.yaml", "metrics.json", "run.json"
SWEEP_FILE, TIMING_FILE = "sweep.yaml", "timing.json"
WRITTEN = (
    CONFIG_FILE,
    PROGRESS_FILE,
    PROVENANCE_FILE,
    "checkpoints",
    "samples",
    "summary.csv",
    "summary.html",
)


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def last(self) -> Path:
        return self.path / "checkpoints" / "last.ckpt"

    @property
    def best(self) -> Path:
        return self.path / "checkpoints" / "best.ckpt"

    @property
    def samples(self) -> Path:
        return self.path / "samples"

    @property
    def code(self) -> Path:
        return self.path / "own_code"

    @property
    def log(self) -> Path:
        return self.path / "train.log"

    def holds_run(self) -> bool:
        return (self.path / CONFIG_FILE).is_file() and (self.path / PROGRESS_FILE).is_file()

    def refuse_unless_free(self) -> None:
        """A run that failed before it saved anything may be started again in its place."""
        progress = self.progress() if self.holds_run() else Progress()
        if progress.status != "failed" or progress.step or self.last.parent.exists():
            refuse_if_taken(self.path)

    def require_present(self) -> None:
        if not self.holds_run():
            raise UserError(
                f"The run's folder, {self.path}, was moved or deleted during training. "
                "If it was moved, continue it there with `genexp resume`."
            )

    def config(self) -> Config:
        return self.upgraded(read_record(self.path / CONFIG_FILE))

    def upgraded(self, config: Config) -> Config:
        """`config`, which this run stored, in today's format."""
        version = self.provenance().format_version
        # `resume` writes the upgraded config before run.json, and a kill may come between the two.
        return (
            config if version == 1 and "callbacks" in config else upgraded_config(config, version, self.path)
        )

    def provenance(self) -> Provenance:
        path = self.path / PROVENANCE_FILE
        return parsed_record(Provenance, {"format_version": 1} | read_record(path), path)

    def progress(self) -> Progress:
        record = read_record(path := self.path / PROGRESS_FILE)
        if "modes" not in record:
            upgrade_progress(record, read_record(self.path / CONFIG_FILE))
        return parsed_record(Progress, record, path)

    def write(self, *records: Config | Provenance | Progress) -> None:
        for record in records:
            if isinstance(record, dict):
                write_record(self.path / CONFIG_FILE, record)
            else:
                name = PROGRESS_FILE if isinstance(record, Progress) else PROVENANCE_FILE
                write_record(self.path / name, record.model_dump())

    def timing(self) -> dict[int, float]:
        """Seconds of training until each validation, and until the last checkpoint."""
        path = self.path / TIMING_FILE
        return {int(step): seconds for step, seconds in read_record(path).items()} if path.exists() else {}

    def write_timing(self, timing: dict[int, float]) -> None:
        write_record(self.path / TIMING_FILE, {str(step): seconds for step, seconds in timing.items()})

    def update_progress(self, **changes: Any) -> None:
        self.write(self.progress().model_copy(update=changes))

    def create(self, config: Config, provenance: Provenance) -> None:
        self.write(provenance, config, Progress())  # with the last of these, the folder holds a run

    def figure_files(self, name: str) -> list[Path]:
        """One figure over time."""
        return sorted((self.samples / name).glob(f"{'[0-9]' * 8}.*"))

    def best_figures(self) -> dict[str, Path]:
        """Each of the model's figures as best.ckpt draws it."""
        best, found = self.progress().best, {}
        for figure in sorted(self.samples.glob("*/")):
            if (files := self.figure_files(figure.name)) and not figure.name.startswith("real_"):
                found[figure.name] = next((f for f in files if best and int(f.stem) == best.step), files[-1])
        return found

    def resume_command(self) -> str:
        return f"genexp resume {quoted(self.path)}{trust_flag(self.config())}"


def new_folder(label: str) -> Path:
    """Make a folder under outputs/ that no other job has."""
    stem = f"{datetime.now():%Y-%m-%d_%H-%M-%S}_{label}"
    for number in count(1):
        path = Path("outputs", stem if number == 1 else f"{stem}_{number}")
        try:
            path.mkdir(parents=True)
        except FileExistsError:
            continue
        break
    return path


def refuse_if_taken(path: Path) -> None:
    folder = RunFolder(path)
    if folder.holds_run() or (path / SWEEP_FILE).exists():
        resume = folder.resume_command() if folder.holds_run() else f"genexp resume {quoted(path)}"
        raise UserError(
            f"{path} already holds a run, which is left as it is. "
            f"Continue it with `{resume}`, or choose another folder with out=FOLDER."
        )
    if path.is_file():
        raise UserError(f"{path} is a file. Name a folder with out=FOLDER.")
    for name in WRITTEN:
        if (path / name).exists():
            raise UserError(f"{path} already has a {name}. Choose another folder with out=FOLDER.")
