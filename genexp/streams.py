"""What recording a CUDA graph needs, for training and for sampling."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch


@contextmanager
def on_side_stream(stream: torch.cuda.Stream) -> Iterator[None]:
    """Run the block on `stream`, in order with the current one.

    A graph's warm-up runs on the stream of its capture, so that libraries have their workspaces by then.
    """
    main = torch.cuda.current_stream(stream.device)
    stream.wait_stream(main)
    with torch.cuda.device(stream.device), torch.cuda.stream(stream):
        yield
    main.wait_stream(stream)
