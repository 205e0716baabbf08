"""A history of generated pictures (Shrivastava et al., 2017)."""

import torch
from torch import Tensor, nn


class HistoryPool(nn.Module):
    """Shows a discriminator old fakes too, so that it does not forget them.

    Until the pool is full, each fake is stored and returned. After that, each is swapped for a stored one
    with probability 1/2. Of a batch larger than the pool, only the first `size` take part.
    """

    pictures: Tensor
    seen: Tensor

    def __init__(self, size: int, shape: tuple[int, ...]) -> None:
        super().__init__()
        self.size = size
        self.register_buffer("pictures", torch.zeros(size, *shape), persistent=False)
        self.register_buffer("seen", torch.zeros((), dtype=torch.int64), persistent=False)

    def forward(self, fakes: Tensor) -> Tensor:
        if not self.size:
            return fakes
        new, n = fakes[: self.size].to(self.pictures.dtype), min(len(fakes), self.size)
        first = torch.where(self.seen < self.size, self.seen, torch.randint_like(self.seen, self.size))
        order = torch.arange(n, device=new.device)
        # Consecutive, so never the same slot twice: which of two writes wins is not defined.
        slots = (first + order) % self.size
        filling = (self.seen + order < self.size)[:, None, None, None]
        swapped = (torch.rand(n, 1, 1, 1, device=new.device) < 0.5) & ~filling
        old = self.pictures[slots]
        self.pictures[slots] = torch.where(filling | swapped, new, old)
        self.seen += n
        shown = torch.where(swapped, old, new)
        return shown if n == len(fakes) else torch.cat([shown, fakes[n:]])
