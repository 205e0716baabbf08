import pytest

from genexp.training.capture_check import Trace, obstacle_between
from genexp.training.engine import Engine
from tests.support import CENTRE, assert_same_training, record

OBSTACLES = {
    "item": "reads a tensor's value",
    "branch": "reads a tensor's value",
    "mask": "shape depends on values",
    "python_random": "change between iterations",
    "upload": "between the host and",
}


@pytest.mark.parametrize(("fault", "reason"), OBSTACLES.items())
def test_a_trace_finds_what_would_break_a_graph(train, monkeypatch, fault, reason):
    traces, advance = [], Engine.advance

    def traced(engine):
        traces.append(Trace())
        advance(engine, traces[-1])

    monkeypatch.setattr(Engine, "advance", traced)
    train(*CENTRE, f"model.fault={fault}", "trainer.max_steps=2")
    assert reason in obstacle_between(*traces)


@pytest.mark.gpu
@pytest.mark.parametrize(("fault", "reason"), [*OBSTACLES.items(), ("backward", "waits for the GPU")])
def test_a_model_that_cannot_be_captured_runs_eagerly_and_says_why(train, fault, reason):
    run = train(*CENTRE, f"model.fault={fault}", "trainer.accelerator=gpu")
    log = (run / "train.log").read_text()
    assert "without a CUDA graph" in log
    assert reason in log
    assert record(run)["status"] == "finished"


@pytest.mark.gpu
def test_a_graph_follows_the_schedule_and_survives_validation(train):
    job = [*CENTRE, "trainer.accelerator=gpu", "module.schedule=cosine", "trainer.max_steps=600"]
    job += ["trainer.val_check_interval=70", "module.optimizer=adam"]
    assert_same_training(train(*job), train(*job, "module.cuda_graph=false"))


@pytest.mark.gpu
def test_running_out_of_gpu_memory_says_what_to_lower(cli, tmp_path):
    result = cli("train", *CENTRE, "model.fault=memory", "trainer.accelerator=gpu", f"out={tmp_path}")
    assert "Lower data.batch_size" in result.err
