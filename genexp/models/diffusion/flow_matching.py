"""Flow matching and diffusion: one method, under two sets of defaults."""

import math
from collections import deque
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from itertools import pairwise
from typing import Annotated, ClassVar, Literal

import torch
from annotated_types import Interval
from pydantic import NonNegativeInt
from torch import Tensor

from genexp.console import log
from genexp.data.batches import Batch
from genexp.data.dataset import Dataset
from genexp.data.spec import DataSpec, Form
from genexp.errors import UserError
from genexp.models.base import Step, Terms, Update
from genexp.models.conditions import required
from genexp.models.data_init import some_items
from genexp.models.diffusion.inpainting import inpaint
from genexp.models.diffusion.likelihood import log_density
from genexp.models.diffusion.paths import PATHS, PathName
from genexp.models.diffusion.preconditioning import Preconditioner
from genexp.models.diffusion.predictions import MARGIN, PREDICTIONS, PredictionName
from genexp.models.diffusion.predictor import EarlyCopy, Predictor
from genexp.models.diffusion.sampling import Precision, Sampling, Scale, Shift, Steps
from genexp.models.diffusion.solvers import SOLVERS, WITHOUT_NOISE, Flow, Method, dense_at_ends, shifted
from genexp.models.diffusion.spectrum import Spectrum
from genexp.models.protocols import Decodes, kept_count
from genexp.networks.denoisers.base import Denoiser
from genexp.precision import has_bf16
from genexp.unused import no_effect

Times = Literal["uniform", "logit_normal"]
Dropout = Annotated[float, Interval(ge=0, lt=1)]

LABEL_DROPOUT = 0.1
FEWEST_PICTURES = 1000  # with fewer, a long run learns them by heart
PICTURES_FITTED = 256
LEADING_DIMS = 18
FEWEST_STEPS = 16  # for inverting and inpainting, where the sampler takes fewer
LEAST_SIGMA_TO_CLIP = 0.02  # below it, what is clipped off would turn into a huge velocity
LIKELIHOOD_STEPS, MOST_COLUMNS = 32, 256


