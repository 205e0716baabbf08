"""The example under docs/ gets what a built-in model gets."""

import os

import pytest

import genexp
from tests.support import CENTRE, ROOT, launch, record

FLOW = [f"--config-dir={ROOT / 'docs' / 'example'}", "model=flow", "data=moons"]


def test_it_learns_and_gets_scores_figures_and_sweeps(train):
    sweep = train("-m", *FLOW, "module.lr=0,0.01", "trainer.max_steps=400", "trainer.val_check_interval=400")
    untrained, trained = (record(sweep / f"module.lr={lr}")["metrics"]["swd"] for lr in (0, 0.01))
    assert trained < untrained / 2  # even untrained, it has the mean and variance of the data
    assert list((sweep / "module.lr=0.01" / "samples" / "samples").iterdir())
    assert genexp.load(sweep / "module.lr=0.01", trust=True).sample(5).shape == (5, 2)


def test_a_trusted_run_finds_its_code_from_any_folder(train, tmp_path):
    run, bare = train(*FLOW, "trainer.max_steps=1"), os.environ | {"PYTHONPATH": ""}
    drawing = launch("sample", run, "--trust", "--out", tmp_path, env=bare)
    assert "Wrote 64" in drawing.communicate()[0]


@pytest.mark.gpu
def test_it_is_captured(train):
    run = train(*FLOW, "trainer.accelerator=gpu", "trainer.max_steps=10")
    assert "captured as a CUDA graph" in (run / "train.log").read_text()


def test_a_stopped_runs_hint_asks_for_trust(cli, tmp_path):
    fault = ["model.fault=diverge", "model.fault_step=8", "trainer.val_check_interval=2"]
    assert f"resume {tmp_path} --trust" in cli("train", *CENTRE, *fault, f"out={tmp_path}").err
