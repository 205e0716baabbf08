"""Several processes, on the CPU."""

import signal
import subprocess
import sys

import torch
from lightning_fabric.plugins.environments.lightning import find_free_network_port

import genexp
from genexp.runs.catalogue import built_in_configs
from tests.support import CENTRE, ROOT, assert_same_training, checkpoint, launch, record, wait_for

CPU = "trainer.accelerator=cpu"


def torchrun(*arguments):
    """Start two nodes of one process each, on loopback, and wait for them."""
    port = f"--master-port={find_free_network_port()}"
    command = [sys.executable, "-m", "torch.distributed.run", "--nnodes=2", "--master-addr=127.0.0.1", port]
    nodes = [
        subprocess.Popen([*command, f"--node-rank={n}", *map(str, arguments)], cwd=ROOT) for n in range(2)
    ]
    try:
        assert [node.wait(300) for node in nodes] == [0, 0]
    finally:
        for node in nodes:
            node.terminate()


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


def test_every_model_keeps_equal_weights_on_two_ranks(tmp_path):
    script = tmp_path / "each_model.py"
    script.write_text(EACH_MODEL)
    torchrun(script, tmp_path, *built_in_configs("model"))
    for name in built_in_configs("model"):
        weights = [torch.load(tmp_path / f"{name}.{rank}") for rank in range(2)]
        torch.testing.assert_close(*weights, rtol=0, atol=0)
        assert record(tmp_path / name)["step"] == 2


EACH_MODEL = """
import atexit, contextlib, os, sys, torch, genexp
from genexp.training.lightning.module import AlternatingModule

# A process group that is left open makes the exit abort now and then.
atexit.register(lambda: torch.distributed.is_initialized() and os._exit(1))

def keep(module):
    torch.save(dict(module.model.named_parameters()), f"{out}.{module.global_rank}")

AlternatingModule.on_train_end = keep
for name in sys.argv[2:]:
    out = f"{sys.argv[1]}/{name}"
    small = "trainer.accelerator=cpu trainer.max_steps=2 trainer.limit_val_batches=0 data.batch_size=2"
    with contextlib.suppress(SystemExit):
        genexp.train([f"model={name}", f"out={out}", *small.split()])
"""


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
    assert "was killed" in record(tmp_path / "model.fault=kill_rank")["error"]
    sound = tmp_path / "model.fault=None"
    assert (record(sound)["stopped_by"], len(checkpoint(sound)["training"]["buffers"])) == (
        "EarlyStopping",
        2,
    )
    assert len(list(sound.glob("checkpoints/top/*.ckpt"))) == 3
    assert "val/distance" in (sound / "csv" / "metrics.csv").read_text()
