"""Hydra's config loader, with a first pass that looks at the data and picks the model's presets."""

import json
from typing import Any

from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra.core.config_search_path import ConfigSearchPath
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf, open_dict
from omegaconf.errors import OmegaConfBaseException

from genexp.config.overrides import first_values, key_of
from genexp.config.presets import Traits
from genexp.data.dataset import Dataset
from genexp.errors import UserError
from genexp.runs.build import build_data, source_of
from genexp.runs.config_tree import Config, leaves
from genexp.unused import chosen_by_user

USER = "command-line"  # the provider of the folders that --config-dir names
# These may name keys that only a preset brings, and they decide nothing about the data.
SECOND_PASS = ("model.", "module.", "sampler.", "evaluation.", "callbacks.", "logger.", "trainer.")


class PresetLoader(ConfigLoaderImpl):
    """Every config that Hydra composes comes through here: a run's, a sweep's jobs', and that of --cfg."""

    def __init__(self, search_path: ConfigSearchPath, reads_data: bool = True) -> None:
        super().__init__(search_path)
        self.reads_data = reads_data
        self._picks: dict[str, tuple[Config, UserError | None]] = {}
        self._first_pass: dict[str, DictConfig] = {}
        self._data: dict[str, Dataset] = {}  # the latest that was read, by its config

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_data": {}, "_first_pass": {}}

    def load_configuration(
        self, config_name: str | None, overrides: list[str], run_mode: RunMode, *more: Any, **options: Any
    ) -> DictConfig:
        picks, data_error = self._picked(config_name, overrides)
        chosen = [f"preset=[{','.join(picks['picked'])}]"] if picks.get("picked") else []
        try:
            cfg = super().load_configuration(config_name, [*chosen, *overrides], run_mode, *more, **options)
        except HydraException as error:
            raise data_error or error from error.__cause__  # the key may be one that the data would bring
        del cfg.hydra.overrides.task[: len(chosen)]
        cfg.hydra.output_subdir = None  # the run's folder holds the config
        with open_dict(cfg):
            cfg.presets = picks
        return cfg

    def first_pass(self, config_name: str | None, overrides: list[str]) -> DictConfig:
        """Not to be changed: the latest is kept, since composing is slow."""
        deciding = _deciding(first_values(overrides, self))
        name = json.dumps([config_name, deciding])
        if name not in self._first_pass:
            self._first_pass = {name: super().load_configuration(config_name, deciding, RunMode.RUN)}
        return self._first_pass[name]

    def take_data(self, config: Config) -> Dataset | None:
        """What the first pass read, if `config` asks for just that."""
        return self._data.pop(json.dumps(source_of(config)), None)

    def user_keys(self, config_name: str | None, overrides: list[str]) -> list[str]:
        """The keys that the overrides and the user's own files set."""
        keys = [key_of(override) for override in overrides]
        keys += [f"model.{key}" for key in keys if "." not in key and key not in ("model", "data", "seed")]
        own = [source for source in self.get_sources() if source.provider == USER]
        if own:
            for default in self.compute_defaults_list(config_name, overrides, RunMode.RUN).defaults:
                path = str(default.config_path)
                for source in [source for source in own if source.is_config(path)][:1]:
                    content = OmegaConf.to_container(source.load_config(path).config)
                    keys += [key for key, _ in leaves(content, default.package or "")]
        return list(dict.fromkeys(keys))

    def _picked(self, config_name: str | None, overrides: list[str]) -> tuple[Config, UserError | None]:
        deciding = _deciding(first_values(overrides, self))
        name = json.dumps([config_name, deciding])
        if name not in self._picks:
            self._picks[name] = self._pick(config_name, deciding)
        return self._picks[name]

    def _pick(self, config_name: str | None, overrides: list[str]) -> tuple[Config, UserError | None]:
        cfg, errors = self.first_pass(config_name, overrides), []
        choices = dict(cfg.hydra.runtime.choices)
        if choices.get("preset") != "auto" or not cfg.get("presets"):
            return {}, None

        def read_data() -> Dataset | None:
            try:
                return self._read(cfg, self.user_keys(config_name, overrides)) if self.reads_data else None
            except OmegaConfBaseException:  # a missing value, which is reported later
                return None
            except UserError as error:  # in a sweep, it must fail only its own jobs
                errors.append(error)
                return None

        config: Any = OmegaConf.to_container(cfg)
        traits = Traits(config, choices, overrides, read_data)
        return {"picked": traits.picked(config["presets"]), "traits": traits.seen}, next(iter(errors), None)

    def _read(self, cfg: DictConfig, user_keys: list[str]) -> Dataset:
        config = {"data": OmegaConf.to_container(cfg.data, resolve=True, throw_on_missing=True)}
        name = json.dumps(source_of(config))
        if name not in self._data:
            with chosen_by_user(user_keys):
                self._data = {name: build_data(config)}
        return self._data[name]


def _deciding(overrides: list[str]) -> list[str]:
    return [
        override
        for override in overrides
        if (key := key_of(override)) == "trainer.accelerator"
        or not (key.startswith(SECOND_PASS) or key in ("seed", "out", "note"))
    ]
