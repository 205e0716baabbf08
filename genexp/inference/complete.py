"""Users' own pictures and sounds, finished by a model."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from genexp.data.batches import to_bytes, to_model_range
from genexp.data.inputs import read_pixels
from genexp.data.io.audio import read_sound
from genexp.data.io.files import File, Unreadable
from genexp.data.pictures import read_picture, to_image, to_pixels
from genexp.data.spec import Field
from genexp.errors import UserError
from genexp.evaluation import media
from genexp.inference.inputs import readable
from genexp.limits import require_memory
from genexp.models.conditions import Condition, labels_for
from genexp.models.protocols import kept_count
from genexp.seeding import seeded

ITEMS_AT_ONCE = 64
FEWEST_HEARD, WINDOWS_HEARD = 2**16, 16  # far more than a model can have learned to use


def endings(
    model: Any,
    files: Iterable[File],
    keep: float,
    count: int,
    seed: int,
    condition: Condition,
    is_done: Callable[[File, int], bool],
    **options: Any,
) -> Iterator[tuple[File, int, media.Media]]:
    """`count` numbered results for each file, but for those that are done. An unreadable file is skipped."""
    field = model.spec["x"]
    finisher: Any = (
        SoundFinisher(field, keep, options) if field.kind == "sound" else PictureFinisher(field, keep)
    )
    labels_at = labels_for(getattr(model, "condition_field", None), condition, seed)
    prepared = ((file, whole, *finisher.beginning(whole)) for file, whole in readable(files, finisher.read))
    # Clips differ in length, so two files cannot share a batch.
    together = 1 if field.kind == "sound" else max(1, ITEMS_AT_ONCE // count)
    drawn = 0
    while some := list(islice(prepared, together)):
        jobs = ((*each, number) for each in some for number in range(1, count + 1))
        while block := list(islice(jobs, ITEMS_AT_ONCE)):
            sources, wholes, beginnings, shares, numbers = zip(*block, strict=True)
            first, drawn = drawn, drawn + len(block)
            done = list(map(is_done, sources, numbers))
            if all(done):
                continue
            x = torch.stack(beginnings).to(model.device)
            labels = None if condition is None else labels_at(range(first, drawn))
            with seeded(x.device, seed, "complete", first), torch.no_grad():
                completed = model.complete(
                    x, shares[0], None if labels is None else labels.to(x.device), **options
                )
            for row in (row for row in range(len(block)) if not done[row]):
                yield sources[row], numbers[row], finisher.joined(wholes[row], completed[row])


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
        if self.field.own_range:
            pixels = to_bytes(to_model_range(torch.tensor(read_pixels(file, self.field)))).numpy()
        else:
            pixels = read_picture(file, max(3, self.channels), background=self.field.background)
        if kept_count(self.keep, pixels.shape[1]) == pixels.shape[1]:
            raise Unreadable(file, f"it is so low that --keep {self.keep} leaves no row to draw")
        is_grey = self.channels == 1 and (pixels == pixels[0]).all()
        return to_image(pixels[:1] if is_grey else pixels)

    def beginning(self, picture: Image.Image) -> tuple[Tensor, float]:
        """The top is cut off before it is resized, so that nothing of the hidden part leaks into it."""
        small = Image.new(picture.mode, (self.width, self.height))
        if self.rows:
            top = picture.crop((0, 0, picture.width, kept_count(self.keep, picture.height)))
            small.paste(top.resize((self.width, self.rows), self.filter))
        return to_model_range(torch.from_numpy(to_pixels(small, self.channels, None))), self.keep

    def joined(self, picture: Image.Image, completed: Tensor) -> media.Media:
        top = kept_count(self.keep, picture.height)
        ending = media.to_image(completed[:, self.rows :])
        whole = picture.copy()
        whole.paste(ending.resize((picture.width, picture.height - top), self.filter), (0, top))
        return whole


class SoundFinisher:
    """The result is mono, at the model's rate. The model hears only the end of the part that is kept."""

    def __init__(self, field: Field, keep: float, options: dict[str, Any]) -> None:
        self.rate, self.keep, self.seconds = field.sample_rate, keep, options.get("seconds")
        self.heard = max(FEWEST_HEARD, WINDOWS_HEARD * field.shape[-1])
        if keep == 1 and self.seconds is None:
            raise UserError(
                "--keep 1 leaves nothing to draw: lower it, or add --seconds 1 to go on from the end."
            )
        if self.seconds is not None:
            require_memory(64 * self.seconds * self.rate, f"{self.seconds:g} seconds", "Lower --seconds.")

    def read(self, file: File) -> np.ndarray:
        return read_sound(file, self.rate)

    def beginning(self, wave: np.ndarray) -> tuple[Tensor, float]:
        """What the model is given, and the share of it to keep."""
        start, kept = self._heard_part(wave)
        part = wave[start:] if self.seconds is None else wave[start:kept]
        return torch.from_numpy(part)[None], (kept - start) / max(1, len(part))

    def joined(self, wave: np.ndarray, completed: Tensor) -> media.Media:
        start, _ = self._heard_part(wave)
        return media.Sound(np.concatenate([wave[:start], completed[0].cpu().numpy()]), self.rate)

    def _heard_part(self, wave: np.ndarray) -> tuple[int, int]:
        kept = kept_count(self.keep, len(wave))
        return max(0, kept - self.heard), kept
