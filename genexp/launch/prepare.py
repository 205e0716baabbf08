"""From a config to a job. Whatever can be refused is refused here, before any file is written."""

import math
import platform
from collections.abc import Collection, Sequence
from dataclasses import replace
from importlib.metadata import version

import torch

from genexp.config.changes import changed
from genexp.config.overrides import key_of
from genexp.data.changes import summarise
from genexp.data.dataset import Dataset
from genexp.errors import UserError
from genexp.evaluation import report
from genexp.launch.failures import explained_failures
from genexp.limits import require_memory
from genexp.runs.build import build_data, build_model, source_of
from genexp.runs.checkpoint import Checkpoint, checkpoint_of
from genexp.runs.config_tree import Config, leaves
from genexp.runs.instantiate import with_absolute_paths
from genexp.runs.loading import put_weights
from genexp.runs.migrations import FORMAT_VERSION
from genexp.runs.records import Change, Provenance
from genexp.runs.trained_data import require_same_data
from genexp.runs.transfer import transfer
from genexp.seeding import seeded
from genexp.training.devices import check_devices
from genexp.training.job import Job
from genexp.training.lightning import loggers, user_callbacks
from genexp.training.settings import Settings
from genexp.training.updates import optimisers_for, refuse_idle_settings
from genexp.unused import chosen_by_user

PACKAGES = ("genexp", "torch", "pytorch-lightning", "hydra-core", "numpy", "pillow")
MOST_ITEMS_PER_STEP = 2**17  # on one device
COPIES_OF_A_BATCH = 16  # that even a small network's activations and gradients add up to
IN_STEPS = {
    "max_epochs": "max_steps",
    "min_epochs": "min_steps",
    "check_val_every_n_epoch": "val_check_interval",
}
SCORING = ("evaluation", "sampler")  # the sections that decide what a score means


def prepare(
    config: Config,
    provenance: Provenance,
    resumed: Checkpoint | None = None,
    overrides: Sequence[str] = (),
    data: Dataset | None = None,
) -> Job:
    """`overrides` are those given to `resume`. `data` is the config's, if it has been read already."""
    typed = [key_of(override) for override in overrides]
    chosen = typed if resumed else provenance.user_keys + typed
    with chosen_by_user(chosen), explained_failures():
        job = _built(changed(config, list(overrides)), provenance, resumed, data)
        _count_in_steps(job, chosen, typed if resumed else provenance.overridden + typed)
        _check(job)
    versions = {"python": platform.python_version()} | {name: version(name) for name in PACKAGES}
    job.provenance = provenance.model_copy(
        deep=True,
        update={
            "format_version": FORMAT_VERSION,
            "overridden": list(dict.fromkeys(provenance.overridden + typed)),
            "fingerprint": job.data.fingerprint,
            "data": summarise(job.data),
            "versions": versions,
        },
    )
    if resumed:
        _note_changes(job, config)
    return job


def is_scored_alike(first: Config, second: Config) -> bool:
    return all(first.get(section) == second.get(section) for section in SCORING)


def _built(config: Config, provenance: Provenance, resumed: Checkpoint | None, data: Dataset | None) -> Job:
    settings = Settings.of(config)
    check_devices(settings)
    config["data"] |= with_absolute_paths(source_of(config), "data")
    data = data or build_data(config)
    if resumed:
        cure = "Put it back, or start a new run from these weights with `genexp train ... init_from=RUN`."
        require_same_data(data, config, resumed, cure)
    model = build_model(config, data.spec)
    if resumed:
        put_weights(model, resumed.training["weights"], "The checkpoint")
        if not is_scored_alike(config, resumed.config):  # old scores cannot be set beside new ones
            resumed = replace(resumed, validations=[])
    else:
        with seeded(torch.device("cpu"), settings.seed, "initialise"):
            if config["init_from"]:
                source = checkpoint_of(config["init_from"])
                config["init_from"] = str(source.absolute())
                transfer(model, config, data, source)
            else:
                model.init_from_data(data)
    return Job(config, settings, data, model, provenance, resumed)


def _count_in_steps(job: Job, chosen: Collection[str], typed: Collection[str]) -> None:
    """A limit in epochs replaces a file's limit in steps. Against a typed one, the lower holds."""
    trainer = job.config["trainer"]
    for in_epochs, in_steps in IN_STEPS.items():
        if trainer.get(in_epochs) and f"trainer.{in_epochs}" in chosen:
            given = trainer.get(in_steps) if f"trainer.{in_steps}" in typed else None
            trainer[in_steps] = min(trainer[in_epochs] * job.steps_per_epoch, given or math.inf)
    if trainer.get("fast_dev_run"):
        trainer |= {"max_steps": int(trainer["fast_dev_run"]), "min_steps": None}
    job.settings = Settings.of(job.config)


def _check(job: Job) -> None:
    items, cure = job.settings.feed.batch_size * job.batches_per_step, "Lower data.batch_size."
    if items > MOST_ITEMS_PER_STEP:
        raise UserError(f"A step would take {items:,} items, and the most is {MOST_ITEMS_PER_STEP:,}. {cure}")
    numbers = sum(math.prod(field.shape) for field in job.data.spec.fields.values())
    require_memory(job.settings.feed.batch_size * numbers * 4 * COPIES_OF_A_BATCH, "A batch", cure)
    optimisers = optimisers_for(job.model, job.settings)
    refuse_idle_settings(optimisers, job.settings.module)
    if job.resumed:
        for optimiser in optimisers:
            optimiser.restore(
                job.resumed.unpacked_extras().get("optimizers", {}).get(optimiser.update.name, {})
            )
    modes = report.check(job.evaluation_of(job.model.eval()))
    job.modes = (
        modes if job.can_score and (job.settings.trainer.limit_val_batches != 0 or job.resumed) else {}
    )
    job.callbacks = user_callbacks.build(job)
    loggers.check(job.config)


def _note_changes(job: Job, stored: Config) -> None:
    """So that a table can tell which settings a score was reached with."""
    then, step = dict(leaves(stored)), job.first_step
    before = {
        key: then.get(key) for key, value in leaves(job.config) if value != then.get(key) and key != "out"
    }
    if before and step >= job.settings.trainer.max_steps:
        raise UserError(
            f"This run is at step {step} already, so the change would have no effect. "
            f"Add trainer.max_steps=N with N above {step}."
        )
    if before:
        job.provenance.changes.append(Change(step=step, before=before))
