"""The exponential moving average of a model's weights."""

from copy import deepcopy

import torch
from torch import nn

from genexp.models.base import Model, Update


class Ema:
    def __init__(self, model: Model, updates: list[Update], moving: list[nn.Parameter], decay: float) -> None:
        """Average `moving`, and the statistics of the batch norms that lie beside them."""
        self.live, self.decay = model, decay
        self._copy = deepcopy(model).eval().requires_grad_(False)
        statistics = [
            buffer
            for update in updates
            if update.averaged
            for module in update.modules
            for name, buffer in module.named_buffers()
            if name.endswith(("running_mean", "running_var"))
        ]
        averaged = {id(tensor) for tensor in (*moving, *statistics)} if decay else set()
        live, copy = model.state_dict(keep_vars=True), self._copy.state_dict()
        pairs = {id(tensor): (copy[name], tensor.detach()) for name, tensor in live.items()}
        self._averages = [pair[0] for key, pair in pairs.items() if key in averaged]
        self._sources = [pair[1] for key, pair in pairs.items() if key in averaged]
        self._copied = [pair for key, pair in pairs.items() if key not in averaged]

    def update(self, step: int) -> None:
        # A short memory at first, so that the random starting weights are soon forgotten.
        decay = min(self.decay, (1 + step) / (10 + step))
        if self._averages:
            # One kernel for all tensors, but only with a float weight, which a graph would freeze.
            torch._foreach_lerp_(self._averages, self._sources, 1 - decay)

    def model(self) -> Model:
        """The averaged model, in eval mode."""
        for copy, source in self._copied:
            copy.copy_(source)
        return self._copy
