"""Everything that training needs, built and checked before any file is written."""

import platform
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import torch

from genexp.data.changes import summarise
from genexp.data.dataset import Dataset
from genexp.errors import UserError, suggest
from genexp.evaluation import report
from genexp.evaluation.context import EvalContext
from genexp.models.base import Model
from genexp.runs.build import build_data, build_model, source_of
from genexp.runs.checkpoint import Checkpoint, checkpoint_of
from genexp.runs.instantiate import Config, with_absolute_paths
from genexp.runs.loading import put_weights
from genexp.runs.trained_data import require_same_data
from genexp.runs.transfer import transfer
from genexp.seeding import seeded
from genexp.training.optimisers import parameters_by_update
from genexp.training.settings import Settings

FEWEST_VALIDATION_ITEMS = 2
PACKAGES = ("genexp", "torch", "pytorch-lightning", "hydra-core", "numpy", "pillow")


@dataclass
class Job:
    config: Config
    settings: Settings
    data: Dataset
    model: Model
    origin: dict[str, Any]  # the content of run.json
    resumed: Checkpoint | None

    @property
    def can_score(self) -> bool:
        return self.data.count("val") >= FEWEST_VALIDATION_ITEMS


def prepare(config: Config, origin: dict[str, Any], resumed: Checkpoint | None = None) -> Job:
    settings = Settings.of(config)
    config = config | {"data": config["data"] | with_absolute_paths(source_of(config), "data")}
    data = build_data(config)
    if resumed:
        cure = "Put it back, or start a new run from these weights with `genexp train ... init_from=RUN`."
        require_same_data(data, config, resumed, cure)
    model = build_model(config, data.spec)
    parameters_by_update(model, settings.module)
    if resumed:
        put_weights(model, resumed.training["weights"], "The checkpoint")
    elif config["init_from"]:
        source = checkpoint_of(config["init_from"])
        config["init_from"] = str(source.absolute())
        with seeded(torch.device("cpu"), settings.seed, "initialise"):
            transfer(model, config, data, source)
    else:
        with seeded(torch.device("cpu"), settings.seed, "initialise"):
            model.init_from_data(data)
    versions = {"python": platform.python_version()} | {name: version(name) for name in PACKAGES}
    origin = origin | {"fingerprint": data.fingerprint, "data": summarise(data), "versions": versions}
    job = Job(config, settings, data, model, origin, resumed)
    if "evaluation.score" in origin["overridden"] and job.can_score:
        # Only scoring tells which scores there are. Better a moment now than a refusal after an hour.
        brief = settings.evaluation.model_copy(update={"samples": 16})
        require_score(brief.score, report.scores(EvalContext(model.eval(), data, "val", brief)))
    return job


def require_score(name: str, scores: dict[str, float]) -> None:
    if name not in scores:
        raise UserError(f"This run has no score '{name}' for evaluation.score. {suggest(name, scores)}")
