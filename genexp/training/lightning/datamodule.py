"""The one DataModule. Batches are cut on the device, inside the graph, so Lightning gets views of them."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import repeat
from typing import Any

from pytorch_lightning import LightningDataModule
from torch import Tensor

from genexp.data.batches import Batch
from genexp.training.engine import Engine
from genexp.training.job import Job
from genexp.training.loader import DeviceLoader


class LazyBatch(Mapping[str, Tensor]):
    """What a callback is given: a copy of one iteration's batch, made only if it is read."""

    def __init__(self, engine: Engine) -> None:
        self.engine, self.step = engine, engine.step
        self._fields: Batch | None = None

    @property
    def fields(self) -> Batch:
        if self._fields is None:
            self._fields = self.engine.batch_at(self.step)
        return self._fields

    def __getitem__(self, name: str) -> Tensor:
        return self.fields[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.fields)

    def __len__(self) -> int:
        return len(self.fields)


class DataModule(LightningDataModule):
    @property
    def job(self) -> Job:
        assert self.trainer is not None
        return self.trainer.lightning_module.job  # type: ignore[return-value]

    def loader(self) -> DeviceLoader:
        job, trainer = self.job, self.trainer
        assert trainer is not None
        place = trainer.strategy.root_device, job.settings.seed, trainer.global_rank, trainer.world_size
        return DeviceLoader(job.data, job.settings.feed, job.batches_per_step, *place)

    def train_dataloader(self) -> Iterable[Any]:
        """Places for the batches. Epochs matter only to a user's callbacks; otherwise there is one."""
        return range(self.job.steps_per_epoch) if self.job.callbacks else repeat(0)

    def val_dataloader(self) -> Iterable[Any]:
        """One batch, for a callback to look at. Scores read the split themselves."""
        return range(1)
