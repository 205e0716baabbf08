"""`genexp train` as it is typed, mistakes included."""

import numpy as np
import pytest
import torch
import yaml

import genexp
from genexp.config.compose import argument_parser, composing
from genexp.runs.catalogue import built_in_configs
from genexp.training.settings import Settings
from tests.support import CENTRE, QUICK, checkpoint, record


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("model=gna", "Did you mean 'gan'?"),
        ("data=mnsit", "Did you mean 'mnist'?"),
        ("trainer.max_step=5", "Did you mean 'trainer.max_steps'?"),
        ("trainer.max_epochs=5", "Did you mean 'trainer.max_steps'?"),
        ("+trainer.max_step=5", "Did you mean 'trainer.max_steps'?"),
        ("batch_size=5", "Did you mean 'data.batch_size'?"),
        ("data.path=horses", "data=folder"),
        ("trainer.max_time=10m", "DD:HH:MM:SS"),
        ("+lr=3", "Set module.lr instead"),
        ("model=vae model.betta=2", "Did you mean 'model.beta'?"),
        ("model=vae +model.betta=2", "Did you mean 'model.beta'?"),
        ("model=vae model.beta=-1", "model.beta=-1 is not valid: it should be greater than or equal to 0"),
        ("module.lr=-1", "module.lr=-1 is not valid"),
        ("module.updates.generator.repeats=0", "module.updates.generator.repeats=0 is not valid"),
        ("module.optimizer=adan", "Did you mean 'adam'?"),
        ("data.batch_size=0", "data.batch_size=0 is not valid"),
        ("trainer.precision=16-mixed", "Did you mean 'bf16-mixed'?"),
        ("trainer.num_nodes=2", "torchrun"),
        ("model=wavenet data=ring", "Models that suit this data: autoencoder"),
        ("model=vae objective=hinge", "no choice of objective"),
        ("model=gan network=row_lstm", "model.network cannot be a RowLstm"),
        ("data=folder", "data.path needs a value"),
        ("model=vae evaluation.score=elbow", "Did you mean 'elbo'?"),
        ("model=vae +module.updates.vea.lr=1", "Did you mean 'module.updates.vae'?"),
        ("seed=0,1", "Add -m"),
        ("vae", "KEY=VALUE"),
        ("init_from=nowhere", "does not exist"),
        ("module.lr=1 module.updates.generator.lr=1 module.updates.discriminator.lr=1", "no effect"),
    ],
)
def test_a_mistake_is_refused_before_training_in_one_message(cli, tmp_path, arguments, words):
    result = cli("train", *arguments.split(), f"out={tmp_path / 'run'}")
    assert result.code == 1
    assert words in result.err
    assert len(result.err.splitlines()) == 1
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("name", built_in_configs("experiment"))
def test_every_experiment_composes(name):
    overrides = [f"experiment={name}", "++data.path=anywhere"]
    with composing(argument_parser("train").parse_args(overrides)) as composer:
        settings = composer.run(lambda config, _: Settings.of(config))
    assert all(settings.module.of(update).lr > 0 for update in settings.module.updates)


@pytest.mark.parametrize(
    "name", ["照片", "café", "photos (1)", "mum's", "2024_01", "a,b", "[x]=#&", "~/pics"]
)
def test_paths_need_only_the_shells_quoting(cli, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    place = tmp_path / name.replace("~", "home")
    place.mkdir(parents=True)
    np.save(place / "x.npy", np.random.default_rng(0).integers(0, 256, (4, 8, 8), "uint8"))
    quick = ["model=vae", "trainer.max_steps=1", "trainer.limit_val_batches=0"]
    assert cli("train", *quick, "data=folder", f"data.path={name}/x.npy", f"out={name}").code == 0
    assert yaml.safe_load((place / "config.yaml").read_text("utf-8"))["data"]["path"] == str(place / "x.npy")


def test_a_folder_that_holds_a_run_is_never_overwritten(cli, train):
    run = train(*CENTRE)
    before = {path: path.read_bytes() for path in run.rglob("*") if path.is_file()}
    for flags in ([], ["-m"]):
        result = cli("train", *flags, *CENTRE, "seed=1", f"out={run}")
        assert (result.code, "genexp resume" in result.err) == (1, True)
    assert before == {path: path.read_bytes() for path in run.rglob("*") if path.is_file()}


def test_without_out_each_run_gets_a_new_folder_and_is_told_what_to_type_next(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    said = [cli("train", *QUICK, "trainer.max_steps=1").err for _ in range(2)]
    runs = sorted(path.relative_to(tmp_path) for path in tmp_path.glob("*/*"))
    assert [f"genexp sample {run} " in text for run, text in zip(runs, said, strict=True)] == [True, True]


def test_hydras_flags_work_between_overrides_and_a_users_file_wins(cli, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "digits.yaml").write_text("_target_: genexp.data.grid")
    result = cli("train", "seed=3", "--cfg", "job", "model=vae", "--config-dir", tmp_path)
    shown = yaml.safe_load(result.out)
    assert (shown["seed"], shown["data"]["_target_"]) == (3, "genexp.data.grid")
    assert "max_steps" in cli("train", "--help").out


def test_python_takes_a_string_or_a_dict(tmp_path):
    assert record(genexp.train(f"{' '.join(QUICK)} trainer.max_steps=2 'out={tmp_path}/a b'"))["step"] == 2
    settings = dict(each.split("=") for each in QUICK) | {"trainer": {"max_steps": 3}, "out": tmp_path / "c"}
    assert record(genexp.train(settings))["step"] == 3


def test_init_from_starts_at_a_runs_weights(train, cli, tmp_path):
    first = train(*QUICK, "trainer.max_steps=5")
    second = train(*QUICK, "trainer.max_steps=1", "module.lr=0", "seed=9", f"init_from={first}")
    torch.testing.assert_close(checkpoint(second)["weights"], checkpoint(first, "best")["weights"])
    assert "does not fit" in cli("train", "model=vae", f"init_from={first}", f"out={tmp_path}").err


def test_a_faulty_loss_is_named_and_the_mended_run_may_take_its_folder(cli, tmp_path):
    assert "centre/fault must be" in cli("train", *CENTRE, "model.fault=per_item", f"out={tmp_path}").err
    assert cli("train", *CENTRE, f"out={tmp_path}").code == 0
    assert record(tmp_path)["status"] == "finished"
    assert "nothing to train" in cli("resume", tmp_path, "--trust").err


def test_a_run_that_is_out_of_time_says_how_to_reach_its_end(cli, tmp_path):
    limits = ["trainer.max_steps=100000000", "trainer.max_time=00:00:00:00"]
    said = cli("train", *QUICK, *limits, f"out={tmp_path}").err
    assert "of 100000000" in said
    assert said.endswith(f"genexp resume {tmp_path}\n")
