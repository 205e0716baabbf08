import csv
import json
import shutil
import signal
from statistics import fmean, stdev

import pytest

import genexp
from genexp.sweeps.space import job_name
from tests.support import CENTRE, QUICK, ROOT, assert_same_training, checkpoint, launch, record, wait_for

RATES = ["-m", *CENTRE, "trainer.accelerator=cpu", "module.lr=0.001,0.3,0.03", "seed=0,1"]
LONGER = ["-m", *QUICK, "module.lr=0.001,0.01", "seed=0,1", "evaluation.score=swd"]
LONGER += ["trainer.max_steps=60", "trainer.val_check_interval=30"]


def table(sweep):
    with (sweep / "summary.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def figures(sweep):
    return [(row["rank"], row["module.lr"], row["mean"], row["spread"]) for row in table(sweep)]


@pytest.fixture(scope="module")
def rates(train):
    return train(*RATES)


@pytest.fixture(scope="module")
def unbroken(train):
    return train(*LONGER)


def test_a_sweep_ranks_its_settings_over_seeds(rates):
    rows = table(rates)
    assert [row["module.lr"] for row in rows] == ["0.3", "0.03", "0.001"]
    scores = [record(rates / f"module.lr=0.3,seed={seed}")["best"]["metrics"]["distance"] for seed in (0, 1)]
    assert (float(rows[0]["mean"]), float(rows[0]["spread"])) == (fmean(scores), stdev(scores))
    assert rows[0]["best_checkpoint"].endswith(f"seed={scores.index(min(scores))}/checkpoints/best.ckpt")


def test_the_page_holds_its_own_curves_and_samples(unbroken):
    page = (unbroken / "summary.html").read_text()
    assert page.count('src="data:image/png') == page.count("src=") == 3


def test_compare_gives_the_same_ranking_and_weighs_the_lead(rates, cli):
    ranking = json.loads(cli("compare", rates, "--json").out)
    assert [group["mean"] for group in ranking["groups"]] == [float(row["mean"]) for row in table(rates)]
    assert "module.lr=0.3 wins over module.lr=0.03" in ranking["verdict"]
    assert "one seed" in cli("compare", *rates.glob("*seed=0")).out


def test_a_lead_within_the_spread_is_called_so(train, cli):
    assert "within the seeds' spread" in cli("compare", train(*RATES, "module.lr=0.3,0.3001")).out


def test_runs_are_ranked_only_by_a_shared_score_on_the_same_data(rates, unbroken, train, cli):
    said = cli("compare", rates, train(*CENTRE, "data=grid")).out
    assert ("different data" in said, said.count("Best checkpoint")) == (True, 2)
    ranking = json.loads(
        cli("compare", rates, train(*QUICK, "trainer.max_steps=1", "evaluation.samples=1000"), "--json").out
    )
    assert ranking["score"] is None
    assert {group["rank"] for group in ranking["groups"]} == {None}


def test_a_failed_job_costs_only_itself(cli, tmp_path):
    result = cli("train", "-m", *CENTRE, "module.lr=-1,1e30,0.1", f"out={tmp_path}")
    assert result.code == 1
    rows = {row["module.lr"]: row for row in table(tmp_path)}
    assert rows["0.1"]["rank"] == "1"
    assert "not valid" in rows["-1"]["problems"]
    assert "diverged at step" in rows["1e+30"]["problems"]
    assert "diverged at step" in result.out


def test_a_missing_value_fails_only_its_job(cli, tmp_path):
    cli("train", "-m", *CENTRE, "data=folder,ring", f"out={tmp_path}")
    assert [(row["rank"], "needs a value" in row["problems"]) for row in table(tmp_path)] == [
        ("1", False),
        ("", True),
    ]


def test_a_repeated_seed_counts_once(rates, tmp_path, cli):
    for copy in "ab":
        shutil.copytree(rates / "module.lr=0.3,seed=0", tmp_path / copy)
    assert [group["seeds"] for group in json.loads(cli("compare", tmp_path, "--json").out)["groups"]] == [1]


def test_a_gan_and_a_vae_are_ranked_by_the_score_that_they_share(train):
    rows = table(train("-m", "model=gan,vae", "trainer.max_steps=2", "evaluation.samples=32"))
    assert [(row["rank"], row["score"]) for row in rows] == [("1", "swd"), ("2", "swd")]


def test_a_glob_is_swept_and_its_jobs_are_counted(cli, tmp_path):
    said = cli("train", "-m", *CENTRE, "data=glob([ring,grid])", f"out={tmp_path}").err
    assert "data=ring (job 2 of 2)" in said


def test_a_mistyped_sweep_leaves_its_folder_free(cli, tmp_path):
    assert "Did you mean 'module.lr'?" in cli("train", "-m", *CENTRE, "module.lrr=1,2", f"out={tmp_path}").err
    assert cli("train", "-m", *CENTRE, f"out={tmp_path}").code == 0


def test_a_users_text_stays_text(cli, tmp_path):
    cli("train", "-m", *CENTRE, "note='=1+1','<script>'", f"out={tmp_path}")
    assert {row["note"] for row in table(tmp_path)} == {"'=1+1", "<script>"}
    assert "<script>" not in (tmp_path / "summary.html").read_text()


def test_job_names_show_what_varied_and_stay_apart():
    assert (
        job_name(["model=gan", "module.lr=0.001", "seed=2"], ["module.lr", "seed"])
        == "module.lr=0.001,seed=2"
    )
    names = {job_name([f"p='{path}'"], ["p"]) for path in ("../a/b", "../a_b", "x" * 300, "y" + "x" * 300)}
    assert len(names) == 4
    assert all("/" not in name and len(name) < 140 for name in names)


def test_a_moved_sweep_is_extended_and_asks_for_trust_before_it_runs_other_code(rates, tmp_path, cli):
    moved = shutil.copytree(rates, tmp_path / "moved")
    assert "--trust" in cli("resume", moved, "trainer.max_steps=12").err
    refusals = {"module.lr=1 trainer.max_steps=12": "cannot change", "trainer.max_steps=10k": "not valid"}
    for changes, words in (refusals | {"data.batch_size=3": "no effect"}).items():
        assert words in cli("resume", moved, *changes.split(), "--trust").err
    assert cli("resume", moved, "trainer.max_steps=12", "--trust").code == 0
    assert [checkpoint(job)["step"] for job in moved.glob("module*")] == [12] * 6


@pytest.mark.posix
def test_a_sweep_that_is_stopped_and_killed_ends_with_the_table_of_an_unbroken_one(unbroken, tmp_path):
    def saved():
        return len(list(tmp_path.glob("*/checkpoints/last.ckpt")))

    process = launch("train", *LONGER, f"out={tmp_path}")
    wait_for(saved, process)
    process.send_signal(signal.SIGINT)
    assert f"genexp resume {tmp_path}\n" in process.communicate()[0]
    assert (process.returncode, saved() < 4) == (130, True)

    process = launch("resume", tmp_path, "--jobs", "2")
    wait_for(lambda: saved() > 1, process)
    process.terminate()
    assert "Traceback" not in process.communicate()[0]
    assert process.returncode == 143

    process = launch("resume", tmp_path)
    wait_for(lambda: saved() == 4, process)
    process.kill()
    process.communicate()

    first = tmp_path / "module.lr=0.001,seed=0" / "checkpoints" / "last.ckpt"
    written = first.stat().st_mtime_ns
    genexp.resume(tmp_path, jobs=1)
    assert first.stat().st_mtime_ns == written
    assert figures(tmp_path) == figures(unbroken)
    for job in unbroken.glob("module*"):
        assert_same_training(job, tmp_path / job.name)


def test_a_search_optimises_the_runs_score_and_outlives_a_failure(tmp_path, cli):
    pytest.importorskip("optuna")
    search = ["hydra/sweeper=optuna", "hydra.sweeper.n_trials=8", "module.lr=interval(-0.4,0.3)"]
    assert cli("train", "-m", *CENTRE, *search, f"out={tmp_path}").code == 1
    rows = table(tmp_path)
    assert len(rows) == 8
    assert rows[-1]["problems"]
    assert f"module.lr: {rows[0]['module.lr']}" in (tmp_path / "optimization_results.yaml").read_text()
    cli("resume", tmp_path, "--trust")
    assert table(tmp_path) == rows


@pytest.mark.posix
def test_a_requeued_slurm_job_continues(train, monkeypatch):
    pytest.importorskip("submitit")
    monkeypatch.chdir(ROOT)
    job = [*CENTRE, "model.fault=requeue", "trainer.log_every_n_steps=1"]
    run = train("-m", *job, "model.fault_step=4", "hydra/launcher=submitit_local") / "job"
    assert "Resuming at step 4" in (run / "train.log").read_text()
    assert_same_training(run, train(*job))


def test_a_refused_change_leaves_a_sweep_as_it_was(rates, tmp_path, cli):
    sweep = shutil.copytree(rates, tmp_path / "sweep")
    before = {path: path.read_bytes() for path in sweep.rglob("*") if path.is_file()}
    for change in ("evaluation.score=distanc", "data.count=900", "data.flip=true", "module.optimizer=adam"):
        assert cli("resume", sweep, "trainer.max_steps=12", change, "--trust").code == 1
    assert before == {path: path.read_bytes() for path in sweep.rglob("*") if path.is_file()}


def test_a_sweep_whose_every_job_is_refused_leaves_nothing(cli, tmp_path):
    result = cli("train", "-m", *CENTRE, "seed=0,1", "evaluation.score=distanc", f"out={tmp_path / 'sweep'}")
    assert (result.code, "Did you mean 'distance'?" in result.err, list(tmp_path.iterdir())) == (1, True, [])


def test_a_killed_worker_costs_only_its_job(cli, tmp_path):
    job = [*CENTRE, "model.fault=kill", "model.fault_step=9,97,98", "trainer.val_check_interval=4"]
    assert cli("train", "-m", "-j", "2", *job, f"out={tmp_path}").code == 1
    assert [row["problems"][:59] for row in table(tmp_path)] == [
        *["", ""],
        "model.fault_step=9: failed. Its process was killed, as happ",
    ]
    assert checkpoint(tmp_path / "model.fault_step=9")["step"] == 8


def test_a_job_that_ran_out_of_time_is_shown_so(cli, tmp_path):
    job = [*CENTRE, "trainer.max_time='00:00:00:00','00:01:00:00'", "trainer.log_every_n_steps=1"]
    result = cli("train", "-m", *job, f"out={tmp_path}")
    assert "out of time at step 1 of 10" in result.out
    assert "Not all runs have finished" in result.out
    assert "out of time" in table(tmp_path)[1]["problems"]


def test_jobs_that_failed_early_are_listed_beside_several_data_sets(cli, tmp_path):
    cli("train", "-m", *CENTRE, "data=ring,grid,tones", f"out={tmp_path}")
    assert "data=tones: failed" in cli("compare", tmp_path).out


@pytest.mark.parametrize(("rate", "label"), [(9, "0.1"), (0.5, "0.1, then 0.5 from step 10")])
def test_a_score_is_credited_to_the_settings_that_reached_it(train, cli, rate, label):
    run = genexp.resume(train(*CENTRE), f"module.lr={rate} trainer.max_steps=14", trust=True)
    groups = json.loads(cli("compare", run, train(*CENTRE, "module.lr=0.2"), "--json").out)["groups"]
    assert {str(group["values"]["module.lr"]) for group in groups} == {label, "0.2"}
