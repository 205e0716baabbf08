"""Data sets of sound."""

from functools import partial
from pathlib import Path
from statistics import mode
from typing import Annotated

import numpy as np
from annotated_types import Interval
from pydantic import PositiveInt

from genexp.data.assembly import Items
from genexp.data.dataset import Dataset
from genexp.data.io.audio import own_rate, read_unit
from genexp.data.io.decoding import decode
from genexp.data.io.image_options import probe
from genexp.data.io.listing import list_files
from genexp.data.io.tables import Encoding
from genexp.data.labels.attributes import Bins, Labels
from genexp.data.labels.labelling import ClassFolders, LabelOptions, Names, TestFiles, items_of
from genexp.data.sources.windows import windowed
from genexp.data.splits import TRAIN, Share
from genexp.limits import require_memory

Rate = Annotated[int, Interval(ge=1000, le=192_000)]

HIGHEST_OWN_RATE = 16_000
PITCHES = {"low": 220.0, "middle": 330.0, "high": 495.0}
TONE_RATE, TONE_LENGTH, BEAT = 4000, 2048, 192


def audio(
    path: Path,
    rate: Rate | None = None,
    window: PositiveInt = 4096,
    labels: Path | None = None,
    attributes: Names = (),
    name_labels: Names = (),
    class_folders: ClassFolders = "auto",
    test_files: TestFiles | None = None,
    held_out: Share = 0.1,
    encoding: Encoding | None = None,
    bins: Bins | None = None,
) -> Dataset:
    """A folder or an archive of recordings. conf/data/audio.yaml explains the arguments."""
    listing = list_files(path, "sound")
    rate = rate or min(mode(probe(listing.files, own_rate) or [HIGHEST_OWN_RATE]), HIGHEST_OWN_RATE)
    decoded = decode(listing, partial(read_unit, rate=rate))
    labelling = LabelOptions(labels, attributes, name_labels, class_folders, test_files, encoding, bins)
    items = items_of(decoded, listing, labelling)
    if cut := [decoded.names[i] for i in np.flatnonzero(decoded.facts[:, 0])]:
        items.notes.append(
            f"{len(cut):,} of the recordings end sooner than their headers say, and are used as far as "
            f"they go: {', '.join(cut[:10])}{', ...' if cut[10:] else '.'} Were they copied whole?"
        )
    return windowed(items, decoded.rows, decoded.offsets, rate, window, held_out)


def tones(window: PositiveInt = 1024, count: PositiveInt = 600) -> Dataset:
    """Clips of beeps at one of three pitches: 96 samples of tone, then 96 of silence.

    Only a model that hears across the silence can tell when the next beep comes, how high and how loud.
    """
    require_memory(40 * TONE_LENGTH * count, f"data.count={count}", "Lower it.")
    random, time = np.random.RandomState(0), np.arange(TONE_LENGTH)
    pitch = np.arange(count) % len(PITCHES)
    hertz = np.array(list(PITCHES.values()))[pitch, None] * random.uniform(0.98, 1.02, (count, 1))
    in_beat = (time + random.randint(BEAT, size=(count, 1))) % BEAT
    loudness = random.uniform(0.4, 0.8, (count, 1)) * (np.minimum(in_beat, BEAT // 2 - in_beat) / 8).clip(
        0, 1
    )
    waves = (loudness * np.sin(2 * np.pi * hertz * in_beat / TONE_RATE)).astype(np.float32)
    items = Items({}, np.arange(count), np.full(count, TRAIN), {"pitch": Labels(list(PITCHES), pitch)})
    return windowed(items, waves.ravel(), np.arange(count + 1) * TONE_LENGTH, TONE_RATE, window, held_out=0.1)
