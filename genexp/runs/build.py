"""Builds the data and the model that a config describes. Training and loading both come through here."""

from typing import TYPE_CHECKING

from genexp.data.dataset import Dataset
from genexp.data.released import reading_as
from genexp.data.spec import DataSpec, Form
from genexp.data.validation import check
from genexp.errors import UserError
from genexp.runs.catalogue import built_in_configs
from genexp.runs.config_tree import Config
from genexp.runs.instantiate import instantiate, locate
from genexp.unused import no_effect

if TYPE_CHECKING:
    from genexp.models.base import Model

# Keys of `data` that say how batches are drawn, not what the data is.
LOADER_KEYS = ("batch_size", "flip", "jitter", "on_device")
FORMAT_KEY = "read_as_format"  # only in runs of an earlier format

FORMS: dict[Form, str] = {
    "pictures": "pictures (such as data=digits, mnist, folder or palette)",
    "points": "points (data=ring, grid or swiss_roll, or a table with data=folder)",
    "sound": "sound (data=tones or audio)",
    "paired": "pairs of pictures (data=digit_pairs or paired)",
    "unpaired": "two sets of pictures (data=digit_domains or unpaired)",
}


def source_of(config: Config) -> Config:
    return {name: value for name, value in config["data"].items() if name not in (*LOADER_KEYS, FORMAT_KEY)}


def build_data(config: Config) -> Dataset:
    with reading_as(config["data"].get(FORMAT_KEY)):
        data = instantiate(source_of(config), "data")
    if not isinstance(data, Dataset):
        from genexp.data.sources.torch_dataset import from_torch, is_torch_dataset

        data = from_torch(data) if is_torch_dataset(data) else data
    check(data)
    if any(table.stream for table in data.tables) and config["data"].get("on_device") is True:
        no_effect("data.on_device", "this Dataset is read at each step")
    for key, neutral in (("flip", False), ("jitter", 1)):
        if data.spec.form in ("points", "sound") and config["data"].get(key, neutral) != neutral:
            no_effect(f"data.{key}", f"it changes pictures, and this data is {data.spec.form}")
    return data


def build_model(config: Config, spec: DataSpec) -> "Model":
    """The model with its starting weights, which depend on `seed` alone."""
    import torch

    from genexp.runs.sampler import set_sampler
    from genexp.seeding import seeded

    model_class = locate(config["model"]["_target_"], "model")
    if not _suits(model_class, spec):
        raise UserError(_mismatch(model_class, spec))
    with seeded(torch.device("cpu"), config["seed"], "weights"):
        model = instantiate(config["model"], "model", spec)
    set_sampler(model, config.get("sampler") or {})
    return model


def _suits(model_class: type["Model"], spec: DataSpec) -> bool:
    return spec.form in model_class.forms and ("label" in spec or not model_class.needs_labels)


def _mismatch(model_class: type["Model"], spec: DataSpec) -> str:
    if spec.form in model_class.forms:
        cause = "needs labels, and this data has none: use class sub-folders, or data.labels=FILE"
    else:
        wanted = " or ".join(FORMS[form] for form in model_class.forms)
        cause = f"learns from {wanted}, but this data is {FORMS[spec.form].partition(' (')[0]}"
    suitable = [
        name
        for name, config in built_in_configs("model").items()
        if _suits(locate(config["model"]["_target_"], "model"), spec)
    ]
    return f"{model_class.__name__} {cause}. Models that suit this data: {', '.join(suitable)}."
