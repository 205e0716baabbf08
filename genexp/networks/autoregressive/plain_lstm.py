"""The lecture's PixelRNN: an LSTM that reads the picture as one long sequence."""

from typing import Any

import torch
import torch.nn.functional as F
from pydantic import PositiveInt
from torch import Tensor, nn

from genexp.networks.pixel_network import Cursor, PictureShape, PixelNetwork


class PlainLstm(PixelNetwork):
    def __init__(self, shape: PictureShape, hidden: PositiveInt = 512, layers: PositiveInt = 1) -> None:
        super().__init__()
        self.outputs = hidden
        self.lstm = nn.LSTM(shape[-1], hidden, layers, batch_first=True)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self.lstm.flatten_parameters()  # a copy loses the single block of weights that cuDNN needs

    def forward(self, x: Tensor) -> Tensor:
        previous = F.pad(x.flatten(1, 2), (0, 0, 1, -1))
        # Autocast would run cuDNN's LSTM in fp16, where unscaled gradients underflow.
        with torch.autocast(x.device.type, enabled=False):
            features, _ = self.lstm(previous.to(next(self.parameters()).dtype))
        return features.unflatten(1, x.shape[1:3])

    def cursor(self, row: Tensor) -> Cursor:
        return _Cursor(self.lstm, row)


class _Cursor(Cursor):
    def __init__(self, lstm: nn.LSTM, row: Tensor) -> None:
        self.lstm = lstm
        self.h, self.c = (row.new_zeros(lstm.num_layers, len(row), lstm.hidden_size) for _ in range(2))

    def start_row(self, above: Tensor) -> None:
        """The sequence has no rows."""

    def step(self, previous: Tensor, column: Tensor) -> Tensor:
        features, (h, c) = self.lstm(previous[:, None], (self.h, self.c))
        self.h.copy_(h)
        self.c.copy_(c)
        return features[:, 0]
