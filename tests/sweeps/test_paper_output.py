"""From a sweep to a paper's table."""

import csv
import json

import numpy as np
import pytest
from scipy.stats import ttest_ind

import genexp
from genexp.sweeps.intervals import difference
from tests.support import CENTRE, QUICK


@pytest.fixture(scope="module")
def sweep(train):
    return train(
        "-m", *CENTRE, "data.count=250", "module.lr=0.1,0.01", "seed=0,1,2", "trainer.val_check_interval=5"
    )


@pytest.mark.parametrize("seed", range(4))
def test_the_interval_is_welchs(seed):
    rng = np.random.default_rng(seed)
    ours, theirs = rng.normal(1, 3, 2 + seed).tolist(), rng.normal(0, 1, 3).tolist()
    assert difference(ours, theirs)[1:] == pytest.approx(
        ttest_ind(ours, theirs, equal_var=False).confidence_interval()
    )


def test_the_test_split_is_scored_once_and_set_against_a_baseline(sweep, monkeypatch):
    frame = genexp.compare(sweep, split="test", baseline={"module.lr": 1e-2}, trust=True)
    ours, theirs = (
        [genexp.evaluate(job, trust=True)["metrics"]["distance"] for job in sweep.glob(f"module.lr={rate},*")]
        for rate in (0.1, 0.01)
    )
    assert frame["module.lr"].tolist() == [0.1, 0.01]
    assert frame.loc[0, ["distance_difference", "distance_low", "distance_high"]].tolist() == pytest.approx(
        difference(ours, theirs)
    )
    assert (frame["seconds"] >= 0).all()
    monkeypatch.setattr("genexp.sweeps.scoring.evaluate", None)
    assert genexp.compare(sweep, split="test")["distance_mean"].equals(frame["distance_mean"])


def test_out_writes_every_form(sweep, cli, tmp_path):
    assert cli("compare", sweep, "--baseline", "module.lr=0.01", "--out", tmp_path).code == 0
    with (tmp_path / "runs.csv").open(encoding="utf-8-sig") as file:
        assert sorted((row["module.lr"], row["seed"]) for row in csv.DictReader(file))[-1] == ("0.1", "2")
    assert (tmp_path / "curves.pdf").read_bytes().startswith(b"%PDF")
    assert (tmp_path / "summary.tex").read_text().count(r"$\pm$") == 2
    assert "| 2 | 0.01 |" in (tmp_path / "summary.md").read_text()
    assert "must name one row" in cli("compare", sweep, "--baseline", "module.lr=5").err


def test_a_users_text_stays_text_in_latex_and_markdown(train, cli, tmp_path):
    sweep = train("-m", *CENTRE, "data.count=250", r"note='\input{x}_%','a|<b>'")
    cli("compare", sweep, "--out", tmp_path)
    assert r"\textbackslash{}input\{x\}\_\%" in (tmp_path / "summary.tex").read_text()
    assert r"a\|\<b\>" in (tmp_path / "summary.md").read_text()


def test_evaluate_sweeps_over_settings_without_training(train, cli):
    run = train(*QUICK, "trainer.max_steps=2")
    ranking = json.loads(
        cli("evaluate", run, "-m", "evaluation.samples=20,40", "--score", "swd,chamfer", "--json").out
    )
    by_count = {
        group["values"]["evaluation.samples"]: group["scores"]["chamfer"]["mean"]
        for group in ranking["groups"]
    }
    assert by_count == {
        n: genexp.evaluate(run, f"evaluation.samples={n}")["metrics"]["chamfer"] for n in (20, 40)
    }
    assert len(list(run.glob("evaluations/test-*.json"))) == 2
