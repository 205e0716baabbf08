"""Checks that a run meets the data that it was trained on."""

from pathlib import Path

from genexp.data.changes import changes
from genexp.data.dataset import Dataset
from genexp.data.io.tables import Encoding
from genexp.data.labels.attributes import Bins
from genexp.data.labels.labelling import LabelOptions, Names
from genexp.data.labels.relabelling import relabelled
from genexp.data.spec import DataSpec
from genexp.data.summary import announce
from genexp.errors import UserError
from genexp.runs.build import build_data, source_of
from genexp.runs.checkpoint import Checkpoint
from genexp.runs.config_tree import Config
from genexp.runs.validation import checked_value

LABEL_KEYS = {
    "labels": Path | None,
    "attributes": Names,
    "name_labels": Names,
    "encoding": Encoding | None,
    "bins": Bins | None,
}


def data_to_score(config: Config, checkpoint: Checkpoint, is_conditional: bool, cure: str) -> Dataset:
    """The run's data in the run's splits. A model that took no labels may be given some now."""
    then, now = checkpoint.config["data"], config["data"]
    changed = [key for key in LABEL_KEYS if now.get(key) != then.get(key)]
    moved = then.get("labels") and not Path(then["labels"]).exists()
    if not changed or is_conditional or moved or not (now.get("labels") or now.get("name_labels")):
        require_same_data(data := build_data(config), config, checkpoint, cure)
        return data
    as_trained = config | {"data": now | {key: then[key] for key in changed}}
    require_same_data(data := build_data(as_trained), as_trained, checkpoint, cure)
    keys = {
        key: checked_value(now[key], kind, f"data.{key}") for key, kind in LABEL_KEYS.items() if key in now
    }
    data = relabelled(data, LabelOptions(**keys), Path(now["path"]))
    announce(data)
    return data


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
