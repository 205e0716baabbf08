"""The checkpoint format: tensors and plain containers, enough to sample or to resume."""

import io
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from genexp.errors import UserError
from genexp.files import patiently
from genexp.runs.config_tree import Config
from genexp.runs.folder import SWEEP_FILE, RunFolder
from genexp.runs.migrations import FORMAT_VERSION, upgrade_checkpoint
from genexp.runs.record_files import parsed_record
from genexp.runs.records import Provenance, Validation
from genexp.runs.trust import Sections, admit, needs_trust
from genexp.shell import quoted

FORMAT = "genexp"
REQUIRED = ("step", "config", "spec", "origin", "weights", "validations", "training")


class Damaged(UserError):
    """A checkpoint file is not as it was written."""


@dataclass
class Checkpoint:
    step: int
    config: Config  # resolved
    spec: dict[str, Any]  # `DataSpec.to_dict()`
    provenance: Provenance
    weights: dict[str, Tensor]  # the EMA: what `load` gives
    validations: list[Validation]
    training: dict[str, Any]  # raw weights, optimiser states, and each rank's buffers
    extras: Tensor | None = None  # see `packed`

    def to_dict(self) -> dict[str, Any]:
        content = {"format": FORMAT, "format_version": FORMAT_VERSION} | vars(self)
        del content["provenance"]
        content["origin"] = self.provenance.model_dump()
        return content | {"validations": [validation.model_dump() for validation in self.validations]}

    def unpacked_extras(self) -> dict[str, Any]:
        """Only for a checkpoint that was admitted for training. Trust in its code extends to its objects."""
        if self.extras is None:
            return {}
        content = io.BytesIO(self.extras.numpy().tobytes())
        return torch.load(content, map_location="cpu", weights_only=not needs_trust(self.config))


def packed(extras: dict[str, Any]) -> Tensor | None:
    """The state of callbacks and of optimiser classes, as bytes: it may hold any object, and the file must
    still open safely."""
    return torch.frombuffer(to_bytes(extras), dtype=torch.uint8) if any(extras.values()) else None


def to_bytes(content: dict[str, Any]) -> memoryview:
    # Through memory, so that a full disk raises OSError and not torch's own error.
    buffer, had_checksums = io.BytesIO(), torch.serialization.get_crc32_options()
    torch.serialization.set_crc32_options(True)
    try:
        torch.save(content, buffer)
    finally:
        torch.serialization.set_crc32_options(had_checksums)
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
        raise UserError(f"{path} has no checkpoint yet. If it has stopped: {folder.resume_command()}")
    if (path / SWEEP_FILE).is_file():
        raise UserError(
            f"{path} is a sweep. Name one of its runs: `genexp compare {quoted(path)}` ranks them."
        )
    problem = "holds no run" if path.exists() else "does not exist"
    raise UserError(f"{path} {problem}. Name a run folder or a .ckpt file.")


def read_checkpoint(path: Path, trust: bool = False, sections: Sections = None) -> Checkpoint:
    """Nothing that the file names is imported or run. `sections` are those that the caller will build."""
    content = _content(path)
    upgrade_checkpoint(content, path)
    provenance = parsed_record(Provenance, content["origin"], path)
    admit(content["config"], provenance.config_folders, path, trust, sections)
    return Checkpoint(
        provenance=provenance,
        validations=[parsed_record(Validation, each, path) for each in content["validations"]],
        extras=content.get("extras"),
        **{name: content[name] for name in ("step", "config", "spec", "weights", "training")},
    )


def _content(path: Path) -> dict[str, Any]:
    file = io.BytesIO(patiently(path.read_bytes))  # not mapped: Windows could then not replace it
    try:
        fails_checksum = zipfile.ZipFile(file).testzip()  # torch writes them, but does not check them
        file.seek(0)
        content = None if fails_checksum else torch.load(file, map_location="cpu", weights_only=True)
    except Exception:  # torch raises many kinds, some with advice to load the file unsafely
        raise Damaged(
            f"{path} cannot be read: it is cut short, damaged, or not a genexp checkpoint. "
            "If it was copied, copy it again."
        ) from None
    if fails_checksum:
        raise Damaged(f"{path} is damaged: it does not match its checksum. If it was copied, copy it again.")
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise UserError(f"{path} is a PyTorch file, but not a genexp checkpoint.")
    if missing := [name for name in REQUIRED if name not in content]:
        raise Damaged(f"{path} is damaged: it lacks {', '.join(missing)}.")
    return content
