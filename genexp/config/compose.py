"""Hydra's command line, with its errors reworded and a user's configs first."""

import argparse
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from hydra import version
from hydra._internal.callbacks import Callbacks
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path, get_args_parser
from hydra.core.hydra_config import HydraConfig
from hydra.core.object_type import ObjectType
from hydra.core.plugins import Plugins
from hydra.core.utils import JobStatus
from hydra.errors import HydraException, MissingConfigException
from hydra.plugins.launcher import Launcher
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from genexp.config.hints import is_open, no_such_key
from genexp.config.loader import USER, PresetLoader
from genexp.config.overrides import key_of, parsed, protected
from genexp.config.schema import refuse_idle_hydra_keys, without_variables
from genexp.errors import UserError, suggest
from genexp.runs.catalogue import built_in_configs
from genexp.runs.config_tree import Config, leaves
from genexp.runs.folder import RunFolder
from genexp.runs.records import Provenance
from genexp.runs.trust import make_importable
from genexp.runs.validation import missing_value
from genexp.unused import chosen_by_user


def argument_parser(command: str) -> argparse.ArgumentParser:
    parser = get_args_parser()
    parser.prog = f"genexp {command}"
    parser.add_argument("--jobs", "-j", type=int, metavar="N", help="Run N jobs of a sweep at once")
    parser.add_argument("--prune", action="store_true", help="Stop the losers of a sweep early")
    return parser


