"""What `genexp inspect` writes: a data set as a model will see it."""

import json
import re
from collections import Counter
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import torch

from genexp.console import log
from genexp.data.batches import to_batch
from genexp.data.dataset import Dataset, Table
from genexp.data.summary import announce, item_rows
from genexp.errors import UserError
from genexp.evaluation.media import Media, Sound, show, suffix_of, to_image
from genexp.files import replacing
from genexp.networks.picture_layers import resized, with_channels
from genexp.runs.build import build_data
from genexp.runs.folder import new_folder

ITEMS = 64
WRITTEN = ("report.json", "preview.png", "preview.wav", "items")


def inspect_data(config: dict[str, Any]) -> None:
    """Write report.json, a preview, and the first items into `out`."""
    out = Path(config["out"]).expanduser() if config["out"] else None
    earlier = _earlier_files(out, config) if out else []
    data = build_data(config)
    out = out or new_folder("inspect")
    announce(data)
    for path in earlier:
        path.unlink(missing_ok=True)
    (out / "items").mkdir(parents=True, exist_ok=True)

    used = [item_rows(table) for table in data.tables]
    items = _first_items(data, used, taken={file.name.casefold() for file in (out / "items").iterdir()})
    report = _report(data, used) | {"items": [record for record, _ in items]}
    # The report comes first, so that the next `inspect` knows the files of an interrupted one.
    with replacing(out / "report.json") as stream:
        stream.write(json.dumps(report, indent=1, ensure_ascii=False).encode(errors="backslashreplace"))
    preview = _preview(data, used)
    preview.save(preview_file := out / f"preview{suffix_of(preview)}")
    for record, media in items:
        media.save(out / "items" / record["file"])
    log.info(f"{report['used']:,} used, {len(data.skipped):,} skipped. See {preview_file}")


def _report(data: Dataset, used: list[np.ndarray]) -> dict[str, Any]:
    splits: Counter[str] = Counter()
    for table, rows in zip(data.tables, used, strict=True):
        for split, members in table.splits.items():
            splits[split] += int(np.isin(rows, members).sum())
    return {
        "used": sum(map(len, used)),
        "skipped": data.skipped,
        "notes": data.notes,
        "splits": splits,
        "fingerprint": data.fingerprint,
        "spec": data.spec.to_dict(),
    }


def _first_items(
    data: Dataset, used: list[np.ndarray], taken: set[str]
) -> list[tuple[dict[str, Any], Media]]:
    """Each one's entry in the report, and its content."""
    items = []
    for table, rows in zip(data.tables, used, strict=True):
        for row in rows[: 0 if data.spec.form == "points" else ITEMS // len(data.tables)]:
            name, media = table.names[row] if table.names else str(row), _item(data, table, row)
            file = _unused(Path(name).stem, suffix_of(media), taken)
            taken.add(file.casefold())
            split = next(split for split, members in table.splits.items() if row in members)
            items.append(
                ({"name": name, "file": file, "split": split, "labels": _labels(data, table, row)}, media)
            )
    return items


def _earlier_files(out: Path, config: dict[str, Any]) -> list[Path]:
    """What an earlier `inspect` wrote into `out`. Nothing else there is ever replaced."""
    sources = filter(None, map(config["data"].get, ("path", "a", "b")))
    if out.is_file() or out.resolve() in [Path(str(source)).expanduser().resolve() for source in sources]:
        raise UserError(f"out={out} must be a folder of its own, apart from the data.")
    try:
        report = json.loads((out / "report.json").read_bytes())
        items = [out / "items" / Path(record["file"]).name for record in report["items"]]
        return [*items, *(out / name for name in WRITTEN if name.startswith("preview"))]
    except (OSError, ValueError, KeyError, TypeError):
        if taken := [name for name in WRITTEN if (out / name).is_file() or any((out / name).glob("*"))]:
            raise UserError(
                f"{out} already holds {taken[0]}, which would be replaced. Choose another out=."
            ) from None
        return []


def _unused(stem: str, suffix: str, taken: set[str]) -> str:
    stem = re.sub(r'[\\:*?"<>|]', "_", stem.encode(errors="replace")[:240].decode(errors="ignore"))
    names = (f"{stem}{f' ({n})' if n > 1 else ''}{suffix}" for n in count(1))
    return next(name for name in names if name.casefold() not in taken)


def _tensors(table: Table, rows: np.ndarray) -> torch.Tensor:
    """The rows as a model sees them, the two pictures of a pair side by side."""
    batch = to_batch(table.read(rows), torch.device("cpu"))
    return _joined([batch[name] for name in "xab" if name in batch], -1)


def _joined(parts: list[torch.Tensor], dim: int) -> torch.Tensor:
    """Two domains may differ in channels and in size."""
    if len(parts) > 1:
        channels, *size = map(max, *(part.shape[1:] for part in parts))
        parts = [resized(with_channels(part, channels), tuple(size)) for part in parts]
    return torch.cat(parts, dim)


def _item(data: Dataset, table: Table, row: int) -> Media:
    item = _tensors(table, np.array([row]))[0]
    if data.spec.form == "sound":
        return Sound(item[0, : table.arrays["length"][row]].numpy(), data.spec["x"].sample_rate)
    return to_image(item)


def _labels(data: Dataset, table: Table, row: int) -> dict[str, str]:
    return {
        attribute: values[number]
        for name in table.arrays
        if name.startswith("label")
        for (attribute, values), number in zip(
            data.spec[name].vocabularies.items(), table.arrays[name][row], strict=True
        )
    }


def _preview(data: Dataset, used: list[np.ndarray]) -> Media:
    """Items from all over the data, since files often come sorted. Domain a lies above domain b."""
    most = {"points": 2000, "sound": 16}.get(data.spec.form, ITEMS // len(used))
    chosen = [np.sort(np.random.default_rng(0).permutation(rows)[:most]) for rows in used]
    items = _joined([_tensors(table, rows) for table, rows in zip(data.tables, chosen, strict=True)], 0)
    return show(items, next(iter(data.spec.fields.values())))
