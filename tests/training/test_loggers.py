"""Lightning's loggers, offline: one run of theirs for each of ours."""

import csv
import json

import pytest
from tensorboard import context
from tensorboard.backend.event_processing import data_provider, plugin_event_multiplexer
from tensorboard.plugins import base_plugin
from tensorboard.plugins.hparams import api_pb2, backend_context, list_session_groups

import genexp
from tests.support import QUICK, record, scalars

JOB = [*QUICK, "trainer.log_every_n_steps=2", "trainer.val_check_interval=2", "trainer.max_steps=4"]
LOSS = "loss/generator/adversarial"


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name in ("WANDB_CACHE_DIR", "WANDB_CONFIG_DIR", "WANDB_DATA_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "wandb"))
    monkeypatch.setenv("WANDB_MODE", "offline")
    monkeypatch.setenv("WANDB_ERROR_REPORTING", "false")
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)


def logger_ids(run):
    return json.loads((run / "run.json").read_text())["logger_ids"]


def test_one_csv_file_has_every_step_once_after_a_rewind(train):
    run = train(*JOB, "logger=csv", "module.lr=0", "trainer.max_steps=6")
    (run / "checkpoints" / "last.ckpt").unlink()  # so it goes back to the best, which is the first
    genexp.resume(run, "trainer.max_steps=8")
    with (run / "csv" / "metrics.csv").open() as file:
        rows = list(csv.DictReader(file))
    losses = [(int(row["step"]), pytest.approx(float(row[LOSS]))) for row in rows if row[LOSS]]
    assert losses == scalars(run, LOSS)
    assert [row["step"] for row in rows if row["val/chamfer"]] == ["2", "4", "6", "8"]


def test_mlflow_continues_its_run_from_any_folder(train, tmp_path, monkeypatch):
    mlflow = pytest.importorskip("mlflow")
    run = train(*JOB, "logger=mlflow")
    monkeypatch.chdir(run)
    genexp.resume(run, "trainer.max_steps=6")
    client = mlflow.MlflowClient(f"sqlite:///{tmp_path}/mlflow.db")
    (theirs,) = client.search_runs([client.get_experiment_by_name("genexp").experiment_id])
    assert (theirs.info.status, theirs.data.params["data.batch_size"]) == ("FINISHED", "16")
    history = client.get_metric_history(theirs.info.run_id, LOSS)
    assert sorted((each.step, pytest.approx(each.value)) for each in history) == scalars(run, LOSS)
    assert len(client.list_artifacts(theirs.info.run_id, "samples")) == 3


def test_wandb_has_a_run_for_each_job_of_a_sweep_with_its_figures_and_keeps_its_id(train):
    pytest.importorskip("wandb")
    sweep = train("-m", *JOB, "logger=wandb", "logger.wandb.offline=true", "seed=0,1")
    ids = [logger_ids(sweep / f"seed={seed}")["wandb"] for seed in (0, 1)]
    assert ids[0] != ids[1]
    run = genexp.resume(sweep / "seed=1", "trainer.max_steps=6")
    assert {folder.name.rpartition("-")[2] for folder in run.glob("wandb/offline-run-*")} == {ids[1]}
    assert len(list(run.glob("wandb/offline-run-*/files/media/images/samples*"))) == 3


def test_tensorboards_hparams_table_gives_every_model_of_a_sweep_its_score(train):
    sweep = train("-m", "model=vae,gan", "data=ring", "trainer.max_steps=1", "evaluation.samples=16")
    events = plugin_event_multiplexer.EventMultiplexer().AddRunsFromDirectory(str(sweep))
    events.Reload()
    provider = data_provider.MultiplexerDataProvider(events, str(sweep))
    backend = backend_context.Context(base_plugin.TBContext(data_provider=provider))
    request = api_pb2.ListSessionGroupsRequest(slice_size=9, allowed_statuses=list(api_pb2.Status.values()))
    groups = list_session_groups.Handler(context.RequestContext(), backend, "", request).run().session_groups
    shown = {group.name: {each.name.tag: each.value for each in group.metric_values} for group in groups}
    assert {key for group in groups for key in group.hparams} == {"model"}
    for name, score in (("model=vae", "elbo"), ("model=gan", "chamfer")):
        assert shown[name][f"val/{score}"] == pytest.approx(record(sweep / name)["metrics"][score])
