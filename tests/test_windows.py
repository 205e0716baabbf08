"""Windows' rules, imposed on any system."""

import os
import platform
import shlex
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing
from pathlib import Path
from unittest.mock import Mock

import psutil
import pytest

import genexp
from genexp import files, shell
from genexp.stopping import Relay
from genexp.training.lightning.strategy import UpdatewiseDDP
from tests.support import CENTRE, QUICK, checkpoint, record, scalars


@pytest.fixture
def windows(monkeypatch):
    """A file that is open or mapped cannot be replaced, and sending a signal is a fault."""
    if sys.platform == "win32":
        return
    replace, me = Path.replace, psutil.Process()

    def refusing(source, target):
        held = [*me.open_files(), *(me.memory_maps() if sys.platform == "linux" else ())]
        if str(Path(target).resolve()) in {each.path for each in held}:
            raise PermissionError(13, "Access is denied", str(source), None, str(target))
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", refusing)
    monkeypatch.setattr(shell, "IS_WINDOWS", True)
    monkeypatch.setattr(platform, "libc_ver", Mock(side_effect=OSError(22, "Invalid argument")))
    monkeypatch.delenv("PROMPT", raising=False)


def test_a_resumed_run_saves_although_another_command_reads_its_files(train, cli, windows, monkeypatch):
    run = train(*QUICK, "trainer.max_steps=1")
    readers = [(run / name).open("rb") for name in ("checkpoints/last.ckpt", "metrics.json")]
    sleep = time.sleep

    def let_one_go(seconds):
        if readers and threading.current_thread() is threading.main_thread():
            readers.pop(0).close()
        sleep(seconds)

    monkeypatch.setattr(files, "time", Mock(monotonic=time.monotonic, sleep=let_one_go))
    assert cli("resume", run, "trainer.max_steps=2").code == 0
    assert (readers, checkpoint(run)["step"], record(run)["step"]) == ([], 2, 2)


def test_a_file_that_stays_open_is_named_and_kept(tmp_path, windows, monkeypatch):
    monkeypatch.setattr(files, "SECONDS_OF_PATIENCE", 0)
    (path := tmp_path / "summary.csv").write_text("old")
    with path.open(), pytest.raises(PermissionError, match=r"summary\.csv is open in another program"):
        files.write_whole(path, b"new")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("summary.csv", "old")]


@pytest.mark.posix
def test_a_string_of_overrides_keeps_its_backslashes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = genexp.train(shlex.join(CENTRE) + r' out="runs\new cats\1" note=C:\Users\tab')
    assert (run.name, checkpoint(run)["config"]["note"]) == (r"runs\new cats\1", r"C:\Users\tab")


@pytest.mark.parametrize(
    ("word", "for_cmd", "for_powershell"),
    [
        ("runs/a=1", "runs/a=1", None),
        (r"my runs\a=1,b=2", r'"my runs\a=1,b=2"', None),
        ("Tom's & Jo's\\", "\"Tom's & Jo's\\\\\"", None),
        ("%PATH%", '""%"PATH"%""', '"%PATH%"'),
        ("$HOME's", '"$HOME\'s"', "'$HOME''s'"),
    ],
)
def test_a_printed_word_is_quoted_for_the_shell_in_use(word, for_cmd, for_powershell, monkeypatch):
    monkeypatch.setattr(shell, "IS_WINDOWS", True)
    monkeypatch.delenv("PROMPT", raising=False)
    assert shell.joined([word]) == (for_powershell or for_cmd)
    monkeypatch.setenv("PROMPT", "$P$G")
    assert shell.joined([word]) == for_cmd


def test_the_systems_own_shell_gives_back_the_printed_words(monkeypatch):
    monkeypatch.setenv("PROMPT", "$P$G")
    words = ["a b", "x=1,2", "Tom's & Jo's\\", "%PATH%", "$HOME", "(a)|b^c", 'say "hi"']
    command = shell.joined([sys.executable, "-c", "import sys; print(sys.argv[1:])", *words])
    assert subprocess.check_output(command, shell=True, text=True).strip() == str(words)


def test_a_label_that_a_pipes_code_page_lacks_is_printed_all_the_same():
    code = "from genexp.cli.main import main; main(['--version']); print('\\u732b')"
    narrow = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert subprocess.check_output([sys.executable, "-c", code], env=narrow).split()[-1] == rb"\u732b"


WORKER = """
import signal, sys, time
from pathlib import Path
from genexp import shell, stopping

shell.IS_WINDOWS = True
signal.signal(signal.SIGINT, lambda *_: print("asked to stop", flush=True))
stopping.die_with(int(sys.argv[1]), Path(sys.argv[2]))
for _ in range(6000):
    time.sleep(0.01)
print("still here")
"""


def test_a_worker_hears_a_stop_and_follows_a_parent_that_did_not_start_it():
    """In a venv, python.exe is a launcher, and it is the launcher that starts the worker."""
    parent = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    with closing(Relay()) as relay:
        command = [sys.executable, "-c", WORKER, str(parent.pid), relay.folder]
        worker = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        relay.send(signal.SIGINT)
        heard = worker.stdout.readline()
        parent.communicate(b"\n")
        assert (heard, worker.communicate()[0], worker.returncode) == ("asked to stop\n", "", 1)


def test_ranks_do_not_ask_for_a_missing_nccl(monkeypatch):
    monkeypatch.setattr("torch.distributed.is_nccl_available", lambda: False)
    assert UpdatewiseDDP(None).process_group_backend == "gloo"


def test_a_step_that_is_quicker_than_a_tick_of_the_clock_has_a_speed(train, monkeypatch):
    """Windows' time.monotonic moves in ticks of 16 ms."""
    coarse = Mock(wraps=time, monotonic=lambda: 0.0)
    monkeypatch.setattr("genexp.training.lightning.callbacks.losses.time", coarse)
    run = train(*CENTRE, "trainer.log_every_n_steps=1")
    assert min(speed for _, speed in scalars(run, "speed/steps_per_second")) > 0
