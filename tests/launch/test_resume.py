import shutil

import numpy as np
import pytest
import torch

import genexp
from genexp.runs.locks import locked
from tests.support import QUICK, assert_same_training, checkpoint, record, scalars

JOB = [*QUICK, "trainer.log_every_n_steps=2", "trainer.val_check_interval=4"]


@pytest.fixture(scope="module")
def unbroken(train):
    return train(*JOB, "trainer.max_steps=8")


@pytest.fixture
def run(train):
    return train(*JOB, "trainer.max_steps=4")


def test_a_moved_run_is_extended(run, unbroken, tmp_path, cli):
    moved = run.rename(tmp_path / "elsewhere")
    assert cli("resume", moved, "trainer.max_steps=8", "--device", "cpu").code == 0
    assert_same_training(moved, unbroken)
    assert record(moved) == record(unbroken)
    assert not run.exists()


def test_a_lone_checkpoint_continues_in_a_new_folder(run, unbroken, tmp_path):
    alone = shutil.copy(run / "checkpoints" / "last.ckpt", tmp_path)
    shutil.rmtree(run)
    assert_same_training(genexp.resume(alone, ["trainer.max_steps=8", f"out={tmp_path / 'new'}"]), unbroken)


def test_resuming_a_finished_run_changes_nothing(run, cli):
    before = checkpoint(run)["weights"], record(run)
    assert cli("resume", run).code == 0
    torch.testing.assert_close(checkpoint(run)["weights"], before[0], rtol=0, atol=0)
    assert record(run) == before[1]


def test_a_new_rate_takes_effect(run):
    before = checkpoint(run)["training"]["weights"]
    genexp.resume(run, "trainer.max_steps=6 module.lr=0")
    torch.testing.assert_close(checkpoint(run)["training"]["weights"], before, rtol=0, atol=0)
    assert scalars(run, "lr/generator")[-1] == (6, 0)


@pytest.mark.parametrize(
    ("overrides", "words"),
    [
        ("module.lr=0.5", "no effect"),
        ("trainer.max_steps=2", "at step 4 already"),
        ("trainer.max_steps=9 model=vae", "init_from"),
        ("trainer.max_steps=9 objective=hinge", "init_from"),
        ("trainer.max_steps=9 module.optimizer=sgd", "init_from"),
        ("trainer.max_steps=9 model.code_size=77", "does not fit"),
        ("trainer.max_step=9", "Did you mean 'trainer.max_steps'?"),
        ("trainer.max_steps=9 module.lr=-1", "not valid"),
    ],
)
def test_an_override_that_cannot_take_effect_is_refused(run, cli, overrides, words):
    before = (run / "config.yaml").read_text(), record(run)
    result = cli("resume", run, *overrides.split())
    assert (result.code, words in result.err) == (1, True), result.err
    assert ((run / "config.yaml").read_text(), record(run)) == before


def test_changed_data_is_noticed_and_moved_data_is_found(train, tmp_path, cli):
    pictures = np.random.default_rng(0).integers(0, 256, (30, 8, 8), "uint8")
    np.save(tmp_path / "x.npy", pictures)
    quick = ["model=vae", "trainer.limit_val_batches=0", "trainer.max_steps=1"]
    run = train(*quick, "data=folder", f"data.path={tmp_path / 'x.npy'}")
    (tmp_path / "moved").mkdir()
    (tmp_path / "x.npy").rename(tmp_path / "moved" / "x.npy")
    np.save(tmp_path / "x.npy", 255 - pictures)
    assert "has changed" in cli("resume", run, "trainer.max_steps=2").err
    assert cli("resume", run, "trainer.max_steps=2", f"data.path={tmp_path / 'moved' / 'x.npy'}").code == 0


def test_two_jobs_never_train_in_one_folder(run, cli):
    with locked(run):
        assert "Another process" in cli("resume", run, "trainer.max_steps=9").err


def test_a_kill_between_the_two_checkpoint_writes_is_mended(run):
    (run / "checkpoints" / "best.ckpt").unlink()
    genexp.resume(run)
    assert checkpoint(run, "best")["step"] == 4


def test_a_new_way_of_scoring_keeps_the_earlier_best(run):
    genexp.resume(run, "trainer.max_steps=6 evaluation.samples=32")
    assert (checkpoint(run, "earlier_best")["step"], checkpoint(run, "best")["step"]) == (4, 6)


def test_the_users_own_files_in_a_run_are_left_alone(run):
    (run / "samples" / "mine").mkdir()
    own = [run / "samples" / "mine" / "00009.png", run / "samples" / "notes.txt"]
    for path in own:
        path.touch()
    genexp.resume(run, "trainer.max_steps=5")
    assert all(path.exists() for path in own)


def test_a_copy_of_a_checkpoint_inside_its_run_is_the_one_resumed(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(run / "checkpoints", run / "backup")
    assert genexp.resume(run / "backup" / "last.ckpt", "trainer.max_steps=5") != run
    assert record(run)["step"] == 4


@pytest.mark.parametrize("fault", ["missing", "cut", "zeroed"])
def test_without_a_sound_last_checkpoint_it_goes_on_from_the_best(run, unbroken, cli, fault):
    last = run / "checkpoints" / "last.ckpt"
    content = last.read_bytes()
    last.unlink()
    if fault != "missing":
        weights = checkpoint(run, "best")["weights"]["generator.prior.means.weight"].numpy().tobytes()
        last.write_bytes(content[:5000] if fault == "cut" else content.replace(weights, bytes(len(weights))))
    said = cli("resume", run, "trainer.max_steps=8").err
    assert ("from best.ckpt, at step 4" in said, "checksum" in said) == (True, fault == "zeroed")
    assert_same_training(run, unbroken)
    assert record(run) == record(unbroken)


def test_a_run_that_has_lost_its_checkpoints_is_not_begun_again(run, cli):
    shutil.rmtree(run / "checkpoints")
    assert "checkpoints are gone" in cli("resume", run, "trainer.max_steps=8").err
    assert (record(run)["step"], len(list(run.glob("samples/samples/*.png")))) == (4, 1)
