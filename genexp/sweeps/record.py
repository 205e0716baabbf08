"""sweep.yaml: what `resume` needs to run a sweep again."""

from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from pydantic import BaseModel

from genexp.config.compose import Composer, argument_parser, composing
from genexp.runs.folder import SWEEP_FILE
from genexp.runs.record_files import parsed_record, read_record, write_record
from genexp.shell import joined


class SweepRecord(BaseModel):
    arguments: list[str]
    directory: str  # in which they were typed
    changes: list[str] = []  # overrides given to `resume`
    jobs: int | None = None
    folders: dict[str, str] = {}  # of the jobs that got their names before the sweep grew
    trials: list[list[str]] | None = None  # that a search has asked for, in order

    @classmethod
    def of(cls, sweep: Path) -> "SweepRecord":
        return parsed_record(cls, read_record(sweep / SWEEP_FILE), sweep / SWEEP_FILE)

    def write(self, sweep: Path) -> None:
        write_record(sweep / SWEEP_FILE, self.model_dump())

    @property
    def command(self) -> str:
        return joined(["genexp", "train", *self.arguments])

    @contextmanager
    def composing(self) -> Iterator[Composer]:
        """Its relative paths mean what they meant then."""
        args = argument_parser("train").parse_intermixed_args(self.arguments)
        args.multirun = True
        with chdir(self.directory if Path(self.directory).is_dir() else "."), composing(args) as composer:
            yield composer
