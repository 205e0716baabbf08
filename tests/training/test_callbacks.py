"""Lightning's callbacks and the Trainer's arguments, stock and the user's own."""

import json
import math

import pytest
import torch
from PIL import Image
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import genexp
from tests.support import CENTRE, QUICK, assert_same_training, checkpoint, record, scalars

COUNTER = [*CENTRE, "+callbacks.mine._target_=toy_models.Counter", "data.count=250", "data.batch_size=51"]
# At this learning rate every step overshoots further.
WORSENING = [*CENTRE, "module.lr=2.5", "module.ema_decay=0", "trainer.val_check_interval=1"]


def seen(run, rank=0):
    return json.loads((run / f"seen{rank}.json").read_text())


@pytest.fixture(scope="module")
def counted(train):
    return train(*COUNTER, "trainer.val_check_interval=5", "trainer.log_every_n_steps=5")


def test_a_callback_gets_every_iteration_with_its_batch_and_changes_no_number(counted, train):
    hooks = seen(counted)
    assert hooks["start"] == [[step // 4, step % 4, step] for step in range(10)]  # 202 items, 51 a step
    assert hooks["epoch_end"] == [4, 8, 10]
    assert (len(hooks["backward"]), len(hooks["gradient"]), max(hooks["loss_error"])) == (10, 10, 0)
    assert hooks["gradient"][-1] == pytest.approx(record(counted)["metrics"]["gradient_norm/centre"])
    assert scalars(counted, "mine/batches") == [(4, 5), (9, 10)]
    assert_same_training(counted, train(*CENTRE, "data.count=250", "data.batch_size=51"))


def test_validation_hooks_see_the_scores_and_held_out_items(counted):
    scores = [
        [each["step"], pytest.approx(each["metrics"]["distance"])] for each in record(counted)["validations"]
    ]
    assert (seen(counted)["score"], seen(counted)["held_out"]) == (scores, [[24, 2]] * 2)


def test_a_callbacks_state_and_the_epoch_survive_a_resume(counted, train):
    run = genexp.resume(train(*COUNTER, "trainer.max_steps=6"), "trainer.max_steps=10", trust=True)
    assert (seen(run)["total"], seen(run)["start"]) == (seen(counted)["total"], seen(counted)["start"][6:])


def test_a_callback_can_stop_the_run_and_one_that_fails_costs_no_training(train, tmp_path):
    stopped = record(train(*COUNTER, "+callbacks.mine.stop_at=3"))
    assert (stopped["status"], stopped["stopped_by"], stopped["best"]["step"]) == (
        "finished",
        "a callback",
        3,
    )
    with pytest.raises(AssertionError):
        genexp.train([*COUNTER, "+callbacks.mine.fail_at=7", f"out={tmp_path}"])
    assert (record(tmp_path)["status"], checkpoint(tmp_path)["step"]) == ("failed", 7)


def test_early_stopping_counts_its_patience_over_a_resume(train, cli):
    run = train(*WORSENING, "callbacks=early_stopping", "trainer.max_steps=3")
    genexp.resume(run, "trainer.max_steps=50", trust=True)
    assert (record(run)["step"], record(run)["stopped_by"]) == (4, "EarlyStopping")
    assert "EarlyStopping ended this run" in cli("resume", run, "--trust").err
    genexp.resume(run, "callbacks=null trainer.max_steps=9", trust=True)
    assert (record(run)["step"], record(run)["stopped_by"]) == (9, None)


def test_the_best_checkpoints_follow_the_scores_direction_and_open_without_trust(train, cli, tmp_path):
    job = [
        "model=vae",
        "data=ring",
        "evaluation.samples=50",
        "trainer.val_check_interval=2",
        "module.lr=0.01",
    ]
    top = ["callbacks=[model_checkpoint,learning_rate_monitor]", "callbacks.model_checkpoint.save_top_k=2"]
    run = train(*job, *top, "trainer.max_steps=4", "trainer.log_every_n_steps=2")
    genexp.resume(run, "trainer.max_steps=8")
    elbos = {each["step"]: each["metrics"]["elbo"] for each in record(run)["validations"]}
    files = list((run / "checkpoints" / "top").iterdir())
    assert {torch.load(file)["step"] for file in files} == set(sorted(elbos, key=elbos.get)[-2:])
    assert cli("sample", files[0], "--out", tmp_path).code == 0
    assert scalars(run, "lr-Adam") == [(step, pytest.approx(0.01)) for step in (1, 3, 5, 7)]


def test_sampling_needs_no_trust_in_a_runs_callbacks_but_resuming_does(train, cli, tmp_path):
    run = train(*QUICK, CENTRE[0], "trainer.max_steps=1", "+callbacks.x._target_=lightning.pytorch.Callback")
    assert cli("sample", run, "--out", tmp_path).code == cli("evaluate", run).code == 0
    assert "--trust" in cli("resume", run).err


def test_a_stock_callback_needs_trust_to_write_elsewhere(train, cli, tmp_path):
    elsewhere = ["callbacks=model_checkpoint", f"callbacks.model_checkpoint.dirpath={tmp_path}"]
    assert "--trust" in cli("resume", train(*QUICK, *elsewhere, "trainer.max_steps=1")).err


def test_limits_in_epochs_become_steps(train):
    job = [*CENTRE, "data.count=250", "data.batch_size=51", "+trainer.check_val_every_n_epoch=2"]
    run = train(*job, "+trainer.max_epochs=4")
    assert [each["step"] for each in record(run)["validations"]] == [8, 16]
    assert record(genexp.resume(run, "trainer.max_epochs=5", trust=True))["step"] == 20
    assert record(genexp.resume(run, "trainer.max_steps=23", trust=True))["step"] == 23
    assert record(train(*job, "trainer.max_epochs=4", "trainer.max_steps=3"))["step"] == 3


def test_a_trial_run_validates_and_keeps_nothing(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    said = cli("train", *QUICK, "+trainer.fast_dev_run=true", "logger=csv", "out=run").err
    assert ("step 1: chamfer" in said, list(tmp_path.iterdir())) == (True, [])


def test_the_profiler_times_each_part_of_each_update(train):
    report = (
        train(*QUICK, "trainer.max_steps=3", "+trainer.profiler=simple") / "fit-profile.txt"
    ).read_text()
    assert all(f"[Update]generator.{part}" in report for part in ("loss", "backward", "optimizer_step"))


@pytest.mark.gpu
def test_only_a_hook_inside_the_iteration_turns_the_graph_off(train):
    on_gpu = [*CENTRE, "trainer.accelerator=gpu"]
    assert "captured" in (train(*on_gpu, "callbacks=learning_rate_monitor") / "train.log").read_text()
    hooked = train(*on_gpu, "+callbacks.x._target_=toy_models.WatchesGradients")
    assert "on_after_backward runs inside the iteration" in (hooked / "train.log").read_text()


def test_the_layers_gradient_norms_add_up_to_the_updates(train):
    run = train(*QUICK, "callbacks=gradient_norms", "trainer.max_steps=2", "trainer.log_every_n_steps=2")
    tags = EventAccumulator(str(run)).Reload().Tags()["scalars"]
    norms = [scalars(run, tag)[0][1] for tag in tags if tag.startswith("gradient_norm_by_layer/generator.")]
    assert len(norms) > 2
    assert math.hypot(*norms) == pytest.approx(record(run)["metrics"]["gradient_norm/generator"])


@pytest.mark.parametrize("model", ["vae", "cgan"])
def test_the_projector_gets_codes_labels_and_thumbnails(train, model):
    job = ["callbacks=projector", "callbacks.projector.items=9", "trainer.limit_val_batches=0"]
    run = train(f"model={model}", *job, "trainer.max_steps=1")
    codes, labels = (
        (run / "00001" / "latent" / name).read_text().splitlines() for name in ("tensors.tsv", "metadata.tsv")
    )
    assert (len(codes), len(labels), len(codes[0].split())) == (9, 9, genexp.load(run).code_size)
    assert Image.open(run / "00001" / "latent" / "sprite.png").size == (96, 96)
