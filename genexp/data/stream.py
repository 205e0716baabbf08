"""Items of a torch Dataset, made as they are asked for, each from a seed of its own."""

import os
import random
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch.utils.data import DataLoader

Request = tuple[np.ndarray, int]  # rows, and a seed from which each one's is counted


@contextmanager
def _generators_kept() -> Iterator[None]:
    states = random.getstate(), np.random.get_state(), torch.get_rng_state()
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
        torch.set_rng_state(states[2])


@dataclass
class Stream:
    dataset: Any
    converters: dict[str, Callable[[Any], np.ndarray]]  # for the first parts of an item, by field
    workers: int = 0

    def items(self, rows: Iterable[int], seed: int = 0) -> list[tuple[Any, ...]]:
        """As the Dataset gives them. A random transform that uses a global generator draws the same again."""
        found = []
        with _generators_kept():
            for row in map(int, rows):
                for reseed in (random.seed, np.random.seed, torch.default_generator.manual_seed):
                    reseed((seed + row) % 2**32)
                item = self.dataset[row]
                found.append(tuple(item) if isinstance(item, tuple | list) else (item,))
        return found

    def __getitem__(self, request: Request) -> tuple[dict[str, np.ndarray], list[tuple[Any, ...]]]:
        """A batch of each field, and the rest of each item: its labels."""
        items = self.items(*request)
        arrays = {
            name: np.stack([convert(item[i]) for item in items])
            for i, (name, convert) in enumerate(self.converters.items())
        }
        return arrays, [item[len(arrays) :] for item in items]

    def batches(self, requests: Iterable[Request]) -> Iterator[tuple[dict[str, np.ndarray], list[Any]]]:
        loader: DataLoader = DataLoader(
            self,  # type: ignore[arg-type]
            batch_size=None,
            sampler=requests,
            num_workers=self.workers,
            collate_fn=tuple,
            worker_init_fn=_outlast_signals,
            generator=torch.Generator(),  # or it would draw from the step's stream
        )
        return iter(loader)


@dataclass
class StreamedRows:
    """One field for scores and figures, which see the same draw of an item every time."""

    stream: Stream
    name: str
    shape: tuple[int, ...]

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: Any, /) -> np.ndarray:
        rows = np.arange(len(self))[rows] if isinstance(rows, slice) else rows
        return self.stream[rows if len(rows) else np.zeros(1, int), 0][0][self.name][: len(rows)]


def _outlast_signals(_worker: int) -> None:
    """A signal to the whole job is for the run, which needs its batches until it has saved."""

    def end_with_the_loader() -> None:
        while signal.sigwaitinfo({signal.SIGTERM}).si_pid != os.getppid():
            pass
        os._exit(0)

    for name in {"SIGINT", "SIGHUP", "SIGUSR2"} & set(dir(signal)):
        signal.signal(getattr(signal, name), signal.SIG_IGN)
    if sys.platform == "linux":
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM})
        threading.Thread(target=end_with_the_loader, daemon=True).start()
