"""WaveNet: predict the next sample of a sound from the ones before, append it, and repeat."""

import math
from typing import Annotated

import torch
import torch.nn.functional as F
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from genexp.data.spec import DataSpec
from genexp.errors import UserError
from genexp.losses.likelihoods import categorical_nll
from genexp.models.autoregressive.base import Autoregressive
from genexp.models.autoregressive.sampling import (
    GraphedCallable,
    check_temperature,
    draw_class,
    log_exponential_,
)
from genexp.models.base import Step, Terms
from genexp.models.protocols import kept_count, real_positions
from genexp.networks.autoregressive.causal import head, smooth_table
from genexp.networks.autoregressive.dilated import DilatedCursor, DilatedStack
from genexp.networks.embedding import LabelEmbedding

MU = 255
SILENCE = 128  # the class of 0, which is taken to come before every clip
SAMPLES_PER_PASS = 2**16
SAMPLES_PER_REPLAY = 16  # they share the cost of launching a graph, and of drawing noise


def mu_law(wave: Tensor) -> Tensor:
    """[-1, 1] -> 256 classes, evenly spaced in sign(x) log(1 + mu |x|) / log(1 + mu)."""
    squeezed = wave.sign() * torch.log1p(MU * wave.abs().clamp(max=1)) / math.log1p(MU)
    return ((squeezed + 1) * (MU / 2) + 0.5).long()


def from_mu_law(classes: Tensor) -> Tensor:
    squeezed = classes / (MU / 2) - 1
    return (squeezed.sign() * torch.expm1(squeezed.abs() * math.log1p(MU)) / MU).clamp(-1, 1)


class WaveNet(Autoregressive):
    """Layer l of each stack has dilation `kernel_size` ** l, so the receptive field grows exponentially."""

    forms = ("sound",)
    classes = MU + 1
    whole_blocks = True  # a step takes about as long for a block as for one clip

    def __init__(
        self,
        spec: DataSpec,
        layers: PositiveInt = 6,
        stacks: PositiveInt = 1,
        kernel_size: Annotated[int, Field(ge=2)] = 3,
        width: PositiveInt = 32,
        skip_width: PositiveInt = 64,
        conditional: bool = False,
    ) -> None:
        super().__init__(spec, conditional)
        window = spec["x"].shape[-1]
        if layers - 1 >= window.bit_length() or kernel_size ** (layers - 1) >= window:
            raise UserError(
                f"With model.layers={layers}, the last layer looks back {kernel_size}^{layers - 1} samples, "
                f"but a window of the data has only {window}. Lower model.layers, or raise data.window."
            )
        self.embedding = nn.Embedding.from_pretrained(smooth_table(self.classes, width), freeze=False)
        self.label = LabelEmbedding(spec["label"].class_counts, width) if conditional else None
        dilations = [kernel_size**layer for layer in range(layers)] * stacks
        self.stack = DilatedStack(width, skip_width, kernel_size, dilations)
        self.head = nn.Sequential(nn.ReLU(), *head(skip_width, skip_width, self.classes))

    def symbols(self, x: Tensor) -> Tensor:
        return mu_law(x).mT

    def logits(self, classes: Tensor, labels: Tensor | None = None) -> Tensor:
        """(N, T) -> (N, T, 256). The residual stream carries the label to every layer."""
        x = self.embedding(F.pad(classes[:, :-1], (1, 0), value=SILENCE))
        return self.head(self.stack(x if self.label is None else x + self.label(labels)[:, None]))

    def nll(self, symbols: Tensor, labels: Tensor | None = None) -> Tensor:
        """A long recording is scored in pieces, each with all that it can hear of the one before."""
        pieces = []
        for start in range(0, symbols.shape[1], SAMPLES_PER_PASS):
            context = min(start, self.stack.receptive_field)
            classes = symbols[:, start - context : start + SAMPLES_PER_PASS, 0]
            pieces.append(categorical_nll(self.logits(classes, labels), classes)[:, context:])
        return torch.cat(pieces, 1)

    def loss(self, step: Step) -> Terms:
        real = real_positions(step.batch)
        return {
            "nats": (self.nll(self.observe(step.batch), step.batch.get("label")) * real).sum() / real.sum()
        }

    @property
    def block_size(self) -> int:
        # On a GPU a step takes about as long for many clips as for one.
        return 256 if self.device.type == "cuda" else 16

    def generate(
        self, n: int, labels: Tensor | None, temperature: float = 1.0, seconds: float | None = None
    ) -> Tensor:
        """Clips of `seconds`; by default as long as the windows of the training data."""
        count = self.spec["x"].shape[-1] if seconds is None else self._samples_in(seconds)
        return self._extend(torch.zeros(n, 1, 0, device=self.device), count, labels, temperature)

    @torch.no_grad()
    def complete(
        self,
        x: Tensor,
        keep: float,
        labels: Tensor | None = None,
        temperature: float = 1.0,
        seconds: float | None = None,
    ) -> Tensor:
        """The first `keep` share of clips of any length, then `seconds` more: by default, what was cut."""
        kept = x[..., : kept_count(keep, x.shape[-1])]
        count = x.shape[-1] - kept.shape[-1] if seconds is None else self._samples_in(seconds)
        if labels is None:
            last_window = kept[..., -self.spec["x"].shape[-1] :]
            labels = self.guess_labels(self.symbols(F.pad(last_window, (0, 1))), last_window.shape[-1])
        return self._extend(kept, count, labels, temperature)

    def _samples_in(self, seconds: float) -> int:
        if not 0 < seconds < math.inf:
            raise UserError(f"Cannot draw {seconds} seconds of sound: give a number above 0.")
        return max(1, round(seconds * self.spec["x"].sample_rate))

    def _extend(self, clips: Tensor, count: int, labels: Tensor | None, temperature: float) -> Tensor:
        """Append `count` samples. No layer is computed twice at any position."""
        check_temperature(temperature)
        heard = F.pad(mu_law(clips[:, 0]), (1, 0), value=SILENCE)[:, -self.stack.receptive_field :].T
        label = None if self.label is None else self.label(labels)
        cursor = DilatedCursor(self.stack, len(clips))
        latest = heard.new_zeros(SAMPLES_PER_REPLAY, len(clips))
        noise = self.embedding.weight.new_zeros(*latest.shape, self.classes)

        def read(sample: Tensor) -> Tensor:
            x = self.embedding(sample)
            return cursor.step(x if label is None else x + label)

        def draw_samples() -> None:
            log_exponential_(noise)
            for t in range(SAMPLES_PER_REPLAY):  # the first follows the last of the replay before
                draw_class(self.head(read(latest[t - 1])), temperature, latest[t], noise[t])

        listen, draw = (
            GraphedCallable(lambda: read(latest[-1]), self.device),
            GraphedCallable(draw_samples, self.device),
        )
        for sample in heard[:-1]:
            latest[-1] = sample
            listen()
        latest[-1] = heard[-1]
        drawn = latest.new_empty(math.ceil(count / SAMPLES_PER_REPLAY), *latest.shape, dtype=torch.uint8)
        for samples in drawn:
            draw()
            samples.copy_(latest)
        return torch.cat([clips, from_mu_law(drawn.flatten(0, 1)[:count].T)[:, None]], -1)
