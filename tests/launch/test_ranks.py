"""Several processes, on the CPU."""

import os
import signal
import subprocess
import sys

import pytest
import torch

import genexp
from genexp.launch.ddp_launcher import free_port
from genexp.runs.catalogue import built_in_configs
from tests.support import CENTRE, ROOT, assert_same_training, checkpoint, launch, record, wait_for
from tests.test_example import FLOW

CPU = "trainer.accelerator=cpu"


def wait_for_all(processes):
    try:
        assert [process.wait(600) for process in processes] == [0] * len(processes)
    finally:
        for process in processes:
            process.terminate()


def torchrun(*arguments):
    """Two nodes of one process each, on loopback."""
    command = [sys.executable, "-m", "torch.distributed.run", "--nnodes=2", "--master-addr=127.0.0.1"]
    command.append(f"--master-port={free_port()}")
    wait_for_all([subprocess.Popen([*command, f"--node-rank={n}", *arguments], cwd=ROOT) for n in range(2)])


@pytest.mark.posix
def test_two_ranks_stop_on_a_signal_and_resume_to_what_two_nodes_train(tmp_path, train, monkeypatch):
    monkeypatch.chdir(ROOT)
    job, run = [*CENTRE, CPU, "trainer.val_check_interval=20", "module.lr=0.001"], tmp_path / "run"
    process = launch("train", *job, "trainer.devices=2", "trainer.max_steps=10000000", f"out={run}")
    wait_for((run / "checkpoints" / "last.ckpt").exists, process)
    process.send_signal(signal.SIGTERM)
    said = process.communicate()[0]
    assert (process.returncode, said.count("genexp resume"), record(run)["status"]) == (143, 1, "interrupted")

    end = f"trainer.max_steps={checkpoint(run)['step'] + 7}"
    genexp.resume(run, [end], trust=True)
    torchrun("-m", "genexp", "train", *job, end, f"out={tmp_path / 'nodes'}")
    assert_same_training(run, tmp_path / "nodes")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["nodes", "run"]

    first, second = checkpoint(run)["training"]["buffers"]
    assert torch.equal(first["weights_seen"], second["weights_seen"])
    assert not torch.equal(first["noise"], second["noise"])
    # Two ranks are one process with twice the batch, and count each validation item once.
    alone = train(*job, end, "data.batch_size=128")
    torch.testing.assert_close(checkpoint(run)["weights"], checkpoint(alone)["weights"])
    assert record(run)["best"]["counts"] == record(alone)["best"]["counts"]


EACH_MODEL = """
import atexit, contextlib, os, sys, torch, genexp
from genexp.allocator import collect_rarely

collect_rarely()
from genexp.training.lightning.module import AlternatingModule

# A process group that is left open makes the exit abort now and then.
atexit.register(lambda: torch.distributed.is_initialized() and os._exit(1))

def keep(module):
    torch.save(dict(module.model.named_parameters()), f"{out}.{module.global_rank}")

def on_both(call, *arguments, **options):
    with contextlib.suppress(SystemExit):
        call(*arguments, **options)
    torch.distributed.barrier()

AlternatingModule.on_train_end = keep
small = "trainer.accelerator=cpu trainer.max_steps=2 trainer.limit_val_batches=0 data.batch_size=2".split()
for name, job in JOBS.items():
    out = f"{sys.argv[1]}/{name}"
    on_both(genexp.train, [*small, *job, f"out={out}"])
on_both(genexp.resume, out, "trainer.max_steps=4", trust=True)
"""


@pytest.fixture(scope="module")
def on_two_ranks(tmp_path_factory):
    """One pair of processes trains every model, and the example. It resumes the last of those runs."""
    root, jobs = (
        tmp_path_factory.mktemp("ranks"),
        {name: [f"model={name}"] for name in built_in_configs("model")},
    )
    jobs |= {"unbroken": [*FLOW, "trainer.max_steps=4"], "resumed": FLOW}
    shared = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(free_port()), "GROUP_RANK": "0"}
    shared |= os.environ | {"WORLD_SIZE": "2", "LOCAL_WORLD_SIZE": "2"}
    command = [sys.executable, "-c", f"JOBS = {jobs}{EACH_MODEL}", root]
    wait_for_all([subprocess.Popen(command, env=shared | {"RANK": n, "LOCAL_RANK": n}) for n in "01"])
    return root


def test_every_model_keeps_equal_weights_on_two_ranks_and_the_example_resumes_exactly(on_two_ranks):
    for name in built_in_configs("model"):
        weights = [torch.load(on_two_ranks / f"{name}.{rank}") for rank in range(2)]
        torch.testing.assert_close(*weights, rtol=0, atol=0)
        assert record(on_two_ranks / name)["step"] == 2
    assert len(checkpoint(on_two_ranks / "resumed")["training"]["buffers"]) == 2
    assert_same_training(on_two_ranks / "resumed", on_two_ranks / "unbroken")


def test_a_sweeps_jobs_on_two_ranks_fail_alone_and_have_callbacks_and_loggers(tmp_path, cli, monkeypatch):
    monkeypatch.chdir(ROOT)
    job = [*CENTRE, CPU, "trainer.devices=2", "trainer.ddp_timeout=200", "model.fault_step=3"]
    job += ["module.lr=2.5", "module.ema_decay=0", "trainer.val_check_interval=1", "logger=csv"]
    job += [
        "callbacks=[early_stopping,model_checkpoint,learning_rate_monitor]",
        "trainer.log_every_n_steps=1",
    ]
    assert cli("train", "-m", *job, "model.fault=diverge,kill_rank,null", f"out={tmp_path}").code == 1
    assert "diverged at step 3" in record(tmp_path / "model.fault=diverge")["error"]
    killed = record(tmp_path / "model.fault=kill_rank")
    assert killed["status"] == "failed"
    assert "was killed" in killed["error"] or os.name == "nt"  # where an exit code does not tell
    sound = tmp_path / "model.fault=None"
    assert (record(sound)["stopped_by"], len(checkpoint(sound)["training"]["buffers"])) == (
        "EarlyStopping",
        2,
    )
    assert len(list(sound.glob("checkpoints/top/*.ckpt"))) == 3
    assert "val/distance" in (sound / "csv" / "metrics.csv").read_text()
