"""The one DataModule."""

from collections.abc import Iterator
from itertools import repeat

from pytorch_lightning import LightningDataModule

from genexp.data.dataset import Dataset
from genexp.training.loader import DeviceLoader
from genexp.training.settings import Settings


class DataModule(LightningDataModule):
    """Batches are cut on the device, inside the graph, so the module gets the loader itself."""

    def __init__(self, data: Dataset, settings: Settings, batches_per_step: int) -> None:
        super().__init__()
        self.data, self.settings, self.batches_per_step = data, settings, batches_per_step

    def setup(self, stage: str) -> None:
        assert self.trainer is not None
        self.feed = DeviceLoader(
            self.data,
            self.settings.feed,
            self.batches_per_step,
            self.trainer.strategy.root_device,
            self.settings.seed,
            self.trainer.global_rank,
            self.trainer.world_size,
        )

    def train_dataloader(self) -> Iterator[DeviceLoader]:
        return repeat(self.feed)
