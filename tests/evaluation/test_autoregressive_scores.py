import math
from functools import partial

import numpy as np
import pytest
import torch

from genexp.data.dataset import Dataset, Table
from genexp.data.spec import DataSpec, Field
from genexp.evaluation import report
from genexp.evaluation.context import EvalContext
from genexp.evaluation.figures import completions
from genexp.evaluation.media import Sound
from genexp.evaluation.metrics import registry
from genexp.evaluation.settings import EvaluationSettings
from genexp.models import Model, PixelModel, WaveNet
from genexp.models.autoregressive.wavenet import from_mu_law
from genexp.networks import RowLstm


def context_of(make, spec, arrays, held_out):
    torch.manual_seed(0)
    rows = np.arange(len(arrays["x"]))
    splits = {"train": rows[:-held_out], "val": rows[-held_out:], "test": rows[:0]}
    settings = EvaluationSettings(score="bits_per_pixel", samples=64)
    return EvalContext(make(spec).eval(), Dataset(spec, [Table(arrays, splits)], ""), "val", settings)


def pictures():
    """Red is 0 in three quarters of the training pixels, green in half, blue in all. Held out, all are 0."""
    x = np.zeros((2010, 3, 4, 4), np.uint8)
    x[:-10, 0, :1] = x[:-10, 1, :2] = 200
    spec = DataSpec("pictures", {"x": Field("picture", (3, 4, 4))})
    return context_of(partial(PixelModel, network=partial(RowLstm, hidden=4)), spec, {"x": x}, 10)


def sounds():
    """A walk round four classes that moves on or stays by a coin's toss: 2 bits alone, 1 given the last."""
    classes = 100 + np.random.default_rng(0).integers(2, size=(440, 256)).cumsum(1) % 4
    lengths = np.tile([256, 100], 220)
    x = from_mu_law(torch.tensor(classes)).numpy() * (np.arange(256) < lengths[:, None])
    spec = DataSpec("sound", {"x": Field("sound", (1, 256), sample_rate=400)})
    return context_of(partial(WaveNet, layers=2, width=4), spec, {"x": x[:, None], "length": lengths}, 40)


@torch.no_grad()
def test_picture_scores_are_one_likelihood_in_several_units_beside_the_training_frequencies():
    context = pictures()
    scores = report.scores(context)
    nats = -context.model.log_likelihood(context.take(10)["x"]).mean().item()
    assert scores == pytest.approx(
        {
            "log_likelihood": -nats,
            "nats_per_pixel": nats / 16,
            "bits_per_pixel": nats / 16 / math.log(2),
            "bits_per_dim": nats / 48 / math.log(2),
            "frequency_bits_per_pixel": -math.log2(24001 * 16001 * 32001 / 32256**3),
        }
    )


@torch.no_grad()
def test_sound_scores_weigh_each_real_sample_once_and_the_baselines_find_the_entropy():
    context = sounds()
    scores, batch = report.scores(context), context.take(40)
    clips = [x[None, :, :length] for x, length in zip(batch["x"], batch["length"], strict=True)]
    nats = -sum(context.model.log_likelihood(clip).item() for clip in clips)
    assert scores["nats_per_sample"] == pytest.approx(nats / (20 * 356))
    assert scores["frequency_bits_per_sample"] == pytest.approx(2, abs=0.02)
    assert scores["markov_bits_per_sample"] == pytest.approx(1, abs=0.02)


def test_figures_show_completions():
    sheets = completions.figures(pictures())
    assert [sheet.size for sheet in sheets.values()] == [(8 * 6 + 2, 6 * 6 + 2)] * 2
    clips = completions.figures(sounds())
    assert isinstance(clips["continuations"], Sound)
    assert np.array_equal(clips["continuations"].wave[:128], clips["originals"].wave[:128])
    assert not np.array_equal(clips["continuations"].wave[128:256], clips["originals"].wave[128:256])


def test_other_models_get_nothing():
    context = pictures()
    context.model = Model(context.data.spec)
    assert completions.figures(context) == {} and registry.applicable(context) == []
