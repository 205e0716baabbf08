"""Overrides for a config that is already resolved. Each takes effect or is refused."""

from copy import deepcopy

from genexp.config.hints import no_such_key
from genexp.config.overrides import parsed, protected
from genexp.config.schema import TOP_LEVEL
from genexp.errors import UserError
from genexp.runs.catalogue import built_in_configs
from genexp.runs.config_tree import Config, leaves

START_ANEW = "Start a new run from these weights instead: `genexp train ... init_from=RUN`."
GROUPS = ("experiment", "preset", "kind", "network", "generator", "discriminator", "objective", "regulariser")
ATTACHMENTS = ("callbacks", "logger")  # groups that can be chosen again, since no weight depends on them
# Where `+` may add a key: whatever reads these sections refuses one that it does not know.
OPEN = ("callbacks.", "logger.", "sampler.", "evaluation.metrics.", "trainer.", "module.", "model.", "data.")


def changed(config: Config, overrides: list[str]) -> Config:
    config = deepcopy(config)
    for override in parsed([protected(override, sweeping=False) for override in overrides]):
        key = override.key_or_group
        is_attached = key.startswith((*ATTACHMENTS, "evaluation.metrics."))
        if override.is_sweep_override() or "${" in str(override.input_line):
            raise UserError(f"{override.input_line}: here an override sets one key to one plain value.")
        if override.is_delete() and not is_attached:
            raise UserError(f"{override.input_line}: only a callback, a logger or a metric can be removed.")
        if key in ATTACHMENTS:
            config[key] = {} if override.is_delete() else _attachments(key, override.value())
            continue
        *parents, name = key.split(".")
        adds = (override.is_add() or override.is_force_add()) and key.startswith(OPEN)
        node = config
        for parent in parents:
            if adds and node.get(parent) is None:
                node[parent] = {}
            if not isinstance(node.get(parent), dict):
                raise _unknown(key, config)
            node = node[parent]
        if key in GROUPS or (isinstance(node.get(name), dict) and not is_attached):
            raise UserError(f"{key} cannot be chosen again for a run that has begun. {START_ANEW}")
        if (name not in node and not adds) or key.partition(".")[0] not in TOP_LEVEL:
            raise _unknown(key, config)
        if override.is_delete():
            del node[name]
            continue
        is_fixed = key == "init_from" or (name in ("_target_", "optimizer") and not is_attached)
        if is_fixed and node.get(name) != override.value():
            raise UserError(f"{key} cannot change in a run that has begun. {START_ANEW}")
        node[name] = override.value()
    return config


def _attachments(group: str, names: object) -> Config:
    built_in = built_in_configs(group)
    chosen: Config = {}
    for name in names if isinstance(names, list) else [names] if names else []:
        if name not in built_in:
            raise UserError(
                f"On a run that has begun, {group}= takes only {', '.join(built_in)}. "
                f"Add another as +{group}.NAME._target_=CLASS."
            )
        chosen |= built_in[name]
    return chosen


def _unknown(key: str, config: Config) -> UserError:
    return UserError(no_such_key(key, [name for name, _ in leaves(config) if "._" not in name]))
