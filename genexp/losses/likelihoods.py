"""Likelihoods of pixels, symbols and points, and the observation models P(x | output) built on them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Literal

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from genexp.data.batches import to_model_range
from genexp.data.quantise import nearest_colour
from genexp.data.spec import Field
from genexp.errors import UserError
from genexp.losses.gaussian import log_density, rsample

ObservationName = Literal["auto", "bernoulli", "gaussian", "categorical"]
GREY_LEVEL = 2 / 255  # the step between two of a picture's 256 values
PSEUDOCOUNT = 1.0  # as if one more item had been seen, spread over all values


class _Softplus(torch.autograd.Function):
    """log(1 + exp x) = max(x, 0) - log sigmoid |x|."""

    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        ctx.save_for_backward(x)
        return x.relu().sub_(x.abs().sigmoid_().log_())

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Tensor:
        return ctx.saved_tensors[0].sigmoid() * gradient


def softplus(x: Tensor) -> Tensor:
    # On a CPU torch's own spends five times as long, in log1p. On a GPU it is one kernel.
    return _Softplus.apply(x) if x.is_cpu else F.softplus(x)


def binarise(x: Tensor) -> Tensor:
    """Dynamic binarisation: 1 or 0, drawn anew each time, with the grey level as the chance of 1."""
    return torch.empty_like(x).uniform_(-1, 1).lt_(x)


def categorical_nll(logits: Tensor, classes: Tensor, dim: int = -1) -> Tensor:
    """-log softmax(logits)[class]. `classes` lacks `dim`, which counts from the end; the rest broadcast."""
    log_p = logits.log_softmax(dim, dtype=torch.promote_types(logits.dtype, torch.float32))
    log_p, index = torch.broadcast_tensors(log_p, classes.unsqueeze(dim))
    return -log_p.gather(dim, index.narrow(dim, 0, 1)).squeeze(dim)


def discretised_gaussian_nll(error: Tensor, sigma: Tensor, levels: Tensor) -> Tensor:
    """-log P of each of the 256 `levels`, which lies `error` above the mean, in float64.

    Each level takes what rounds to it, and the first and last take the tails as well.
    """
    low = (error.double() - GREY_LEVEL / 2).masked_fill(levels == 0, -1e3) / sigma
    high = (error.double() + GREY_LEVEL / 2).masked_fill(levels == 255, 1e3) / sigma
    # The normal CDF is precise only in its lower tail, so intervals above the mean are mirrored.
    log_low = torch.special.log_ndtr(torch.minimum(low, -high))
    log_high = torch.special.log_ndtr(torch.minimum(high, -low))
    return -(log_high + torch.log(-torch.expm1(log_low - log_high)))


class HasPalette(nn.Module):
    """Holds the data's colours, (K, C) in [-1, 1]."""

    colours: Tensor
    data_buffers = ("colours",)

    def __init__(self, field: Field) -> None:
        super().__init__()
        self.register_buffer("colours", to_model_range(torch.tensor(field.palette, dtype=torch.uint8)))

    def indices(self, pictures: Tensor) -> Tensor:
        """(N, C, H, W) -> each pixel's nearest colour, (N, H, W)."""
        return nearest_colour(pictures, self.colours)


class Observation(nn.Module, ABC):
    """P(x | output), for an `output` of `shape`. Dimensions before an item's own broadcast."""

    shape: tuple[int, ...]

    def observe(self, x: Tensor) -> Tensor:
        """The items whose probability is modelled, which may be a random function of `x`."""
        return x

    def expected(self, x: Tensor) -> Tensor:
        """The mean of `observe(x)`."""
        return x

    @abstractmethod
    def nll(self, output: Tensor, observed: Tensor) -> Tensor:
        """-log P(observed | output) for each item, in fp32."""

    @abstractmethod
    def pairwise_nll(self, outputs: Tensor, observed: Tensor) -> Tensor:
        """`nll` of N items under each of K outputs, (N, K), by matrix products."""

    @abstractmethod
    def fit(self, x: Tensor) -> Tensor:
        """The one output that best explains all of `x`, with nothing ruled out."""

    @abstractmethod
    def typical(self, output: Tensor) -> Tensor:
        """The item that `output` stands for, free of noise."""

    def sample(self, output: Tensor) -> Tensor:
        """Pictures are shown without the noise of each pixel, as is usual: it would only hide them."""
        return self.typical(output)


class Bernoulli(Observation):
    """Each pixel is black or white, drawn anew each time with its grey level as the chance of white."""

    def __init__(self, field: Field) -> None:
        super().__init__()
        self.shape = field.shape

    def observe(self, x: Tensor) -> Tensor:
        return binarise(x)

    def expected(self, x: Tensor) -> Tensor:
        return (x + 1) / 2

    def nll(self, output: Tensor, observed: Tensor) -> Tensor:
        # Cross-entropy with a target of 0 or 1 is softplus(logit) or softplus(-logit): fewer kernels.
        return softplus(output * torch.rsub(observed, 1, alpha=2)).sum((-3, -2, -1))

    def pairwise_nll(self, outputs: Tensor, observed: Tensor) -> Tensor:
        logits = outputs.flatten(1)
        return softplus(logits).sum(1) - observed.flatten(1) @ logits.T

    def fit(self, x: Tensor) -> Tensor:
        return ((self.expected(x).sum(0) + PSEUDOCOUNT / 2) / (len(x) + PSEUDOCOUNT)).logit()

    def typical(self, output: Tensor) -> Tensor:
        return (output / 2).tanh()  # 2 sigmoid - 1


