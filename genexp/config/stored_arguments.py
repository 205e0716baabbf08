"""Which arguments of a stored command, a sweep's or a claim's, are composed again without --trust."""

import re
from collections.abc import Sequence

from genexp.config.overrides import key_of
from genexp.errors import UserError
from genexp.runs.config_tree import PATH_KEYS
from genexp.runs.trust import is_allowed

FLAGS = re.compile(r"-m|--multirun|--prune|(-j|--jobs)=?\d*|\d+")
WORD = r"[\w.:,-]+"
# Hydra's own keys can name classes, files and shell commands. These cannot, with such values.
HYDRA_KEYS = {
    "hydra/launcher": "basic|joblib|submitit_local|submitit_slurm",
    "hydra/sweeper": "basic|optuna",
    "hydra/sweeper/sampler": "tpe|random",
    "hydra.mode": "MULTIRUN",
    "hydra.sweep.dir": r"[^$]*",
    **{f"hydra.sweeper.{key}": WORD for key in ("n_trials", "n_jobs")},
    **{f"hydra.sweeper.sampler.{key}": WORD for key in ("seed", "n_startup_trials")},
    **{
        f"hydra.launcher.{key}": WORD
        for key in (
            *("n_jobs", "timeout_min", "max_num_timeout", "signal_delay_s", "array_parallelism", "nodes"),
            *("cpus_per_task", "gpus_per_node", "gpus_per_task", "tasks_per_node", "gres", "mem_gb"),
            *("partition", "qos", "account", "constraint", "exclude", "name"),
        )
    },
}


def untrusted(arguments: Sequence[str]) -> list[str]:
    return [argument for argument in arguments if not _is_plain(argument)]


def admit_arguments(arguments: Sequence[str], owner: str) -> None:
    for argument in untrusted(arguments):
        raise UserError(f"{owner}'s {argument} can run other code. If you trust it, pass --trust.")


def _is_plain(argument: str) -> bool:
    if argument.startswith("-") or argument.isdigit():
        return bool(FLAGS.fullmatch(argument))
    key, value = key_of(argument), argument.partition("=")[2]
    if key in HYDRA_KEYS:
        return bool(re.fullmatch(HYDRA_KEYS[key], value))
    if not re.fullmatch(r"(?!hydra\b)[\w.]+", key) or "$" in value or "_target_" in value:
        return False
    if "_target_" in key:
        return is_allowed(value)
    # A group's choice is a file, and must not lead out of genexp's own.
    return "." in key or key in (*PATH_KEYS, "note") or not re.search(r"\.\.|[/\\]", value)
