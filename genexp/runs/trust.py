"""What a stored config may name without --trust. Everything here is an allow list."""

import os
import sys
from collections.abc import Iterable, Iterator
from importlib import import_module
from typing import Any

from genexp.errors import UserError
from genexp.runs.config_tree import Config, leaves

OWN_PACKAGES = ("genexp.callbacks", "genexp.data", "genexp.losses", "genexp.models", "genexp.networks")
TORCH_PACKAGES = ("torch.optim", "torch.optim.lr_scheduler")
# Lightning's classes, with those of their arguments that choose no place to write to or to send to.
STOCK = {
    "callbacks.EarlyStopping": "monitor mode patience min_delta verbose strict check_finite "
    "stopping_threshold divergence_threshold",
    "callbacks.ModelCheckpoint": "monitor mode save_top_k save_last every_n_train_steps "
    "every_n_epochs verbose",
    "callbacks.LearningRateMonitor": "logging_interval log_momentum log_weight_decay",
    "callbacks.ModelSummary": "max_depth",
    "callbacks.RichModelSummary": "max_depth",
    "callbacks.RichProgressBar": "refresh_rate leave",
    "callbacks.TQDMProgressBar": "refresh_rate leave",
    "loggers.CSVLogger": "prefix flush_logs_every_n_steps",
    "loggers.MLFlowLogger": "experiment_name run_name tags prefix",
    "loggers.WandbLogger": "project name group tags job_type notes offline prefix",
}

# The sections that a command builds from. It does not matter what the others name.
FOR_SAMPLING = ("model", "sampler")
FOR_SCORING = (*FOR_SAMPLING, "data", "evaluation")
Sections = Iterable[str] | None  # None is all, as for training


def admit(config: Config, folders: list[str], source: object, trust: bool, sections: Sections = None) -> None:
    """Refuse a config that names other code. If it is trusted, that code may lie in `folders`."""
    for problem in _problems(config, sections):
        if not trust:
            raise UserError(
                f"{source} {problem}, so it was not opened. If you trust the file, pass --trust "
                "(in Python, trust=True)."
            )
        # Only here: a run's own processes trust whatever their parent admitted, with or without the flag.
        for folder in folders:
            make_importable(folder)


def needs_trust(config: Config, sections: Sections = None) -> bool:
    return any(_problems(config, sections))


def trust_flag(config: Config, sections: Sections = None) -> str:
    """What a command for this config's run must end in."""
    return " --trust" if needs_trust(config, sections) else ""


def make_importable(folder: str) -> None:
    """Let `_target_` name a module in `folder`, here and in worker processes."""
    if folder not in sys.path:
        sys.path.append(folder)
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, (os.environ.get("PYTHONPATH"), folder)))


def is_public(target: object, packages: Iterable[str] = OWN_PACKAGES) -> bool:
    package, _, name = str(target).rpartition(".")
    return package in packages and name in import_module(package).__all__


def is_allowed(target: object) -> bool:
    return is_public(target) or _stock_arguments(target) is not None


def in_our_lightning(target: str) -> str:
    """Lightning is published under two names, whose classes do not mix."""
    package = "lightning.pytorch."
    return f"pytorch_lightning.{target.removeprefix(package)}" if target.startswith(package) else target


def foreign_classes(config: Config) -> Iterator[tuple[str, str]]:
    """Each key that names code beyond the allow lists, and its value."""
    for key, value in leaves(config):
        parts = key.split(".")
        is_optimiser = parts[0] == "module" and parts[-1] in ("optimizer", "schedule") and "." in str(value)
        is_stock = parts[0] in ("callbacks", "logger") and is_allowed(value)
        if ("_target_" in parts and not (is_public(value) or is_stock)) or (
            is_optimiser and not is_public(value, TORCH_PACKAGES)
        ):
            yield key, str(value)


def _problems(config: Config, sections: Sections) -> Iterator[str]:
    config = config if sections is None else {name: config.get(name) for name in sections}
    for key, value in leaves(config):
        if "${" in str(value):
            yield f"holds an interpolation ({key}: {value})"
    for key, value in foreign_classes(config):
        yield f"names code that is not genexp's ({key}: {value})"
    for section in ("callbacks", "logger"):
        for name, node in (config.get(section) or {}).items():
            if isinstance(node, dict) and (allowed := _stock_arguments(node.get("_target_"))) is not None:
                for key in (key for key in node.keys() - {"_target_", *allowed} if node[key] is not None):
                    yield f"can make Lightning write or send elsewhere ({section}.{name}.{key}: {node[key]})"


def _stock_arguments(target: Any) -> list[str] | None:
    package, _, name = in_our_lightning(str(target)).partition(".")
    return STOCK[name].split() if package == "pytorch_lightning" and name in STOCK else None
