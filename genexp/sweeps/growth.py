"""Lets a sweep's folder take a command that adds values or seeds to its own."""

import json
from pathlib import Path
from typing import Any

from genexp.config.stored_arguments import admit_arguments, untrusted
from genexp.errors import UserError
from genexp.runs.config_tree import PATH_KEYS
from genexp.runs.folder import RunFolder
from genexp.shell import quoted
from genexp.sweeps.record import SweepRecord
from genexp.sweeps.runs import read_run
from genexp.sweeps.space import Cell, Space, values_of


def grown(path: Path, space: Space, record: SweepRecord) -> SweepRecord:
    """`record`, with what it takes over from the sweep in `path`. Each job there must be one of its own."""
    old = SweepRecord.of(path)

    def refusal(problem: str) -> UserError:
        return UserError(
            f"{path} holds a sweep that this command does not extend: {problem}. It was: {old.command}\n"
            f"Add values to that command, continue it with `genexp resume {quoted(path)}`, "
            "or choose another out=."
        )

    # What is typed again now is trusted now.
    admit_arguments(
        [each for each in untrusted(old.arguments) if each not in record.arguments], "The sweep there"
    )
    with old.composing() as composer:
        before = Space(composer)
        cells = [] if before.is_search else before.cells
    if before.is_search != space.is_search or composer.args.config_name != space.composer.args.config_name:
        raise refusal("it is of another kind")
    paths = [str(v) for cell in [space.fixed, *cells] for k, v in _settings(cell).items() if k in PATH_KEYS]
    if old.directory != record.directory and not all(Path(each).expanduser().is_absolute() for each in paths):
        raise refusal(f"its paths were typed in {old.directory}")
    record = record.model_copy(update={"changes": old.changes, "trials": old.trials})
    if space.is_search:
        if _settings(space.fixed) != _settings(before.fixed) or list(space.swept) != list(before.swept):
            raise refusal("a search can only get more trials")
        return record
    wanted = {space.name_of(cell): _settings(cell) for cell in space.cells}
    by_settings = {_key(settings): name for name, settings in wanted.items()}
    key_sets = {tuple(settings) for settings in wanted.values()}
    for cell in cells:
        folder = RunFolder(path / old.folders.get(before.name_of(cell), before.name_of(cell)))
        if folder.holds_run():
            own = _settings(cell)
            # A key that is new to the command had its default in this job.
            had = read_run(folder).first_settings | own
            found = (
                _key({key: had.get(key) for key in keys}) for keys in key_sets if own.keys() <= set(keys)
            )
            if not (name := next((by_settings[key] for key in found if key in by_settings), None)):
                raise refusal(_difference(folder, own, had, list(wanted.values())))
            if name != folder.path.name:
                record.folders[name] = folder.path.name
    return record


def _settings(cell: Cell) -> dict[str, Any]:
    return {key: value for key, value in values_of(cell).items() if key != "out"}


def _key(settings: dict[str, Any]) -> str:
    plain = {key: float(value) if type(value) is int else value for key, value in settings.items()}
    return json.dumps(plain, sort_keys=True)


def _difference(
    folder: RunFolder, own: dict[str, Any], had: dict[str, Any], wanted: list[dict[str, Any]]
) -> str:
    def differing(settings: dict[str, Any]) -> list[str]:
        return [key for key in own | settings if key not in settings or settings[key] != had.get(key)]

    keys = min(map(differing, wanted), key=len)
    return f"its job {folder.path.name} has {' '.join(f'{key}={had.get(key)}' for key in keys)}"
