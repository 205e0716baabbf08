"""Checkpoints of every released format open, give the same output, and resume."""

import math
from pathlib import Path

import pytest
import torch

import genexp
from genexp.models.protocols import Decodes, Discriminates, Translates
from genexp.runs.catalogue import built_in_configs
from tests.support import record

FIXTURES = sorted(Path(__file__).parent.glob("format_*/*.ckpt"))


def output_of(model):
    """From fixed inputs, and with no noise, whose stream may change with torch's version."""

    def wave(*shape):
        return torch.arange(2.0 * math.prod(shape)).sin().reshape(2, *shape)

    if isinstance(model, Translates):
        return model.translate(wave(*model.spec["a"].shape), z=wave(model.noise_size))
    labels = torch.tensor([[0], [1]]) if model.condition_field else None
    if isinstance(model, Decodes):
        return model.decode(wave(model.code_size), labels)
    x = wave(*model.spec["x"].shape)
    if isinstance(model, Discriminates):
        return model.discriminate(x, labels)
    return model.log_likelihood(x.ge(0) * 2.0 - 1, labels)  # black or white, so binarising draws nothing new


def test_every_model_has_a_fixture():
    assert {path.stem for path in FIXTURES} >= set(built_in_configs("model"))


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_it_gives_the_same_output_and_resumes(path, tmp_path):
    expected = torch.load(path.with_suffix(".pt"))
    torch.testing.assert_close(output_of(genexp.load(path)), expected, rtol=1e-4, atol=1e-5)
    assert record(genexp.resume(path, ["trainer.max_steps=3", f"out={tmp_path}"]))["step"] == 3
