"""Hydra's command line, with its errors reworded and a user's configs first."""

import argparse
import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr
from pathlib import Path
from typing import Any

from hydra import version
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path, get_args_parser
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.object_type import ObjectType
from hydra.errors import HydraException, MissingConfigException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from genexp.config.overrides import parsed, protected
from genexp.errors import UserError, suggest
from genexp.runs.catalogue import built_in_configs
from genexp.runs.instantiate import Config, leaves, make_importable
from genexp.runs.validation import missing_value

# Keys that people know from elsewhere.
RENAMED = {
    "trainer.max_epochs": "trainer.max_steps",
    "trainer.gradient_clip_val": "module.clip_norm",
    "trainer.default_root_dir": "out",
    "model.lr": "module.lr",
}


def argument_parser(command: str) -> argparse.ArgumentParser:
    parser = get_args_parser()
    parser.prog = f"genexp {command}"
    parser.add_argument("--jobs", "-j", type=int, metavar="N", help="Run N jobs of a sweep at once")
    return parser


class Composer:
    def __init__(self, hydra: Hydra, args: argparse.Namespace) -> None:
        self.hydra, self.args = hydra, args
        self.config_name: str = args.config_name or "config"
        sweeping = args.multirun or "hydra.mode=MULTIRUN" in args.overrides
        self.overrides = [protected(override, sweeping) for override in args.overrides]

    def preview(self, overrides: list[str] | None = None) -> DictConfig:
        """The config before any sweep is expanded, with its `hydra` node."""
        overrides = self.overrides if overrides is None else overrides
        return self.hydra.compose_config(self.config_name, overrides, RunMode.MULTIRUN)

    def run(self, task: Callable[[Config, Config], Any]) -> Any:
        """Call `task` with the resolved config, and where it came from."""
        for override in parsed(self.overrides):
            if override.is_sweep_override():
                raise UserError(f"{override.input_line} names several values. Add -m to sweep over them.")
        composed: list[tuple[Config, Config]] = []
        # The task runs outside Hydra, and this is quiet: Hydra puts a line of its own before any error.
        with redirect_stderr(io.StringIO()):
            self.hydra.run(
                self.config_name, lambda cfg: composed.append(resolved(cfg)), self.overrides, False
            )
        return task(*composed[0])

    def show_information(self, parser: argparse.ArgumentParser) -> bool:
        """Serve Hydra's flags that only print, if one was given."""
        args, hydra, name = self.args, self.hydra, self.config_name
        if args.experimental_rerun:
            raise UserError("To run a job again, use `genexp resume`.")
        if args.help:
            hydra.app_help(name, parser, args)
        elif args.hydra_help:
            hydra.hydra_help(name, parser, args)
        elif args.cfg:
            hydra.show_cfg(name, self.overrides, args.cfg, args.package, args.resolve)
        elif args.info:
            hydra.show_info(args.info, name, self.overrides)
        elif args.shell_completion:
            hydra.shell_completion(name, args.overrides)
        else:
            return False
        return True

    def explain(self, error: Exception) -> str:
        if isinstance(error, MissingConfigException) and error.options and error.missing_cfg_file:
            group, _, option = error.missing_cfg_file.rpartition("/")
            return f"There is no {group} '{option}'. {suggest(option, error.options)}"
        if isinstance(error, MissingMandatoryValue):
            return str(missing_value(str(error.full_key)))
        if unknown := re.search(r"Could not override '(.+?)'", str(error)):
            return self._explain_unknown(unknown[1])
        return "\n".join(str(part) for part in (error, error.__cause__) if part)

    def _explain_unknown(self, key: str) -> str:
        loader = self.hydra.config_loader
        groups = [
            group for group in loader.list_groups("") if loader.get_group_options(group, ObjectType.CONFIG)
        ]
        if key in groups:
            return f"This model has no choice of {key}."
        section, _, name = key.partition(".")
        if section == "data" and not any(o.startswith("data=") for o in self.overrides):
            configs = built_in_configs("data")
            if sources := [f"data={each}" for each, own in configs.items() if name in own.get("data", own)]:
                return f"The default data has no key '{key}'. Add one of: {', '.join(sources)}."
        # The keys depend on the groups chosen; of a sweep over groups, any one will do.
        chosen = [o.partition(",")[0] for o in self.overrides if o.partition("=")[0] in groups]
        try:
            config = OmegaConf.to_container(self.preview(chosen))
        except HydraException:
            return f"There is no key '{key}'."
        keys = [name for name, _ in leaves(config) if not name.startswith("hydra.") and "._" not in name]
        same_ending = [name for name in keys if name.endswith(f".{key}")]
        nearest = RENAMED.get(key) or min(same_ending, key=len, default=None)
        guess = (
            f"Did you mean '{nearest}'? " if nearest else suggest(key, keys + groups).partition("Choose")[0]
        )
        return f"There is no key '{key}'. {guess}Add `--cfg job` to the command to see every key."


@contextmanager
def composing(args: argparse.Namespace) -> Iterator[Composer]:
    version.setbase("1.3")
    search_path = create_config_search_path("pkg://genexp.conf")
    for folder in filter(None, (args.config_dir, args.config_path)):
        path = Path(folder).expanduser().absolute()
        if not path.is_dir():
            raise UserError(f"The config folder {folder} does not exist.")
        # First, or a file with a built-in's name would be ignored without a word.
        search_path.prepend("command-line", f"file://{path}")
        make_importable(str(path))
    # A notebook may have a Hydra of its own going.
    theirs, GlobalHydra.instance().hydra = GlobalHydra.instance().hydra, None
    composer = Composer(Hydra.create_main_hydra2("genexp", search_path), args)
    try:
        yield composer
    except (HydraException, OmegaConfBaseException) as error:
        raise UserError(composer.explain(error)) from None
    finally:
        GlobalHydra.instance().hydra = theirs


def resolved(cfg: DictConfig, complete: bool = True) -> tuple[Config, Config]:
    """Inside a Hydra task: its config as plain containers, and the choices that made it."""
    hydra = HydraConfig.get()
    config: Any = OmegaConf.to_container(cfg, resolve=True, throw_on_missing=complete)
    if config["out"] is None and hydra.run.dir != ".":
        config["out"] = hydra.run.dir
    choices = {
        group: choice
        for group, choice in hydra.runtime.choices.items()
        if choice and not group.startswith(("hydra/", "update@")) and group not in ("kind", "tuned")
    }
    overridden = [override.partition("=")[0].lstrip("+~") for override in hydra.overrides.task]
    folders = [source.path for source in hydra.runtime.config_sources if source.provider == "command-line"]
    return config, {"choices": choices, "overridden": overridden, "config_folders": folders}
