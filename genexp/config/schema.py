"""The keys that a composed config may have at its top, and those of Hydra's that apply."""

import re
from collections.abc import Iterable

from genexp.config.hints import no_such_key
from genexp.errors import UserError
from genexp.runs.config_tree import Config, leaves
from genexp.unused import no_effect

TOP_LEVEL = (
    *("seed", "out", "init_from", "note", "kind"),
    *("model", "data", "module", "trainer", "evaluation", "sampler", "callbacks", "logger"),
)


def without_variables(config: Config, unresolved: Config) -> Config:
    """Drop the top-level keys that only interpolations read, and refuse those that nothing reads."""
    read = set(re.findall(r"[\w-]+", " ".join(str(v) for _, v in leaves(unresolved) if "${" in str(v))))
    known = {name: value for name, value in config.items() if name in TOP_LEVEL}
    for name in config.keys() - known.keys() - read:
        key, _ = next(leaves(config[name], name), (name, None))
        raise UserError(f"{no_such_key(key, [key for key, _ in leaves(known)])} Nothing would read it.")
    return known


def refuse_idle_hydra_keys(keys: Iterable[str], sweeping: bool, has_out: bool, chdir: bool | None) -> None:
    if chdir:
        raise UserError(
            "hydra.job.chdir=true would break relative paths, here and on resume. Leave it out: a callback "
            "finds the run's folder as trainer.default_root_dir."
        )
    for key in keys:
        name = key.replace("/", ".")
        if name.startswith("presets"):
            no_effect(key, "presets are chosen with preset=NAME")
        elif name.startswith(("hydra.launcher", "hydra.sweep")) and not sweeping:
            no_effect(key, "it is for sweeps, and the command has no -m")
        elif name == "hydra.run.dir" and sweeping:
            no_effect(key, "a sweep's folder is set by out=")
        elif name in ("hydra.run.dir", "hydra.sweep.dir") and has_out:
            no_effect(key, "out= names the folder")
        elif name in ("hydra.sweep.subdir", "hydra.output_subdir"):
            no_effect(key, "a run's folder is named after its settings, and holds them as config.yaml")
