"""The `sampler` section, in training and on a trained run."""

import json
import subprocess
import sys

import numpy as np
import pytest
import torch

import genexp
from tests.support import ROOT, record, visible

SPRAY = (f"--config-dir={ROOT / 'tests' / 'conf'}", "model=centre", "model._target_=toy_models.Spray")
SPRAY += ("evaluation.score=swd", "evaluation.samples=64", "trainer.max_steps=1")


@pytest.fixture(scope="module")
def run(train):
    return train(*SPRAY, "sampler.spread=50")


def test_training_scores_with_it_and_the_run_keeps_it(train, run):
    assert record(run)["metrics"]["swd"] > 10 * record(train(*SPRAY))["metrics"]["swd"]
    model = genexp.load(run, trust=True)
    torch.testing.assert_close(model.sample(9, seed=0), 25 * model.sample(9, seed=0, spread=2))


def test_every_way_in_overrides_it(run, cli, tmp_path):
    model = genexp.load(run, trust=True, overrides={"sampler": {"spread": 2}})
    cli("sample", run, "--trust", "sampler.spread=2", "-n", 9, "--seed", 0, "--out", tmp_path)
    np.testing.assert_allclose(np.loadtxt(*visible(tmp_path), delimiter=","), model.sample(9, seed=0), 1e-6)
    result = cli("evaluate", run, "--trust", "--json", "sampler.spread=2", "evaluation.samples=64")
    assert json.loads(result.out)["metrics"]["swd"] < record(run)["metrics"]["swd"] / 10
    assert genexp.load(run, trust=True, overrides=["model.fault_step=7"]).fault_step == 7


@pytest.mark.parametrize(
    ("override", "words"), [("sampler.spred=2", "'spread'"), ("sampler.spread=x", "number")]
)
def test_a_wrong_key_or_value_is_refused_in_training_and_after(train, run, override, words):
    with pytest.raises(genexp.UserError, match=words):
        train(*SPRAY, override)
    with pytest.raises(genexp.UserError, match=words):
        genexp.load(run, trust=True, overrides=[override])


def test_one_sample_costs_four_and_is_the_first_of_any_number(run):
    model = genexp.load(run, trust=True)
    first = model.sample(1, seed=3)
    assert model.drawn == 4
    many = model.sample(600, seed=3)
    assert len(many.unique(dim=0)) == 600 and torch.equal(many[:1], first)
    for n in (5, 70, 257):
        assert torch.equal(model.sample(n, seed=3), many[:n])
    assert torch.equal(torch.cat([x for x, _ in model.sample_blocks(600, seed=3, first=66)]), many[66:])


def test_a_released_run_draws_whole_blocks_as_it_did():
    path = ROOT / "tests" / "runs" / "format_1" / "gmm.ckpt"
    sizes = [len(x) for x, _ in genexp.load(path).sample_blocks(300)]
    assert sizes == [256, 44]


def test_sampling_without_overrides_does_not_import_hydra(tmp_path):
    code = (
        "import sys; from genexp.cli.main import main; main(sys.argv[1:]); sys.exit('hydra' in sys.modules)"
    )
    path = ROOT / "tests" / "runs" / "format_1" / "pixel_cnn.ckpt"
    flags = ["-n", "1", "--temperature", "0.5", "--out", tmp_path]
    subprocess.run([sys.executable, "-c", code, "sample", path, *flags], check=True)


def test_evaluate_takes_a_typed_metric_without_trust_and_shows_what_real_items_score(cli):
    path = ROOT / "tests" / "runs" / "format_1" / "gan.ckpt"
    metric = "+evaluation.metrics.gap_of_means._target_=tests.evaluation.test_registry.MeanGap"
    result = json.loads(cli("evaluate", path, metric, "evaluation.samples=16", "--json").out)
    assert abs(result["real"]["gap_of_means"]) < abs(result["metrics"]["gap_of_means"])
    assert "no effect" in cli("evaluate", path, "data.batch_size=3").err
