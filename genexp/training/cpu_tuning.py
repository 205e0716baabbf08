"""Settings of the host process that make training on the CPU faster."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from genexp.allocator import keep_freed_memory


@contextmanager
def tuned_cpu() -> Iterator[None]:
    keep_freed_memory()
    # Adam's moments decay into denormals, which are slow. Threads inherit this, so set it before any start.
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
