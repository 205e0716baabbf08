"""Keeps the user's own code with a run, as it was when the run began."""

import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from genexp.runs.folder import RunFolder
from genexp.runs.trust import foreign_classes
from genexp.training.job import Job


def keep_own_code(job: Job, folder: RunFolder) -> None:
    """Copy the modules that the config names and those that they brought in, and note their git commit."""
    roots = _roots({target.partition(".")[0] for _, target in foreign_classes(job.config)})
    for name, module in list(sys.modules.items()) if roots else ():
        if (file := getattr(module, "__dict__", {}).get("__file__")) and file.endswith(".py"):
            for root in _roots({name.partition(".")[0]}) & roots:
                if Path(file).is_relative_to(root) and root != folder.code.absolute():
                    copy = folder.code / Path(file).relative_to(root)
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(file, copy)
    job.provenance.git = _git(
        Path(next(iter([*sorted(map(str, roots)), *job.provenance.config_folders]), "."))
    )


def _roots(packages: set[str]) -> set[Path]:
    """The folders from which these were imported, unless they are installed libraries."""
    roots = set()
    for name in packages - {"genexp", "__main__"}:
        known = getattr(sys.modules.get(name), "__dict__", {})
        if place := next(iter(known.get("__path__", [])), known.get("__file__")):
            roots.add(Path(place).absolute().parent)
    stdlib = sysconfig.get_path("stdlib")
    return {
        r
        for r in roots
        if not (r.is_relative_to(stdlib) or {"site-packages", "dist-packages"} & set(r.parts))
    }


def _git(place: Path) -> dict[str, object] | None:
    if not shutil.which("git"):
        return None
    command = ["git", "-C", str(place), "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    commit, _, dirty = subprocess.run(command, capture_output=True, text=True).stdout.strip().partition("-")
    return {"commit": commit, "dirty": bool(dirty)} if commit else None
