"""Users' own pictures and sounds, finished by a model."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from genexp.data.batches import to_model_range
from genexp.data.io.audio import read_sound
from genexp.data.io.files import File, Unreadable
from genexp.data.pictures import read_picture, to_image, to_pixels
from genexp.data.spec import Field
from genexp.errors import UserError
from genexp.evaluation import media
from genexp.inference.inputs import readable
from genexp.models.conditions import Condition, labels_for
from genexp.models.protocols import kept_count
from genexp.seeding import seeded

ITEMS_AT_ONCE = 64


def endings(
    model: Any,
    files: Iterable[File],
    keep: float,
    count: int,
    seed: int,
    condition: Condition,
    **options: float,
) -> Iterator[tuple[File, int, media.Media]]:
    """`count` numbered results for each file. One that cannot be read is named and skipped."""
    field = model.spec["x"]
    if keep == 1 and field.kind == "sound" and "seconds" not in options:
        raise UserError(
            "--keep 1 leaves nothing to draw: lower it, or add --seconds 1 to go on from the end."
        )
    finisher: Any = SoundFinisher(field) if field.kind == "sound" else PictureFinisher(field, keep)
    labels_at = labels_for(getattr(model, "condition_field", None), condition, seed)
    prepared = ((file, whole, finisher.beginning(whole)) for file, whole in readable(files, finisher.read))
    # Clips differ in length, so two files cannot share a batch.
    together = 1 if field.kind == "sound" else max(1, ITEMS_AT_ONCE // count)
    drawn = 0
    while some := list(islice(prepared, together)):
        jobs = [(*each, number) for each in some for number in range(1, count + 1)]
        for start in range(0, len(jobs), ITEMS_AT_ONCE):
            block = jobs[start : start + ITEMS_AT_ONCE]
            x = torch.stack([beginning for _, _, beginning, _ in block]).to(model.device)
            labels = None if condition is None else labels_at(range(drawn, drawn + len(x)))
            with seeded(x.device, seed, "complete", drawn), torch.no_grad():
                completed = model.complete(
                    x, keep, None if labels is None else labels.to(x.device), **options
                )
            drawn += len(x)
            for (file, whole, _, number), item in zip(block, completed, strict=True):
                yield file, number, finisher.joined(whole, item)


class PictureFinisher:
    """The model works at its own size, but the result has the file's size, and its top pixel for pixel."""

    def __init__(self, field: Field, keep: float) -> None:
        self.field, self.keep = field, keep
        self.channels, self.height, self.width = field.shape
        self.rows = kept_count(keep, self.height)
        if self.rows == self.height:
            raise UserError(
                f"--keep {keep} leaves none of this model's {self.height} rows to draw: lower it."
            )
        # Pixel art stays crisp, and in its palette.
        self.filter = Image.Resampling.BOX if field.palette else Image.Resampling.BICUBIC

    def read(self, file: File) -> Image.Image:
        pixels = read_picture(file, max(3, self.channels), background=self.field.background)
        if kept_count(self.keep, pixels.shape[1]) == pixels.shape[1]:
            raise Unreadable(file, f"it is so low that --keep {self.keep} leaves no row to draw")
        is_grey = self.channels == 1 and (pixels == pixels[0]).all()
        return to_image(pixels[:1] if is_grey else pixels)

    def beginning(self, picture: Image.Image) -> Tensor:
        """The top is cut off before it is resized, so that nothing of the hidden part leaks into it."""
        small = Image.new(picture.mode, (self.width, self.height))
        if self.rows:
            top = picture.crop((0, 0, picture.width, kept_count(self.keep, picture.height)))
            small.paste(top.resize((self.width, self.rows), self.filter))
        return to_model_range(torch.from_numpy(to_pixels(small, self.channels, None)))

    def joined(self, picture: Image.Image, completed: Tensor) -> media.Media:
        top = kept_count(self.keep, picture.height)
        ending = media.to_image(completed[:, self.rows :])
        whole = picture.copy()
        whole.paste(ending.resize((picture.width, picture.height - top), self.filter), (0, top))
        return whole


class SoundFinisher:
    """The result is mono, at the model's rate."""

    def __init__(self, field: Field) -> None:
        self.rate = field.sample_rate

    def read(self, file: File) -> np.ndarray:
        return read_sound(file, self.rate)

    def beginning(self, wave: np.ndarray) -> Tensor:
        return torch.from_numpy(wave)[None]

    def joined(self, wave: np.ndarray, completed: Tensor) -> media.Media:
        return media.Sound(completed[0].cpu().numpy(), self.rate)
