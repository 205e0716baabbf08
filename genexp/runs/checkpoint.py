"""The checkpoint format: tensors and plain containers, enough to sample or to resume."""

import io
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from genexp.errors import UserError
from genexp.runs.folder import SWEEP_FILE, RunFolder, quoted
from genexp.runs.instantiate import Config, admit
from genexp.runs.migrations import FORMAT_VERSION, upgrade_checkpoint

FORMAT = "genexp"


@dataclass
class Checkpoint:
    step: int
    config: Config  # resolved
    spec: dict[str, Any]  # `DataSpec.to_dict()`
    origin: dict[str, Any]  # package versions, the data's fingerprint, the config groups chosen
    weights: dict[str, Tensor]  # averaged: what `load` gives
    validations: list[dict[str, Any]]  # each a `step` and its `metrics`
    training: dict[str, Any]  # raw weights, optimiser states, and each rank's buffers

    def to_bytes(self) -> memoryview:
        # Through memory, so that a full disk raises OSError and not torch's own error.
        buffer = io.BytesIO()
        torch.save({"format": FORMAT, "format_version": FORMAT_VERSION, **vars(self)}, buffer)
        return buffer.getbuffer()


def checkpoint_of(run: str | Path) -> Path:
    """The file that RUN means: itself, or a run folder's best checkpoint."""
    path = Path(run).expanduser()
    if path.is_file():
        return path
    folder = RunFolder(path)
    for candidate in (folder.best, folder.last):
        if candidate.is_file():
            return candidate
    if folder.holds_run():
        raise UserError(f"{path} has no checkpoint yet. If it has stopped: genexp resume {quoted(path)}")
    if (path / SWEEP_FILE).is_file():
        raise UserError(
            f"{path} is a sweep. Name one of its runs: `genexp compare {quoted(path)}` ranks them."
        )
    problem = "holds no run" if path.exists() else "does not exist"
    raise UserError(f"{path} {problem}. Name a run folder or a .ckpt file.")


def read_checkpoint(path: Path, trust: bool = False) -> Checkpoint:
    """Nothing that the file names is imported or run."""
    checkpoint = read_untrusted(path)
    admit(checkpoint.config, checkpoint.origin, path, trust)
    return checkpoint


def read_untrusted(path: Path) -> Checkpoint:
    """For its tensors and records: build nothing from its config."""
    try:
        content = torch.load(path, map_location="cpu", weights_only=True, mmap=True)
    except PermissionError:
        raise
    except Exception:  # torch raises many kinds, some with advice to load the file unsafely
        raise UserError(
            f"{path} cannot be read: it is cut short, damaged, or not a genexp checkpoint. "
            "If it was copied, copy it again."
        ) from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise UserError(f"{path} is a PyTorch file, but not a genexp checkpoint.")
    names = [field.name for field in fields(Checkpoint)]
    if missing := [name for name in names if name not in content]:
        raise UserError(f"{path} is damaged: it lacks {', '.join(missing)}.")
    upgrade_checkpoint(content, path)
    return Checkpoint(**{name: content[name] for name in names})
