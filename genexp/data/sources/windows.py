"""Recordings as a data set of windows. They are split whole, and then cut."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from genexp.data.assembly import Items, assemble, divide
from genexp.data.dataset import Dataset, Table
from genexp.data.spec import Field
from genexp.limits import require_memory


def windowed(
    items: Items, wave: np.ndarray, offsets: np.ndarray, rate: int, width: int, held_out: float
) -> Dataset:
    """Training windows overlap by half. Held-out windows hold each sample once."""
    require_memory(256 * width, f"A batch at data.window={width}", "Lower it.")
    files, labels = divide(replace(items, fewest=1), held_out)
    lengths = np.diff(offsets)
    hops = np.full(len(lengths), width)
    hops[files.splits["train"]] = max(1, width // 2)
    file_of, starts = _cut(lengths, width, hops)
    filled = np.minimum(width, lengths[file_of] - starts)
    table = Table(
        {
            "x": Windows(wave, offsets[file_of] + starts, filled, width),
            "length": filled,
            **files.read(file_of),
        },
        {name: np.flatnonzero(np.isin(file_of, rows)) for name, rows in files.splits.items()},
        [items.names[file] for file in file_of] if items.names else (),
        items.digests[file_of],
    )
    if items.names:
        seconds = {name: lengths[rows].sum() / rate for name, rows in files.splits.items()}
        parts = ", ".join(f"{value:,.1f} s {name}" for name, value in seconds.items())
        items.notes.append(f"Kept {sum(seconds.values()):,.1f} seconds of sound at {rate:,} Hz: {parts}.")
    return assemble("sound", {"x": Field("sound", (1, width), sample_rate=rate), **labels}, [table], [items])


@dataclass
class Windows:
    """Rows, (N, 1, width), cut from one long array as they are asked for. Zero after each one's length."""

    wave: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray
    width: int

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, rows: Any, /) -> np.ndarray:
        starts, lengths = self.starts[rows], self.lengths[rows]
        windows = np.zeros((len(starts), 1, self.width), np.float32)
        for window, start, length in zip(windows, starts, lengths, strict=True):
            window[0, :length] = self.wave[start : start + length]
        return windows


def _cut(lengths: np.ndarray, width: int, hops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Cover recordings with windows that lie `hops` apart. Returns each one's recording and start."""
    counts = 1 + np.ceil((lengths - width).clip(0) / hops).astype(np.int64)
    recording = np.repeat(np.arange(len(lengths)), counts)
    return recording, (np.arange(len(recording)) - (counts.cumsum() - counts)[recording]) * hops[recording]
