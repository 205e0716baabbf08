"""What has changed in a run's data since the run began."""

import gzip
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from genexp.data.cache import cache_folder, key_of, locked
from genexp.data.dataset import Dataset
from genexp.data.spec import DataSpec
from genexp.files import replacing

MOST_NAMED = 5

Manifest = dict[str, tuple[int, int, int]]  # a file's name -> its content's digest, its labels', its split


def summarise(data: Dataset) -> dict[str, Any]:
    """A few numbers to store with a run. The list of its files, which may be long, goes into the cache."""
    path = _manifest_path(data.fingerprint)
    if any(table.names for table in data.tables) and not path.exists():
        with suppress(OSError), locked(path.with_name("lock")), replacing(path) as file:
            file.write(gzip.compress(json.dumps(_manifest(data)).encode(), 1))
    return {"counts": _counts(data)}


def changes(data: Dataset, origin: dict[str, Any], spec: DataSpec) -> list[str]:
    """A line for each way in which `data` differs from that of a run with this origin and spec."""
    lines = _spec_changes(spec.to_dict()["fields"], data.spec.to_dict()["fields"])
    with suppress(OSError, EOFError, ValueError):
        before = json.loads(gzip.decompress(_manifest_path(origin["fingerprint"]).read_bytes()))
        lines += _file_changes(before, _manifest(data))
    if (counts := origin.get("data", {}).get("counts")) and counts != _counts(data):
        lines.append(f"items: {counts} then, {_counts(data)} now")
    return lines


def _counts(data: Dataset) -> str:
    sizes = {split: sum(len(table.splits[split]) for table in data.tables) for split in data.tables[0].splits}
    return ", ".join(f"{size:,} {split}" for split, size in sizes.items())


def _manifest_path(fingerprint: str) -> Path:
    return cache_folder() / "manifests" / f"{key_of(fingerprint)}.json.gz"


def _manifest(data: Dataset) -> Manifest:
    manifest: Manifest = {}
    for table in (table for table in data.tables if table.names and table.digests is not None):
        labels = np.zeros(len(table.names), np.uint32)
        for name in (name for name in table.arrays if name.startswith("label")):
            numbers = table.arrays[name][np.arange(len(labels))]
            for words, column in zip(data.spec[name].vocabularies.values(), numbers.T, strict=True):
                labels = (
                    labels * 31 + np.array([int(key_of(word)[:8], 16) for word in words], np.uint32)[column]
                )
        for side, rows in enumerate(table.splits.values()):
            facts = zip(
                rows.tolist(), np.asarray(table.digests)[rows].tolist(), labels[rows].tolist(), strict=True
            )
            manifest |= {table.names[row]: (digest, label, side) for row, digest, label in facts}
    return manifest


def _file_changes(before: Manifest, now: Manifest) -> list[str]:
    found = {
        "added": [name for name in now if name not in before],
        "removed or skipped": [name for name in before if name not in now],
    }
    for i, verb in enumerate(("altered", "with other labels", "in another split")):
        found[verb] = [name for name in now if name in before and now[name][i] != before[name][i]]
    return [f"{len(names):,} {verb}: {_some(sorted(names))}" for verb, names in found.items() if names]


def _spec_changes(before: dict[str, Any], now: dict[str, Any]) -> list[str]:
    lines = [
        f"the field '{name}' is {'new' if name in now else 'gone'}" for name in before.keys() ^ now.keys()
    ]
    for name in before.keys() & now.keys():
        lines += [
            f"the {key} of '{name}': {str(before[name][key])[:100]} then, {str(value)[:100]} now"
            for key, value in now[name].items()
            if value != before[name][key]
        ]
    return sorted(lines)


def _some(names: list[str]) -> str:
    return ", ".join(names[:MOST_NAMED]) + ", ..." * (len(names) > MOST_NAMED)
