"""The callbacks that a config names: building them, and keeping their state over a resume."""

import inspect
from typing import Any

from pytorch_lightning import Callback, Trainer
from pytorch_lightning.callbacks import EarlyStopping, ModelCheckpoint

from genexp.console import log
from genexp.errors import UserError, suggest
from genexp.runs.config_tree import Config
from genexp.runs.instantiate import instantiate, locate
from genexp.training.job import Job
from genexp.unused import no_effect

LIGHTNINGS_KEYS = {"epoch", "global_step", "pytorch-lightning_version", "state_dict", "loops"}
LIGHTNINGS_KEYS |= {"callbacks", "optimizer_states", "lr_schedulers"}


def named_classes(config: Config, section: str, base: type) -> dict[str, tuple[type, Config]]:
    """Each entry of `callbacks` or `logger`: its class, and its node. What is null is left out."""
    found = {}
    for name, node in config[section].items():
        if node is None:
            continue
        if not isinstance(node, dict) or "_target_" not in node:
            raise UserError(f"{section}.{name} names no class. Add +{section}.{name}._target_=CLASS.")
        kind = locate(node["_target_"], f"{section}.{name}")
        if not (inspect.isclass(kind) and issubclass(kind, base)):
            raise UserError(
                f"{section}.{name}: {node['_target_']} must be a subclass of {base.__name__} from "
                "pytorch_lightning, not from lightning.pytorch."
            )
        found[name] = kind, {key: value for key, value in node.items() if value is not None}
    return found


def build(job: Job) -> dict[str, Callback]:
    classes, built = named_classes(job.config, "callbacks", Callback), {}
    # A callback of the user's own may log anything.
    is_all_stock = all(kind.__module__.startswith("pytorch_lightning.") for kind, _ in classes.values())
    for name, (kind, node) in classes.items():
        key = f"callbacks.{name}"
        if (
            issubclass(kind, EarlyStopping | ModelCheckpoint)
            and "monitor" in inspect.signature(kind).parameters
        ):
            node = _monitoring(node, key, job, is_all_stock)
        if issubclass(kind, ModelCheckpoint) and node.get("train_time_interval"):
            no_effect(f"{key}.train_time_interval", "Lightning skips it here; see module.checkpoint_seconds")
        try:
            built[name] = instantiate(node, key)
        except UserError:
            raise
        except Exception as error:
            raise UserError(f"{key}: {error}") from error
    return built


def _monitoring(node: Config, key: str, job: Job, is_all_stock: bool) -> Config:
    """With the deciding score, and a score's own direction, where the node leaves them open."""
    modes = {f"val/{name}": mode for name, mode in job.modes.items()}
    monitor = node.get("monitor")
    if monitor is None:
        if node.get("every_n_train_steps") or (node.get("save_top_k") == -1 and not modes):
            return node | {"mode": node.get("mode") or "min"}
        monitor = f"val/{job.settings.evaluation.score}"
    if (
        is_all_stock
        and monitor not in modes
        and not monitor.startswith(("loss/", "watch/", "gradient_norm/"))
    ):
        cure = suggest(monitor, modes) if modes else "It has no validation."
        raise UserError(f"{key}.monitor: this run logs no '{monitor}'. {cure}")
    mode = node.get("mode") or modes.get(monitor, "min")
    if not isinstance(mode, str):
        raise UserError(f"{monitor} is best near {mode:g}, which {key} cannot follow. Set {key}.monitor.")
    return node | {"monitor": monitor, "mode": mode}


def states(job: Job, checkpoint: dict[str, Any]) -> dict[str, Any]:
    """`checkpoint` is Lightning's, to which `on_save_checkpoint` hooks may have added keys."""
    return {
        "callbacks": {name: state for name, each in job.callbacks.items() if (state := each.state_dict())},
        "added": {key: value for key, value in checkpoint.items() if key not in LIGHTNINGS_KEYS},
    }


def restore(trainer: Trainer, job: Job) -> None:
    assert job.resumed is not None
    extras = job.resumed.unpacked_extras()
    for name, callback in job.callbacks.items():
        before = job.resumed.config["callbacks"].get(name)
        # A state holds settings too, such as a patience, and would undo the change.
        if before == job.config["callbacks"][name]:
            checkpoint = {"global_step": job.first_step} | extras.get("added", {})
            callback.on_load_checkpoint(trainer, trainer.lightning_module, checkpoint)
            if name in extras.get("callbacks", {}):
                callback.load_state_dict(extras["callbacks"][name])
        elif before is not None and trainer.is_global_zero:
            log.info(f"callbacks.{name} has changed, so its state starts anew.")
