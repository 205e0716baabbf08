"""Training batches, made on the device."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import count

import numpy as np
import torch

from genexp.data.augmentation import flip_and_jitter
from genexp.data.batches import Batch, to_model_range
from genexp.data.dataset import Dataset, Table
from genexp.data.measurements import Scaled, from_own_units
from genexp.seeding import derive_seed
from genexp.training.sampler import InfiniteSampler
from genexp.training.settings import LoaderSettings

STEPS_PER_UPLOAD = 256
HOST_BYTES = 2**30  # a larger set is left to the system's file cache
SHARE_OF_GPU = 0.4


class OnDevice:
    """A table's training rows on the device. A batch is an index into them."""

    def __init__(self, table: Table, order: InfiniteSampler, device: torch.device) -> None:
        self.order, self.steps = order, range(0)
        self.arrays = {
            k: torch.from_numpy(v).to(device) for k, v in table.read(table.splits["train"]).items()
        }
        self.rows = torch.zeros(order.per_step, dtype=torch.int64, device=device)

    def advance(self, step: int) -> None:
        if step not in self.steps:
            self.steps = range(step, step + STEPS_PER_UPLOAD)
            self.upcoming = torch.from_numpy(self.order.at(self.steps)).to(
                self.rows.device, non_blocking=self.rows.is_cuda
            )
        self.rows.copy_(self.upcoming[step - self.steps.start])

    def read(self) -> Batch:
        return {name: array.index_select(0, self.rows) for name, array in self.arrays.items()}


class Prefetched:
    """A table that stays in its memory map. A thread reads the next step's rows during this one."""

    def __init__(self, table: Table, order: InfiniteSampler, device: torch.device) -> None:
        self.table, self.order, self.device = table, order, device
        self.reader = ThreadPoolExecutor(1)
        self.pending: dict[int, Future[dict[str, np.ndarray]]] = {}
        self.staged = {name: torch.tensor(rows, device=device) for name, rows in self._rows_at(0).items()}

    def _rows_at(self, step: int) -> dict[str, np.ndarray]:
        return self.table.read(self.table.splits["train"][self.order.at(range(step, step + 1))[0]])

    def advance(self, step: int) -> None:
        arrays = self.pending[step].result() if step in self.pending else self._rows_at(step)
        self.pending = {step + 1: self.reader.submit(self._rows_at, step + 1)}
        for name, rows in arrays.items():
            _upload(rows, self.staged[name])

    def read(self) -> Batch:
        return dict(self.staged)


class Streamed:
    """A table whose items a DataLoader makes anew at each step, as a function of (seed, step, rank)."""

    def __init__(self, table: Table, order: InfiniteSampler, device: torch.device) -> None:
        self.table, self.order, self.next_step = table, order, -1
        rows = table.splits["train"][:1].repeat(order.per_step)
        self.staged = {name: torch.tensor(array, device=device) for name, array in table.read(rows).items()}

    def advance(self, step: int) -> None:
        assert self.table.stream
        request = partial(_request, self.table.splits["train"], self.order)
        if step != self.next_step:
            self.upcoming = self.table.stream.batches(map(request, count(step)))
        self.next_step, drawn, rows = step + 1, next(self.upcoming)[0], request(step)[0]
        for name, stored in self.table.arrays.items():
            array = drawn[name] if name in drawn else stored[rows]
            array = from_own_units(array, stored.own_range) if isinstance(stored, Scaled) else array
            _upload(array, self.staged[name])

    def read(self) -> Batch:
        return dict(self.staged)


def _upload(array: np.ndarray, to: torch.Tensor) -> None:
    to.copy_(torch.from_numpy(array), non_blocking=to.is_cuda)  # mps would read it after it is freed


def _request(train: np.ndarray, order: InfiniteSampler, step: int) -> tuple[np.ndarray, int]:
    return train[order.at(range(step, step + 1))[0]], derive_seed(*order.keys, "stream", step, order.rank)


class DeviceLoader:
    """`advance` is the host's part of a step. `batches` is the device's, and can be captured."""

    def __init__(
        self,
        data: Dataset,
        settings: LoaderSettings,
        batches_per_step: int,
        device: torch.device,
        seed: int,
        rank: int = 0,
        world_size: int = 1,
    ) -> None:
        self.settings, self.batches_per_step = settings, batches_per_step
        self.masks = [name for name, field in data.spec.fields.items() if field.mask]
        resident = _fits(data, device) if settings.on_device == "auto" else settings.on_device
        per_step = settings.batch_size * batches_per_step
        self.sources = [
            (Streamed if table.stream else OnDevice if resident else Prefetched)(
                table,
                InfiniteSampler(len(table.splits["train"]), per_step, rank, world_size, seed, "order", i),
                device,
            )
            for i, table in enumerate(data.tables)
        ]

    def advance(self, step: int) -> None:
        for source in self.sources:
            source.advance(step)

    def batches(self) -> list[Batch]:
        fields: Batch = {}
        for source in self.sources:
            stored = source.read()
            pictures = {name: to_model_range(v) for name, v in stored.items() if v.ndim == 4}
            fields |= stored | flip_and_jitter(pictures, self.settings.flip, self.settings.jitter, self.masks)
        parts = zip(*(field.split(self.settings.batch_size) for field in fields.values()), strict=True)
        return [dict(zip(fields, part, strict=True)) for part in parts]


def _fits(data: Dataset, device: torch.device) -> bool:
    size = sum(
        row.nbytes * len(table.splits["train"])
        for table in data.tables
        for row in table.read(table.splits["train"][:1]).values()
    )
    if device.type != "cuda":
        return size <= HOST_BYTES
    # It passes through the host's memory on its way.
    return size <= min(SHARE_OF_GPU * torch.cuda.mem_get_info(device)[0], 4 * HOST_BYTES)
