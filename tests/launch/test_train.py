"""`genexp train` as it is typed, mistakes included."""

import numpy as np
import pytest
import torch
import yaml

import genexp
from genexp.config.compose import argument_parser, composing
from genexp.config.overrides import as_arguments
from genexp.data import DataSpec, Field
from genexp.runs.build import build_model
from genexp.runs.catalogue import built_in_configs
from genexp.training.settings import Settings
from genexp.unused import chosen_by_user
from tests.support import CENTRE, QUICK, checkpoint, record


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("model=gna", "Did you mean 'gan'?"),
        ("data=mnsit", "Did you mean 'mnist'?"),
        ("trainer.max_step=5", "Did you mean 'trainer.max_steps'?"),
        ("epochs=5", "Did you mean 'trainer.max_epochs'?"),
        ("model=vae model.latent_dim=5", "Did you mean 'model.code_size'?"),
        ("n_critic=5", "Did you mean 'module.updates.discriminator.repeats'?"),
        ("regularizer=r1", "Did you mean 'regulariser'?"),
        ("trainer.detect_anomaly=true", "+trainer.detect_anomaly="),
        ("+trainer.gradient_clip_val=1", "set module.clip_norm"),
        ("data=ring data.batch_size=10000000", "the most is 131,072"),
        ("-m seed=range(0,1000000000)", "more than 10,000 jobs"),
        ("callbacks=early_stopping callbacks.early_stopping.monitor=val/swdd", "Did you mean 'val/swd'?"),
        ("+callbacks.mine.patience=3", "names no class"),
        ("logger=csv +logger.csv.nam=x", "Did you mean 'logger.csv.name'?"),
        ("module.optimizer=torch.optim.LBFGS", "computes the loss again"),
        ("module.schedule=torch.optim.lr_scheduler.StepLR", "+module.schedule_args.NAME"),
        ("+trainer.max_step=5", "Did you mean 'trainer.max_steps'?"),
        ("batch_size=5", "Did you mean 'data.batch_size'?"),
        ("data.path=horses", "data=folder"),
        ("trainer.max_time=10m", "DD:HH:MM:SS"),
        ("+lr=3", "Did you mean 'module.lr'?"),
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
def test_every_experiment_builds_its_model(name):
    args = argument_parser("train").parse_args([f"experiment={name}", "++data.path=anywhere"])
    with composing(args, reads_data=False) as composer:
        config = composer.run(lambda config, _: config)
    with torch.device("meta"), chosen_by_user([]):
        model = build_model(config, spec_for(config))
    settings = Settings.of(config)
    assert all(settings.module.of(update.name).lr > 0 for update in model.updates())


def spec_for(config):
    form = {"ring": "points", "grid": "points", "audio": "sound", "paired": "paired"}
    form |= dict.fromkeys(["unpaired", "mnist_usps"], "unpaired")
    form = form.get(config["data"]["_target_"].rpartition(".")[2], "pictures")
    item = Field("picture", (3, 32, 32), palette=((0, 0, 0), (255, 255, 255)))
    item = {"points": Field("points", (2,)), "sound": Field("sound", (1, 2**14))}.get(form, item)
    label = Field("labels", (1,), vocabularies={"class": ("a", "b")})
    return DataSpec(form, {"a": item, "b": item} if "paired" in form else {"x": item, "label": label})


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


def test_a_string_keeps_its_backslashes():
    assert as_arguments(r"data.path=C:\new\photos 'out=a #b'") == [r"data.path=C:\new\photos", "out=a #b"]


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


def test_the_closing_words_name_the_best_checkpoints_picture(cli, tmp_path):
    job = [*QUICK, "module.lr=0", "trainer.val_check_interval=1", "trainer.max_steps=3"]
    assert f"See: {tmp_path}/samples/samples/00000001.png" in cli("train", *job, f"out={tmp_path}").err
