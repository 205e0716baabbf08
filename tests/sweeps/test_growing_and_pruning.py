"""Sweeps that grow in place, keys that only some cells have, and --prune."""

import json
import shutil

import pytest
import yaml

import genexp
from tests.support import CENTRE, QUICK, assert_same_training, record
from tests.sweeps.test_sweep import table

JOB = ["-m", *CENTRE, "trainer.accelerator=cpu", "data.count=250"]
RATES = [0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001, 0.0005]
PRUNED = [*JOB, "--prune", "trainer.val_check_interval=2", "seed=0,1"]


def stamps(sweep):
    return {path.parts[-3]: path.stat().st_mtime_ns for path in sweep.glob("*/checkpoints/last.ckpt")}


def test_more_values_and_seeds_run_only_the_missing_cells(cli, tmp_path):
    assert cli("train", *JOB, "module.lr=0.1,0.01", f"out={tmp_path}").code == 0
    before = stamps(tmp_path)
    assert cli("train", *JOB, "seed=0,1", "module.lr=1e-2,0.1,0.2", f"out={tmp_path}").code == 0
    assert (len(stamps(tmp_path)), before.items() <= stamps(tmp_path).items()) == (6, True)
    assert [(row["module.lr"], row["seeds"]) for row in table(tmp_path)] == [
        (lr, "2") for lr in ("0.2", "0.1", "0.01")
    ]

    before, stored = stamps(tmp_path), (tmp_path / "sweep.yaml").read_text()
    for command, words in {
        "seed=0,1 module.lr=0.1,0.2": "has module.lr=0.01",
        "seed=0,1 module.lr=0.01,0.1,0.2 data.batch_size=3": "has data.batch_size=64",
        "seed=0,1 module.lr=0.01,0.1,0.2,-1": "not valid",
    }.items():
        result = cli("train", *JOB, *command.split(), f"out={tmp_path}")
        assert (result.code, words in result.err) == (1, True), result.err
    assert cli("resume", tmp_path, "--trust").code == 0
    assert (stamps(tmp_path), (tmp_path / "sweep.yaml").read_text()) == (before, stored)


def test_a_key_that_only_some_cells_have_gives_each_job_once(train):
    varied = ["regulariser=none,r1", "model.regulariser.gamma=0.1,10", "trainer.limit_val_batches=0"]
    sweep = train("-m", *QUICK, *varied, "trainer.max_steps=1")
    with_gamma = {f"regulariser=r1,model.regulariser.gamma={gamma}" for gamma in (0.1, 10)}
    assert set(stamps(sweep)) == {"regulariser=none", *with_gamma}


def test_a_job_that_is_continued_stays_in_its_row(train, cli):
    sweep = train(*JOB, "module.lr=0.1,0.01", "seed=0,1")
    genexp.resume(sweep / "module.lr=0.01,seed=1", "trainer.max_steps=12", trust=True)
    assert [group["seeds"] for group in json.loads(cli("compare", sweep, "--json").out)["groups"]] == [2, 2]
    assert "10 to 12" in cli("compare", sweep).out


@pytest.fixture(scope="module")
def pruned(train):
    return train(*PRUNED, f"module.lr={','.join(map(str, RATES))}")


def test_losers_stop_early_with_their_seeds_and_a_survivor_equals_its_twin(pruned, train):
    rows = table(pruned)
    assert [float(row["module.lr"]) for row in rows] == RATES
    assert [row["pruned_at"] for row in rows] == ["", "", "4", *["2"] * 6]
    for rate, row in zip(RATES, rows, strict=True):
        steps = {record(pruned / f"seed={seed},module.lr={rate}")["step"] for seed in (0, 1)}
        assert steps == {int(row["pruned_at"] or 10)}
    twin = train(*JOB[1:], "trainer.val_check_interval=2", "module.lr=0.1", "seed=1")
    assert_same_training(pruned / "seed=1,module.lr=0.1", twin)
    assert record(pruned / "seed=1,module.lr=0.1")["validations"] == record(twin)["validations"]


def test_a_pruned_sweep_resumes_to_the_same_table(pruned, tmp_path, cli):
    sweep = shutil.copytree(pruned, tmp_path / "sweep")
    for name in ("seed=0,module.lr=0.2", "seed=1,module.lr=0.05", "seed=1,module.lr=0.001"):
        shutil.rmtree(sweep / name)
    assert cli("resume", sweep, "--trust").code == 0
    figures = [[(row["mean"], row["pruned_at"]) for row in table(each)] for each in (sweep, pruned)]
    assert figures[0] == figures[1]


def test_a_search_prunes_and_grows_as_if_it_had_been_asked_for_more_at_once(train, cli):
    pytest.importorskip("optuna")
    search = [*PRUNED[:-1], "hydra/sweeper=optuna", "module.lr=tag(log,interval(1e-3,0.3))"]
    whole, grown = (train(*search, f"hydra.sweeper.n_trials={count}") for count in (8, 5))
    assert cli("train", *search, "hydra.sweeper.n_trials=8", f"out={grown}").code == 0
    assert [row["mean"] for row in table(grown)] == [row["mean"] for row in table(whole)]
    assert any(row["pruned_at"] for row in table(whole))
    best = yaml.safe_load((whole / "optimization_results.yaml").read_text())
    assert best["best_params"]["module.lr"] == max(float(row["module.lr"]) for row in table(whole))