class Composer:
    def __init__(self, loader: PresetLoader, args: argparse.Namespace) -> None:
        self.loader, self.hydra, self.args = loader, Hydra("genexp", loader), args
        self.config_name: str = args.config_name or "config"

    @cached_property
    def is_sweep(self) -> bool:
        if (
            self.args.multirun
            or self.args.jobs
            or self.args.prune
            or "hydra.mode=MULTIRUN" in self.args.overrides
        ):
            return True
        overrides = [protected(override, sweeping=False) for override in self.args.overrides]
        return self.loader.first_pass(self.config_name, overrides).hydra.mode == RunMode.MULTIRUN

    @property
    def overrides(self) -> list[str]:
        return [protected(override, self.is_sweep) for override in self.args.overrides]

    def preview(self, overrides: list[str] | None = None) -> DictConfig:
        """The config before any sweep is expanded, with its `hydra` node."""
        overrides = self.overrides if overrides is None else overrides
        return self.hydra.compose_config(self.config_name, overrides, RunMode.MULTIRUN)

    def run(self, task: Callable[[Config, Provenance], Any]) -> Any:
        """Call `task` as a Hydra job, with the resolved config and where it came from."""
        overrides, outcome = self.overrides, {}
        for override in parsed(overrides):
            if override.is_sweep_override():
                raise UserError(f"{override.input_line} names several values. Add -m to sweep over them.")
        self.check_hydra_keys()

        def job(cfg: DictConfig) -> None:
            try:
                config, provenance = resolved(cfg, self.loader)
                with chosen_by_user(provenance.user_keys):
                    outcome["result"] = task(config, provenance)
            except Exception as error:  # Hydra would print a line of its own before it
                outcome["error"] = error

        logs = any(
            key_of(each).startswith("hydra") and re.search("logging|verbose", each) for each in overrides
        )
        self.hydra.run(self.config_name, job, overrides, with_log_configuration=logs)
        if "error" in outcome:
            raise outcome.pop("error")
        return outcome["result"]

    @contextmanager
    def launching(
        self, overrides: list[str], task: Callable[[DictConfig], Any], launcher: Launcher | None
    ) -> Iterator[Callable[[list[list[str]]], None]]:
        """Gives a function that runs a batch of jobs. A `launcher` takes the place of the one in the config.

        Not through Hydra's sweeper, which composes every job before it starts one, and cannot pause any.
        """
        cfg = self.preview(overrides)
        context = HydraContext(self.loader, Callbacks(cfg))
        context.callbacks.on_multirun_start(config=cfg, config_name=self.config_name)
        if launcher:
            launcher.setup(hydra_context=context, task_function=task, config=cfg)
        chosen = launcher or Plugins.instance().instantiate_launcher(context, task, cfg)
        OmegaConf.save(cfg, Path(cfg.hydra.sweep.dir, "multirun.yaml"))

        def launch(jobs: list[list[str]]) -> None:
            for result in chosen.launch(jobs, initial_job_idx=0):
                if result.status == JobStatus.FAILED:
                    raise result._return_value

        yield launch
        context.callbacks.on_multirun_end(config=cfg, config_name=self.config_name)

    def hydra_settings(self) -> DictConfig:
        """The `hydra` node, which no swept key can change."""
        swept = {each.key_or_group for each in parsed(self.overrides) if each.is_sweep_override()}
        ours = ("hydra", "experiment")
        fixed = [
            each for each in self.overrides if key_of(each).startswith(ours) and key_of(each) not in swept
        ]
        return self.loader.first_pass(self.config_name, fixed if self.is_sweep else self.overrides).hydra

    def missing_keys(self, overrides: list[str]) -> list[str]:
        """Those of the overrides' keys that the config they choose does not have."""
        try:
            self.preview(overrides)
        except HydraException as error:
            key = _unknown_key(error)
            if key not in map(key_of, overrides):
                raise
            return [key, *self.missing_keys([each for each in overrides if key_of(each) != key])]
        return []

    def check_hydra_keys(self) -> None:
        keys = [key_of(override) for override in self.overrides]
        refuse_idle_hydra_keys(keys, self.is_sweep, "out" in keys, self.hydra_settings().job.chdir)

    def show_information(self, parser: argparse.ArgumentParser) -> bool:
        """Serve Hydra's flags that only print, if one was given."""
        args, hydra, name = self.args, self.hydra, self.config_name
        if args.experimental_rerun:
            raise UserError("To run a job again: genexp train --config-dir RUN out=FOLDER")
        if args.help:
            hydra.app_help(name, parser, args)
        elif args.hydra_help:
            hydra.hydra_help(name, parser, args)
        elif args.cfg:
            hydra.show_cfg(name, self.overrides, args.cfg, args.package, args.resolve)
        elif args.info:
            hydra.show_info(args.info, name, self.overrides)
        elif args.shell_completion:
            self.shell_completion(args.overrides)
        else:
            return False
        return True

    def shell_completion(self, arguments: list[str]) -> None:
        try:
            self.hydra.shell_completion(self.config_name, arguments)
        except ValueError:
            raise UserError(
                'Write eval "$(genexp -sc install=bash)". For fish or zsh, see --hydra-help.'
            ) from None

    def explain(self, error: Exception) -> str:
        if isinstance(error, MissingConfigException) and error.options and error.missing_cfg_file:
            group, _, option = error.missing_cfg_file.rpartition("/")
            return f"There is no {group} '{option}'. {suggest(option, error.options)}"
        if isinstance(error, MissingMandatoryValue):
            return str(missing_value(str(error.full_key)))
        if key := _unknown_key(error):
            return self._explain_unknown(key)
        return "\n".join(str(part) for part in (error, error.__cause__) if part)

    def _explain_unknown(self, key: str) -> str:
        loader, typed = self.loader, self.args.overrides
        groups = [
            group for group in loader.list_groups("") if loader.get_group_options(group, ObjectType.CONFIG)
        ]
        if key in groups:
            return f"This model has no choice of {key}."
        section, _, name = key.partition(".")
        if section == "data" and not any(o.startswith("data=") for o in typed):
            configs = built_in_configs("data")
            if sources := [f"data={each}" for each, own in configs.items() if name in own.get("data", own)]:
                return f"The default data has no key '{key}'. Add one of: {', '.join(sources)}."
        # The keys depend on the groups chosen; of a sweep over groups, any one will do.
        chosen = [re.sub(r"=([^\[,]*),.*", r"=\1", o) for o in typed if o.partition("=")[0] in groups]
        chosen += [protected(o, False) for o in typed if key_of(o) == "data.path" != key]
        try:
            config = OmegaConf.to_container(self.preview(chosen))
        except (HydraException, UserError):
            return f"There is no key '{key}'."
        keys = [name for name, _ in leaves(config) if not re.match(r"hydra\.|presets\.|.*\._", name)] + groups
        if is_open(key):
            return f"There is no key '{key}' yet. To add it, write +{key}=..."
        return f"{no_such_key(key, keys)} Add `--cfg job` to the command to see every key."


