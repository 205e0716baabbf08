"""What a run leaves in its folder."""

import json
import time

import numpy as np
import pytest
import torch
import yaml
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.plugins.hparams import metadata

import genexp
from genexp.runs.folder import RunFolder
from genexp.training.lightning.callbacks import validation
from genexp.training.lightning.tensorboard import RunTensorBoard
from tests.support import CENTRE, QUICK, assert_same_training, checkpoint, record


@pytest.fixture(scope="module")
def run(train):
    return train(*QUICK, "trainer.max_steps=20", "trainer.val_check_interval=10", "module.lr=0.003")


def test_the_folder_says_what_was_run_and_how_it_ended(run):
    config = yaml.safe_load((run / "config.yaml").read_text())
    assert config == checkpoint(run)["config"]
    assert config["module"]["lr"] == 0.003
    assert (record(run)["status"], record(run)["step"]) == ("finished", 20)
    assert all(isinstance(value, float) for value in record(run)["metrics"].values())
    origin = json.loads((run / "run.json").read_text())
    assert torch.__version__.startswith(origin["versions"]["torch"])
    assert origin["fingerprint"]
    assert "step 20" in (run / "train.log").read_text()


def test_tensorboard_has_losses_norms_rates_pictures_and_the_settings(run):
    events = EventAccumulator(str(run)).Reload()
    wanted = {"watch/D(real)", "watch/D(fake)", "speed/items_per_second", "loss/discriminator/adversarial"}
    wanted |= {"gradient_norm/generator", "lr/generator"}
    assert wanted <= set(events.Tags()["scalars"])
    assert [image.step for image in events.Images("samples")] == [10, 20]
    assert events.Images("real_x")
    hparams = events.PluginTagToContent("hparams")
    session = metadata.parse_session_start_info_plugin_data(hparams[metadata.SESSION_START_INFO_TAG])
    assert session.hparams["module.lr"].number_value == 0.003


def test_best_follows_the_score_and_last_the_step(train):
    # At this rate every step overshoots further.
    run = train(*CENTRE, "module.lr=2.5", "module.ema_decay=0", "trainer.val_check_interval=2")
    assert (checkpoint(run, "best")["step"], checkpoint(run)["step"]) == (2, 10)
    events = EventAccumulator(str(run)).Reload()
    first = events.Scalars(min(events.Tags()["scalars"]))  # on which the HParams table opens
    assert [each.value for each in first] == pytest.approx([record(run)["best"]["metrics"]["distance"]] * 5)
    assert record(run)["best"]["step"] == 2
    loaded = genexp.load(run, trust=True).point.weight
    assert torch.equal(loaded, checkpoint(run, "best")["weights"]["point.weight"])


def test_with_too_little_data_best_is_last_and_the_run_says_so(train, tmp_path):
    np.save(tmp_path / "two.npy", np.random.default_rng(0).integers(0, 256, (2, 8, 8, 3), "uint8"))
    run = train("data=folder", f"data.path={tmp_path / 'two.npy'}", "trainer.max_steps=3")
    assert checkpoint(run, "best")["step"] == 3
    assert "too little data" in (run / "train.log").read_text()


def test_a_time_limit_ends_the_run_with_a_score(train):
    run = train(*CENTRE, "trainer.max_steps=100000000", "trainer.max_time=00:00:00:00")
    assert record(run)["status"] == "finished"
    assert record(run)["best"]["step"] == checkpoint(run)["step"] < 100000000


def test_event_files_sort_in_the_order_in_which_they_were_written(tmp_path):
    earlier = tmp_path / f"events.out.tfevents.{int(time.time())}.zebra.99999.0"
    earlier.touch()
    RunTensorBoard(RunFolder(tmp_path), 0).experiment.close()
    first, _ = sorted(tmp_path.glob("events.*"))
    assert first == earlier


def test_figures_come_between_distant_validations_and_change_nothing(run, train, monkeypatch):
    monkeypatch.setattr(validation, "SECONDS_BETWEEN_FIGURES", 0)
    eager = train(*QUICK, "trainer.max_steps=20", "trainer.log_every_n_steps=5", "module.lr=0.003")
    assert int(min((eager / "samples" / "samples").iterdir()).stem) <= 5
    assert_same_training(eager, run)