class Gaussian(Observation):
    """x ~ N(mu, sigma^2), with both mu and sigma in the output.

    Noise spreads each of a picture's 256 values over its own interval. The density there, times the
    interval's width, bounds the probability of the picture itself from below.
    """

    def __init__(self, field: Field) -> None:
        super().__init__()
        self.shape = (2 * field.shape[0], *field.shape[1:])
        self.is_picture = field.kind == "picture"
        self.item_dims = tuple(range(-len(field.shape), 0))
        self.log_volume = math.prod(field.shape) * math.log(GREY_LEVEL) if self.is_picture else 0.0
        # With no floor, the loss falls without end wherever the data is constant.
        self.least_log_var = 2 * math.log(GREY_LEVEL if self.is_picture else 1e-3)

    def mean_and_log_var(self, output: Tensor) -> tuple[Tensor, Tensor]:
        mean, log_var = output.float().chunk(2, self.item_dims[0])
        return mean, softplus(log_var - self.least_log_var) + self.least_log_var

    def observe(self, x: Tensor) -> Tensor:
        return x + torch.empty_like(x).uniform_(-GREY_LEVEL / 2, GREY_LEVEL / 2) if self.is_picture else x

    def nll(self, output: Tensor, observed: Tensor) -> Tensor:
        return -self.log_volume - log_density(observed, *self.mean_and_log_var(output)).sum(self.item_dims)

    def pairwise_nll(self, outputs: Tensor, observed: Tensor) -> Tensor:
        if outputs.is_mps:  # which has no float64
            return self.pairwise_nll(outputs.cpu(), observed.cpu()).to(outputs.device)
        # (x - mu)^2 is multiplied out, and in fp32 its terms would cancel to noise when sigma is small.
        mean, log_var = (part.flatten(1).double() for part in self.mean_and_log_var(outputs))
        x, precision = observed.flatten(1).double(), (-log_var).exp()
        at_zero = log_density(torch.zeros_like(mean), mean, log_var).sum(1)
        return (x.square() @ precision.T / 2 - x @ (mean * precision).T - at_zero - self.log_volume).float()

    def fit(self, x: Tensor) -> Tensor:
        variance, mean = torch.var_mean(x, dim=0, correction=0)
        return torch.cat([mean, (variance + math.exp(self.least_log_var)).log()])

    def typical(self, output: Tensor) -> Tensor:
        mean, _ = output.chunk(2, self.item_dims[0])
        return mean.clamp(-1, 1) if self.is_picture else mean

    def sample(self, output: Tensor) -> Tensor:
        return self.typical(output) if self.is_picture else rsample(*self.mean_and_log_var(output))


class Categorical(HasPalette, Observation):
    """Each pixel is one of the palette's colours."""

    def __init__(self, field: Field) -> None:
        super().__init__(field)
        self.shape = (len(field.palette), *field.shape[1:])

    def nll(self, output: Tensor, observed: Tensor) -> Tensor:
        return categorical_nll(output, self.indices(observed), dim=-3).sum((-2, -1))

    def pairwise_nll(self, outputs: Tensor, observed: Tensor) -> Tensor:
        return -self.one_hot(observed).flatten(1) @ outputs.log_softmax(1).flatten(1).T

    def fit(self, x: Tensor) -> Tensor:
        counts = sum(self.one_hot(part).sum(0) for part in x.split(16))
        return torch.log(counts + x.new_full(self.shape, PSEUDOCOUNT / len(self.colours)))

    def one_hot(self, x: Tensor) -> Tensor:
        return x.new_zeros(len(x), *self.shape).scatter_(1, self.indices(x).unsqueeze(1), 1)

    def typical(self, output: Tensor) -> Tensor:
        return self.colours[output.argmax(-3)].movedim(-1, -3)


def observation_for(field: Field, name: ObservationName) -> Observation:
    """`auto` is categorical for a palette, Bernoulli for grey pictures, and Gaussian for the rest."""
    if name == "auto":
        is_grey = field.kind == "picture" and field.shape[0] == 1
        name = "categorical" if field.palette else "bernoulli" if is_grey else "gaussian"
    if name != "gaussian" and field.kind != "picture":
        raise UserError(
            f"model.observation={name} needs pictures. For points, use model.observation=gaussian."
        )
    if name == "categorical" and not field.palette:
        raise UserError("model.observation=categorical needs a palette. Add data.colours=16, for example.")
    kinds: dict[str, Callable[[Field], Observation]] = {
        "bernoulli": Bernoulli,
        "gaussian": Gaussian,
        "categorical": Categorical,
    }
    return kinds[name](field)