class FlowMatching(Decodes):
    """Minimises E |F(x_t, t) - target|^2 along a path from noise to data, and samples by following F."""

    data_needed: ClassVar[dict[str, Form]] = {"complete": "pictures", "score": "points"}
    times_read: ClassVar[int] = 1  # by the network
    whole_blocks = False
    prefers_bf16 = True

    def __init__(
        self,
        spec: DataSpec,
        network: Denoiser,
        path: PathName = "linear",
        prediction: PredictionName = "velocity",
        times: Times = "uniform",
        time_shift: Shift = 1.0,
        conditional: bool = False,
        label_dropout: Dropout = LABEL_DROPOUT,
        guide_steps: NonNegativeInt = 0,
        precondition: bool = False,
    ) -> None:
        super().__init__(spec)
        if conditional and "label" not in spec:
            raise UserError(
                "model.conditional=true needs labels, and this data has none: use class sub-folders, or "
                "data.labels=FILE."
            )
        if not conditional and label_dropout != LABEL_DROPOUT:
            no_effect("model.label_dropout", "model.conditional is false")
        self.condition_field = spec["label"] if conditional else None
        self.path, self.prediction = PATHS[path], PREDICTIONS[prediction]
        self.first, self.last = self.prediction.first, self.prediction.last
        if path == "ddpm":  # its alpha never reaches 0, and its speed at the data has no bound
            self.first, self.last = 0.0, 1 - MARGIN / 10
        self.times, self.time_shift, self.label_dropout = times, time_shift, label_dropout
        self.shape, self.is_bounded = spec["x"].shape, spec["x"].value_range is not None
        self.code_size, self.spectrum = math.prod(self.shape), Spectrum(self.shape)
        preconditioner = None
        if precondition and spec.form == "pictures":
            preconditioner = Preconditioner(self.shape, network.patch(self.shape), self.path, self.prediction)
        elif precondition:
            no_effect("model.precondition", "it works on the patches of pictures")
        self.predictor = Predictor(network, self.shape, self.times_read, self.condition_field, preconditioner)
        self.guide = EarlyCopy(self.predictor, guide_steps) if guide_steps else None

    @property
    def leading_dims(self) -> int:
        return min(self.code_size, LEADING_DIMS)

    def init_from_data(self, data: Dataset) -> None:
        super().init_from_data(data)
        if fitted := [module for module in self.modules() if isinstance(module, Preconditioner)]:
            pictures = some_items(data, most=PICTURES_FITTED)
            for preconditioner in fitted:
                preconditioner.fit(pictures)
        if self.spec.form == "pictures" and (count := data.count("train")) < FEWEST_PICTURES:
            log.warning(
                f"From only {count:,} pictures, this model may learn to copy them. `genexp evaluate` gives "
                "neighbour_ratio, which is near 0 for copies, and with --out shows the nearest pictures."
            )

    def updates(self) -> list[Update]:
        return [Update("flow", [self.predictor], self.loss)]

    def loss(self, step: Step) -> Terms:
        if self.guide:
            self.guide.follow(self.predictor, step.number)
        x = step.batch["x"]
        shown = torch.rand(len(x), 1, device=x.device) >= self.label_dropout
        return {"squared_error": self.errors(self.standardise(x), step.batch.get("label"), shown).mean()}

    def measure(self, batch: Batch) -> dict[str, Tensor]:
        x = self.standardise(batch["x"])
        return {"denoising_error": self.errors(x, batch.get("label"), x.new_ones(len(x), 1))}

    def errors(self, x: Tensor, labels: Tensor | None, shown: Tensor) -> Tensor:
        """Each item's loss, at a time and a noise of its own."""
        t, noise = self.draw_times(len(x)), torch.randn_like(x)
        mix = self.path(per_item(t, x))
        output = self.predictor(mix.state(x, noise), t[:, None], labels, shown)
        squares = (output - self.prediction.target(mix, x, noise)).square()
        return (self.prediction.weight(mix) * squares.flatten(1).mean(1).view_as(mix.alpha)).flatten()

    def draw_times(self, n: int) -> Tensor:
        """One from each of `n` equally likely stretches, which steadies the gradient."""
        shares = (torch.arange(n, device=self.device) / n + torch.rand((), device=self.device)) % 1
        if self.times == "logit_normal":
            shares = (2**0.5 * (2 * shares - 1).erfinv()).sigmoid()
        return self.first + (self.last - self.first) * shifted(shares, self.time_shift)

    def generate(
        self,
        n: int,
        labels: Tensor | None,
        steps: Steps = Sampling.steps,
        method: Method = Sampling.method,
        shift: Shift = 1.0,
        guidance: Scale = 1.0,
        autoguidance: Scale = 1.0,
        precision: Precision = "auto",
    ) -> Tensor:
        how = self._checked(Sampling(steps, method, shift, guidance, autoguidance, precision))
        # Drawn on the CPU, so that a seed gives the same noise on every device.
        return self._last(self._states(torch.randn(n, self.code_size).to(self.device), labels, how))

    def decode(self, z: Tensor, labels: Tensor | None = None) -> Tensor:
        return self._last(self._states(z, labels, self._without_noise()))

    def trajectory(self, z: Tensor, labels: Tensor | None = None) -> Tensor:
        states = self._states(z, labels, Sampling(**self.sampler))
        return torch.stack(list(map(self._restored, states)))

    @torch.no_grad()
    def invert(self, x: Tensor, labels: Tensor | None = None) -> Tensor:
        how, x = self._without_noise(), self.standardise(self.validate_input(x))
        times = dense_at_ends(max(how.steps, FEWEST_STEPS), self.last, self.first)
        states = SOLVERS["heun"](self.flow(labels, how), self.path(self.last).alpha * x, times)
        return self.spectrum.code(deque(states, 1).pop())

    @torch.no_grad()
    def complete(
        self,
        x: Tensor,
        keep: float,
        labels: Tensor | None = None,
        steps: Steps = Sampling.steps,
        shift: Shift = 1.0,
        guidance: Scale = 1.0,
        autoguidance: Scale = 1.0,
        precision: Precision = "auto",
    ) -> Tensor:
        if self.spec.form != "pictures":
            raise UserError("Only pictures can be completed, and this model draws points.")
        x, height = self.validate_input(x), self.shape[1]
        how = self._checked(
            Sampling(max(steps, FEWEST_STEPS), "ancestral", shift, guidance, autoguidance, precision)
        )
        is_known = torch.arange(height, device=x.device)[:, None] < kept_count(keep, height)
        return x.where(
            is_known, self._restored(inpaint(self.flow(labels, how), x, is_known, self._grid(how)))
        )

    def log_likelihood(self, x: Tensor, labels: Tensor | None = None) -> Tensor:
        """Of the flow without guidance, whatever the sampler."""
        if self.spec.form != "points" or self.code_size > MOST_COLUMNS:
            raise UserError(
                f"A flow's likelihood takes a backward pass for each number of an item, so it is "
                f"given only for points of up to {MOST_COLUMNS} columns."
            )
        x = self.standardise(self.validate_input(x))
        times = dense_at_ends(LIKELIHOOD_STEPS, self.last, self.first)
        nll = -log_density(self.flow(labels, Sampling()).velocity, x, times)
        return -self.standardise.restore_nll(nll)

    def flow(self, labels: Tensor | None, how: Sampling, jumps: dict[float, float] | None = None) -> Flow:
        """`jumps` maps a time to the next one, for a network that reads how far a step goes."""
        if self.condition_field and (labels is not None or not self.label_dropout):
            labels = required(labels)
        in_bf16 = how.precision == "auto" and self.spec["x"].is_photo and has_bf16(self.device.type)

        def output(x: Tensor, times: Tensor, labels: Tensor | None) -> Tensor:
            with torch.autocast(x.device.type, torch.bfloat16) if in_bf16 else nullcontext():
                strong = self.predictor(x, times, labels)
                if self.guide is None or how.autoguidance == 1:
                    return strong
                return self.guide.copy(x, times, labels).lerp(strong, how.autoguidance)

        def estimate(x: Tensor, t: float) -> tuple[Tensor, Tensor]:
            read = (t, jumps[t] - t if jumps else 0.0)[: self.times_read]
            mix, times = self.path(t), torch.stack([x.new_full(x.shape[:1], each) for each in read], 1)
            guided = output(x, times, labels if how.guidance else None)
            if labels is not None and how.guidance not in (0, 1):
                guided = output(x, times, None).lerp(guided, how.guidance)
            data, noise = self.prediction.estimates(mix, x, guided)
            if self.is_bounded and mix.sigma > LEAST_SIGMA_TO_CLIP and not jumps:
                data = data.clamp(-1, 1)
                noise = (x - mix.alpha * data) / mix.sigma
            return data, noise

        return Flow(self.path, estimate)

    def _states(self, z: Tensor, labels: Tensor | None, how: Sampling) -> Iterator[Tensor]:
        x, times = self.spectrum.noise(z), self._grid(how)
        yield x
        if how.method == "jump":
            yield from SOLVERS["euler"](self.flow(labels, how, dict(pairwise(times))), x, times)
            return
        flow = self.flow(labels, how)
        # Where the velocity is unknown at t = 1, the last step goes straight to the estimate of the data.
        states = SOLVERS[how.method](flow, x, times if self.last == 1 else times[:-1])
        for x in states:
            yield x
        if self.last < 1:
            yield flow.estimate(x, times[-2])[0]

    def _grid(self, how: Sampling) -> list[float]:
        shares = (shifted(step / how.steps, how.shift) for step in range(how.steps))
        return [*(self.first + (self.last - self.first) * share for share in shares), 1.0]

    def _last(self, states: Iterator[Tensor]) -> Tensor:
        return self._restored(deque(states, 1).pop())

    def _restored(self, x: Tensor) -> Tensor:
        return x.clamp(-1, 1) if self.is_bounded else self.standardise.restore(x)

    def _without_noise(self) -> Sampling:
        """The sampler's settings, for where a code alone must decide the item."""
        how = Sampling(**self.sampler)
        return replace(how, method=WITHOUT_NOISE.get(how.method, how.method), precision="32-true")

    def check_sampler(self) -> None:
        for name in self._idle(Sampling(**self.sampler)):
            del self.sampler[name]

    def _checked(self, how: Sampling) -> Sampling:
        """For keywords given in Python, which no config has checked."""
        how = how.validated()
        self._idle(how)
        return how

    def _idle(self, how: Sampling) -> list[str]:
        """The keys that mean nothing to this model. Those that the user chose are refused."""
        if how.method == "jump" and self.times_read == 1:
            raise UserError("sampler.method=jump needs model=mean_flow. Use euler, or leave it out.")
        needs = {}
        if how.guidance != 1 and not (self.condition_field and self.label_dropout):
            needs["guidance"] = "model.conditional=true, and model.label_dropout above 0"
        if how.autoguidance != 1 and self.guide is None:
            needs["autoguidance"] = "model.guide_steps above 0"
        for name, need in needs.items():
            no_effect(f"sampler.{name}", f"it needs a run with {need}")
        return list(needs)


class Diffusion(FlowMatching):
    """The same model. Its config chooses a path that preserves the variance, and a diffusion's sampler."""


def per_item(values: Tensor, x: Tensor) -> Tensor:
    """(N,), shaped to multiply the items `x`."""
    return values.view(-1, *[1] * (x.ndim - 1))
