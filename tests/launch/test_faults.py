"""Signals, kills, full disks and bad numbers, against the real command."""

import errno
import gc
import signal
import weakref
from unittest.mock import Mock

import pytest

from genexp import UserError
from genexp.training.engine import Engine
from tests.support import CENTRE, QUICK, assert_same_training, checkpoint, launch, record, scalars, wait_for

JOB = [*QUICK, "trainer.log_every_n_steps=5", "trainer.limit_val_batches=0", "trainer.val_check_interval=20"]
ENDLESS = "trainer.max_steps=10000000"


def assert_resumes_to_an_unbroken_run(run, train, cli):
    end = f"trainer.max_steps={(checkpoint(run)['step'] // 5 + 8) * 5}"
    assert cli("resume", run, end).code == 0
    unbroken = train(*JOB, end)
    assert_same_training(run, unbroken)
    curves = [scalars(each, "gradient_norm/generator") for each in (run, unbroken)]
    assert curves[0] == curves[1]


@pytest.mark.posix
@pytest.mark.parametrize(("name", "code"), [("SIGINT", 130), ("SIGHUP", 129)])
def test_a_signal_saves_and_says_how_to_go_on(tmp_path, train, cli, name, code):
    process = launch("train", *JOB, ENDLESS, f"out={tmp_path}")
    wait_for((tmp_path / "checkpoints" / "last.ckpt").exists, process)
    process.send_signal(getattr(signal, name))
    said = process.communicate()[0]
    assert process.returncode == code
    assert f"genexp resume {tmp_path}" in said
    assert "Traceback" not in said
    assert (record(tmp_path)["status"], record(tmp_path)["step"]) == (
        "interrupted",
        checkpoint(tmp_path)["step"],
    )
    assert_resumes_to_an_unbroken_run(tmp_path, train, cli)


@pytest.mark.posix
def test_a_kill_in_the_middle_of_a_save_loses_only_the_steps_since_the_last(tmp_path, train, cli):
    process = launch("train", *JOB, ENDLESS, f"out={tmp_path}")
    wait_for((tmp_path / "checkpoints" / "last.ckpt").exists, process)

    def is_frozen_while_saving():
        if not (partial := tmp_path / "checkpoints" / ".last.ckpt.partial").exists():
            return False
        process.send_signal(signal.SIGSTOP)
        return partial.exists() or process.send_signal(signal.SIGCONT)

    wait_for(is_frozen_while_saving, process, pause=0)
    process.kill()
    process.communicate()
    assert_resumes_to_an_unbroken_run(tmp_path, train, cli)


@pytest.mark.posix
def test_a_full_disk_keeps_the_previous_checkpoint(train, cli):
    import resource

    run = train(*JOB, "model.network.encoder_widths=[9000]", "trainer.max_steps=2")
    before, limits = (
        (run / "checkpoints" / "last.ckpt").read_bytes(),
        resource.getrlimit(resource.RLIMIT_FSIZE),
    )
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) // 2, limits[1]))
    try:
        result = cli("resume", run, "trainer.max_steps=4")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (result.code, "disk is full" in result.err) == (1, True)
    assert (run / "checkpoints" / "last.ckpt").read_bytes() == before
    assert sorted(path.name for path in (run / "checkpoints").iterdir()) == ["best.ckpt", "last.ckpt"]
    assert cli("resume", run).code == 0


def test_nan_names_its_step_and_term_and_leaves_a_finite_checkpoint(cli, tmp_path):
    fault = ["model.fault=diverge", "model.fault_step=7", "trainer.val_check_interval=5"]
    result = cli("train", *CENTRE, *fault, f"out={tmp_path}")
    assert result.code == 1
    assert "step 7: the loss term centre/fault is nan" in result.err
    assert (record(tmp_path)["status"], checkpoint(tmp_path)["step"]) == ("diverged", 5)


def test_weights_that_overflow_in_the_last_step_are_not_saved(cli, tmp_path):
    result = cli(
        "train", *CENTRE, "module.lr=1e38", "module.weight_decay=9", "trainer.max_steps=1", f"out={tmp_path}"
    )
    assert "diverged at step 1" in result.err
    assert not (tmp_path / "checkpoints").exists()


def test_running_out_of_memory_says_what_to_lower(cli, tmp_path):
    result = cli("train", *CENTRE, "model.fault=memory", f"out={tmp_path}")
    assert (result.code, "Lower data.batch_size" in result.err) == (1, True)
    assert record(tmp_path)["status"] == "failed"


def test_a_score_that_fails_costs_no_training(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("genexp.evaluation.report.scores", Mock(side_effect=UserError("No scores today.")))
    assert "No scores today" in cli("train", *CENTRE, f"out={tmp_path}").err
    assert checkpoint(tmp_path)["step"] == 10


def test_a_dead_pipe_does_not_end_a_run(tmp_path):
    process = launch("train", *JOB, "trainer.max_steps=40", f"out={tmp_path}")
    process.stdout.close()
    assert (process.wait(), record(tmp_path)["status"]) == (0, "finished")


@pytest.mark.posix
def test_a_hang_up_that_is_ignored_as_under_nohup_stays_so(train, monkeypatch):
    monkeypatch.setattr(Engine, "require_finite", lambda engine: signal.raise_signal(signal.SIGHUP))
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        assert "Resuming" not in (train(*JOB, "trainer.max_steps=45") / "train.log").read_text()
    finally:
        signal.signal(signal.SIGHUP, before)


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_full_disk_under_the_event_writer_gets_a_message(cli, tmp_path, monkeypatch):
    full = Mock(side_effect=OSError(errno.ENOSPC, "No space left on device"))
    monkeypatch.setattr("tensorboard.summary.writer.record_writer.RecordWriter.write", full)
    result = cli("train", *JOB, "trainer.max_steps=40", f"out={tmp_path}")
    assert (result.code, "disk is full" in result.err) == (1, True)


@pytest.mark.posix
def test_a_folder_that_vanishes_gets_a_message(cli, tmp_path, monkeypatch):
    run = tmp_path / "run"
    monkeypatch.setattr(
        Engine, "require_finite", lambda engine: run.exists() and run.rename(tmp_path / "moved")
    )
    result = cli("train", *JOB, f"out={run}")
    assert (result.code, "was moved or deleted" in result.err, run.exists()) == (1, True, False)


def test_a_finished_job_is_freed_at_once(train, monkeypatch):
    alive, advance = [], Engine.advance
    monkeypatch.setattr(
        Engine, "advance", lambda e: (alive.extend(map(weakref.ref, (e, e.model))), advance(e))
    )
    gc.disable()
    try:
        train("-m", *QUICK, "trainer.max_steps=1", "seed=0,1")
        assert [reference() for reference in alive] == [None] * 4
    finally:
        gc.enable()
