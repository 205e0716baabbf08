"""Checks that a run meets the data that it was trained on."""

from genexp.data.changes import changes
from genexp.data.dataset import Dataset
from genexp.data.spec import DataSpec
from genexp.errors import UserError
from genexp.runs.build import source_of
from genexp.runs.checkpoint import Checkpoint
from genexp.runs.config_tree import Config


def require_same_data(data: Dataset, config: Config, checkpoint: Checkpoint, cure: str) -> None:
    """`data` was built from `config`. The refusal says what has changed."""
    then, now = source_of(checkpoint.config), source_of(config)
    # The fingerprints of format 1 do not tell which way round a pair is.
    if data.fingerprint == checkpoint.provenance.fingerprint and then.get("swap") == now.get("swap"):
        return
    lines = [
        f"data.{key}: {then.get(key)} then, {value} now"
        for key, value in now.items()
        if value != then.get(key)
    ]
    lines += changes(data, checkpoint.provenance.model_dump(), DataSpec.from_dict(checkpoint.spec))
    what = "".join(f"\n  {line}" for line in lines or ["a file or a label has changed"])
    raise UserError(f"The data is not what this run was trained on:{what}\n{cure}")
