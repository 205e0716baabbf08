"""Overrides for a config that is already resolved. Each takes effect or is refused."""

from copy import deepcopy

from genexp.config.overrides import parsed, protected
from genexp.errors import UserError
from genexp.runs.instantiate import Config, leaves
from genexp.runs.validation import unknown_key

START_ANEW = "Start a new run from these weights instead: `genexp train ... init_from=RUN`."
TOP_LEVEL = ("seed", "out", "init_from", "model", "data", "module", "trainer", "evaluation")
GROUPS = ("experiment", "network", "objective", "regulariser")


def changed(config: Config, overrides: list[str]) -> Config:
    config = deepcopy(config)
    for override in parsed([protected(override, sweeping=False) for override in overrides]):
        key = override.key_or_group
        if override.is_sweep_override() or override.is_delete() or "${" in str(override.input_line):
            raise UserError(f"{override.input_line}: here an override sets one key to one plain value.")
        *parents, name = key.split(".")
        node = config
        for parent in parents:
            if not isinstance(node.get(parent), dict):
                raise unknown_key(key, node)
            node = node[parent]
        if key in GROUPS or isinstance(node.get(name), dict):
            raise UserError(f"{key} cannot be chosen again for a run that has begun. {START_ANEW}")
        if name not in node:
            raise unknown_key(key, node)
        if node[name] != override.value() and (key == "init_from" or name in ("_target_", "optimizer")):
            raise UserError(f"{key} cannot change in a run that has begun. {START_ANEW}")
        node[name] = override.value()
    return config


def refuse_idle_overrides(config: Config, keys: list[str]) -> None:
    """Refuse `+lr=...`, which nothing reads, and `module.lr=...` when every update has a value of its own."""
    for key in set(keys) & config.keys():
        namesakes = {name: value for name, value in leaves(config) if name.endswith(f".{key}")}
        # One that has the same value may have taken it by interpolation.
        if key not in TOP_LEVEL and namesakes and config[key] not in namesakes.values():
            raise UserError(f"Nothing reads the added key '{key}'. Set {min(namesakes, key=len)} instead.")
    updates = config["module"]["updates"]
    for section, _, name in (key.partition(".") for key in keys):
        if section == "module" and updates and all(own.get(name) is not None for own in updates.values()):
            instead = " and ".join(f"module.updates.{update}.{name}" for update in updates)
            raise UserError(f"module.{name} would have no effect here. Set {instead}.")
