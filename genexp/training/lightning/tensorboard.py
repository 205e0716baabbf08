"""What a run shows in TensorBoard and under samples/."""

import time

import numpy as np
from torch.utils.tensorboard import SummaryWriter
from torch.utils.tensorboard.summary import hparams

from genexp.evaluation.media import Media, Sound, suffix_of
from genexp.runs.folder import RunFolder
from genexp.runs.instantiate import Config, leaves


class Board:
    def __init__(self, folder: RunFolder, config: Config, step: int) -> None:
        self.folder = folder
        _outwait_earlier_events(folder)
        # What a killed run wrote after its last checkpoint is about to happen again.
        self.writer = SummaryWriter(str(folder.path), purge_step=step + 1, flush_secs=10, max_queue=1000)
        for stale in folder.samples.glob(f"*/{'[0-9]' * 8}.*"):
            if int(stale.name[:8]) > step:
                stale.unlink()
        settings = {
            key: value if isinstance(value, int | float | str) else str(value)
            for key, value in leaves(config)
            if value is not None and key != "out"
        }
        # Not `add_hparams`, which makes a second run; this ties the table to the run's own score.
        for summary in hparams(settings, {f"val/{config['evaluation']['score']}": None}):
            self.writer._get_file_writer().add_summary(summary)

    def scalars(self, values: dict[str, float], step: int) -> None:
        for name, value in values.items():
            self.writer.add_scalar(name, value, step)

    def media(self, pieces: dict[str, Media], step: int) -> None:
        for name, piece in pieces.items():
            path = self.folder.samples / name / f"{step:08d}{suffix_of(piece)}"
            path.parent.mkdir(parents=True, exist_ok=True)
            piece.save(path)
            if isinstance(piece, Sound):
                self.writer.add_audio(name, piece.wave.clip(-1, 1), step, piece.rate)
            else:
                self.writer.add_image(name, np.atleast_3d(np.array(piece)), step, dataformats="HWC")

    def flush(self) -> None:
        self.writer.flush()

    def close(self) -> None:
        self.writer.close()


def _outwait_earlier_events(folder: RunFolder) -> None:
    """TensorBoard reads event files in the order of their names, which tell the time only to the second."""
    now = time.time()
    if any(folder.path.glob(f"events.out.tfevents.{int(now)}.*")):
        time.sleep(1 - now % 1)