@contextmanager
def composing(args: argparse.Namespace, reads_data: bool = True) -> Iterator[Composer]:
    """Without `reads_data`, presets are picked by what the configs say of the data."""
    version.setbase("1.3")
    search_path = create_config_search_path(None)
    # Before Hydra's own, some of which it replaces.
    search_path.prepend("main", "pkg://genexp.conf")
    for folder in filter(None, (args.config_dir, args.config_path)):
        path = Path(folder).expanduser().absolute()
        if not path.is_dir():
            raise UserError(f"The config folder {folder} does not exist.")
        # First, or a file with a built-in's name would be ignored without a word.
        search_path.prepend(USER, f"file://{path}")
    composer = Composer(PresetLoader(search_path, reads_data), args)
    for folder in _code_folders(composer.loader):
        make_importable(folder)
    try:
        yield composer
    except (HydraException, OmegaConfBaseException) as error:
        raise UserError(composer.explain(error)) from None


def resolved(cfg: DictConfig, loader: PresetLoader, complete: bool = True) -> tuple[Config, Provenance]:
    """Inside a Hydra task: its config as plain containers, and the choices that made it."""
    hydra = HydraConfig.get()
    config: Any = OmegaConf.to_container(cfg, resolve=True, throw_on_missing=complete)
    presets, unresolved = config.pop("presets"), OmegaConf.to_container(cfg)
    assert isinstance(unresolved, dict)
    config = without_variables(config, {str(key): value for key, value in unresolved.items()})
    overrides, name = list(hydra.overrides.task), str(hydra.job.config_name)
    typed = [key_of(override) for override in overrides]
    picks = [f"preset=[{','.join(presets['picked'])}]"] if presets.get("picked") else []
    user_keys = [key for key in loader.user_keys(name, picks + overrides) if key != "preset"]
    for folder in _user_folders(loader):
        if (run := RunFolder(Path(folder))).holds_run() and name.removesuffix(".yaml") == "config":
            config, user_keys = run.upgraded(config), typed  # a run is being repeated
    if config.get("out") is None and hydra.run.dir != ".":
        config["out"] = hydra.run.dir
    choices = {
        group: choice
        for group, choice in hydra.runtime.choices.items()
        if choice and choice != "auto" and not group.startswith(("hydra/", "update@"))
        if group != "kind" or group in typed
    }
    return config, Provenance(
        choices=choices,
        overridden=typed,
        user_keys=user_keys,
        config_folders=_code_folders(loader),
        presets=presets.get("picked", []),
        traits=presets.get("traits", {}),
    )


def _unknown_key(error: Exception) -> str:
    found = re.search(r"Could not override '(.+?)'", str(error))
    return found[1] if found else ""


def _user_folders(loader: PresetLoader) -> list[str]:
    return [source.path for source in loader.get_sources() if source.provider == USER]


def _code_folders(loader: PresetLoader) -> list[str]:
    """A user's modules lie beside their configs. A run keeps its own copy of them."""
    runs = (RunFolder(Path(folder)) for folder in _user_folders(loader))
    return [str(run.code if run.holds_run() else run.path) for run in runs]
