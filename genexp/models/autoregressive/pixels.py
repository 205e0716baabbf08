"""PixelRNN, PixelCNN and the pixel transformer: draw each pixel from all before it."""

from collections.abc import Callable
from typing import Annotated, Literal

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from genexp.data.batches import Batch
from genexp.data.spec import DataSpec
from genexp.errors import UserError
from genexp.models.autoregressive.base import Autoregressive
from genexp.models.autoregressive.pixel_outputs import Binary, Levels, Palette, PixelOutput, Regression
from genexp.models.autoregressive.pointer import Pointer
from genexp.models.autoregressive.sampling import GraphedCallable, check_temperature
from genexp.models.base import Step, Terms
from genexp.models.protocols import kept_count
from genexp.networks.embedding import LabelEmbedding
from genexp.networks.pixel_network import PictureShape, PixelNetwork

LABEL_SIZE = 16
OutputName = Literal["auto", "binary", "palette", "pointer", "levels", "regression"]
OUTPUTS: dict[str, Callable[..., PixelOutput]] = {
    "binary": Binary,
    "palette": Palette,
    "pointer": Pointer,
    "levels": Levels,
    "regression": Regression,
}


class PixelModel(Autoregressive):
    """`network` sums up the pixels before each pixel, and `output` turns that into its distribution."""

    forms = ("pictures",)

    def __init__(
        self,
        spec: DataSpec,
        network: Callable[[PictureShape], PixelNetwork],
        output: OutputName = "auto",
        head_width: PositiveInt = 64,
        dropout: Annotated[float, Field(ge=0, lt=1)] = 0.0,
        conditional: bool = False,
    ) -> None:
        super().__init__(spec, conditional)
        _, self.height, self.width = spec["x"].shape
        self.output = _output_for(spec, output)
        self.classes = self.output.classes
        self.label = LabelEmbedding(spec["label"].class_counts, LABEL_SIZE) if conditional else None
        label_size = LABEL_SIZE if conditional else 0
        self.input_size = self.output.embedding_size + label_size
        self.network = network((self.height, self.width, self.input_size))
        self.output.attach(self.network.outputs + label_size, head_width)
        self.dropout = nn.Dropout(dropout)

    def symbols(self, x: Tensor) -> Tensor:
        return self.output.symbols(self.validate_input(x).movedim(1, -1)).flatten(1, 2)

    def observe(self, batch: Batch) -> Tensor:
        return self.output.observe(batch["x"].movedim(1, -1)).flatten(1, 2)

    def features(self, symbols: Tensor, labels: Tensor | None) -> Tensor:
        """(N, H * W, symbols) -> (N, H * W, features). The network and the output both see the label."""
        label = None if self.label is None else self.label(labels)[:, None]
        inputs = _beside(self.output.embed(symbols), label).unflatten(1, (self.height, self.width))
        return _beside(self.dropout(self.network(inputs).flatten(1, 2)), label)

    def nll(self, symbols: Tensor, labels: Tensor | None = None) -> Tensor:
        return self.output.nll(self.features(symbols, labels), symbols)

    def loss(self, step: Step) -> Terms:
        symbols = self.observe(step.batch)
        return {"nats": self.output.loss(self.features(symbols, step.batch.get("label")), symbols).mean()}

    @property
    def block_size(self) -> int:
        # On a GPU a step takes about as long for many pictures as for one.
        return min(super().block_size, 256 if self.device.type == "cuda" else 64)

    @property
    def first_blocks(self) -> tuple[int, ...]:
        return () if self.device.type == "cuda" else super().first_blocks

    def generate(self, n: int, labels: Tensor | None, temperature: float = 1.0) -> Tensor:
        blank = torch.zeros(n, *self.spec["x"].shape, device=self.device)
        return self._draw(self.symbols(blank), 0, labels, temperature)

    @torch.no_grad()
    def complete(
        self, x: Tensor, keep: float, labels: Tensor | None = None, temperature: float = 1.0
    ) -> Tensor:
        """`x` with its top `keep` share, in whole rows, untouched, and the rest drawn anew."""
        x = self.validate_input(x)
        rows, symbols = kept_count(keep, self.height), self.symbols(x)
        if labels is None:
            labels = self.guess_labels(symbols, rows * self.width)
        drawn = self._draw(symbols, rows, labels, temperature)
        return torch.cat([x[:, :, :rows], drawn[:, :, rows:]], 2)

    def _draw(self, symbols: Tensor, kept_rows: int, labels: Tensor | None, temperature: float) -> Tensor:
        """Read the first rows of `symbols` and draw the others. No pixel is computed twice."""
        check_temperature(temperature)
        picture = symbols.unflatten(1, (self.height, self.width))
        label = None if self.label is None else self.label(labels)
        row = torch.zeros_like(picture[:, 0])
        inputs = next(self.parameters()).new_zeros(len(row), self.width, self.input_size)
        previous = torch.zeros_like(inputs[:, 0])
        column = row.new_zeros(1)
        cursor, output = self.network.cursor(inputs), self.output.cursor(len(row))

        def start_row() -> None:
            cursor.start_row(inputs)
            column.zero_()

        def move_past(features: Tensor, pixel: Tensor) -> None:
            output.move_past(features, pixel)
            previous.copy_(_beside(self.output.embed(pixel), label))
            inputs.index_copy_(1, column, previous[:, None])
            column.add_(1)

        def read_pixel() -> None:
            move_past(_beside(cursor.step(previous, column), label), row.index_select(1, column)[:, 0])

        def draw_pixel() -> None:
            features = _beside(cursor.step(previous, column), label)
            pixel = output.draw(features, temperature)
            row.index_copy_(1, column, pixel[:, None])
            move_past(features, pixel)

        start, read, draw = (
            GraphedCallable(step, self.device) for step in (start_row, read_pixel, draw_pixel)
        )
        for i in range(self.height):
            row.copy_(picture[:, i])
            start()
            for _ in range(self.width):
                read() if i < kept_rows else draw()
            picture[:, i] = row
        return self.output.pixels(picture).movedim(-1, 1).contiguous()


def _output_for(spec: DataSpec, name: OutputName) -> PixelOutput:
    field = spec["x"]
    if name == "auto":
        name = "palette" if field.palette else "levels"
    if name in ("palette", "pointer") and not field.palette:
        raise UserError(f"model.output={name} needs data with a palette. Add data.colours=16, for example.")
    return OUTPUTS[name](field)


def _beside(features: Tensor, label: Tensor | None) -> Tensor:
    if label is None:
        return features
    return torch.cat([features, label.to(features.dtype).expand(*features.shape[:-1], -1)], -1)
