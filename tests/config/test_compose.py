"""Presets, a user's own configs, and Hydra's habits."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml

import genexp
from genexp.config.stored_arguments import untrusted
from tests.support import CENTRE, QUICK, ROOT, assert_same_training, checkpoint, record


def provenance(run):
    return json.loads((run / "run.json").read_text())


def shown(cli, *arguments):
    result = cli("train", *arguments, "--cfg", "job")
    assert result.code == 0, result.err
    return yaml.safe_load(result.out)


@pytest.mark.parametrize("data", ["digits", "ring"])
def test_a_copied_model_file_gives_the_same_config(cli, tmp_path, data):
    (tmp_path / "model").mkdir()
    shutil.copy(ROOT / "conf" / "model" / "gan.yaml", tmp_path / "model" / "mine.yaml")
    assert shown(cli, f"--config-dir={tmp_path}", "model=mine", f"data={data}") == shown(cli, f"data={data}")


def test_the_data_picks_the_presets_whose_keys_can_then_be_set_in_a_sweep_too(train, tmp_path):
    np.save(tmp_path / "points.npy", np.random.default_rng(0).normal(size=(100, 3)))
    job = ["data=folder", f"data.path={tmp_path / 'points.npy'}", "model.network.decoder_widths=[4]"]
    run = train("-m", *job, "model=gan,vae", "trainer.max_steps=1", "evaluation.samples=8") / "model=vae"
    assert (provenance(run)["presets"], provenance(run)["traits"]["kind"]) == (["vae_points"], "points")
    assert checkpoint(run)["config"]["model"]["code_size"] == 2
    assert "preset=[vae_points]" in (run / "train.log").read_text()


@pytest.mark.parametrize(
    ("conditions", "holds"),
    [
        ("{kind: photos, min_side: 40, max_side: 40, labels: false, device: cpu, data: folder}", True),
        ("{max_count: 9}", False),
        ("{min_count: 9, kind: [points, photos], unless_typed: seed=1}", True),
        ("{unless_typed: trainer.accelerator=cpu}", False),
        ("{kind: pictures}", False),
    ],
)
def test_conditions(cli, tmp_path, conditions, holds):
    np.save(tmp_path / "x.npy", np.random.default_rng(0).integers(0, 256, (10, 32, 40, 3), "uint8"))
    for name, text in {
        "model/mine": f"defaults: [gmm, _self_]\npresets: {{mine: {conditions}}}",
        "preset/mine": "note: picked",
    }.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / f"{name}.yaml").write_text(f"# @package _global_\n{text}")
    job = ["model=mine", "data=folder", f"data.path={tmp_path / 'x.npy'}", "data.size=[32,40]"]
    config = shown(cli, f"--config-dir={tmp_path}", *job, "trainer.accelerator=cpu")
    assert (config["note"] == "picked") == holds


def test_a_top_level_config_of_ones_own_may_have_variables_but_no_idle_keys(train, cli, tmp_path):
    text = "defaults: [config, _self_]\nsteps: 3\ntrainer:\n  max_steps: ${steps}\n"
    (tmp_path / "mine.yaml").write_text(text)
    own = [f"--config-dir={tmp_path}", "--config-name=mine", *QUICK]
    assert record(train(*own, "steps=2"))["step"] == 2
    for more, words in {"batch_size: 4": "'data.batch_size'", "data: {flip: true}": "no effect"}.items():
        (tmp_path / "mine.yaml").write_text(text + more)
        assert words in cli("train", *own, f"out={tmp_path / 'run'}").err


def test_a_run_is_repeated_from_its_folder_with_the_code_that_it_kept(tmp_path):
    own = shutil.copytree(ROOT / "tests" / "conf", tmp_path / "own")
    git = ["git", "-C", own, "-c", "user.name=x", "-c", "user.email=x@example.org"]
    for command in ("init -q", "add .", "commit -qm x"):
        subprocess.run([*git, *command.split()], check=True)
    script = """
import genexp, shutil, sys
genexp.train("--config-dir own model=centre trainer.accelerator=cpu seed=4 out=first")
shutil.rmtree("own/model"), shutil.move("own/toy_models.py", "gone.py"), sys.modules.pop("toy_models")
genexp.train("--config-dir first out=second")
"""
    subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, check=True, env=os.environ | {"PYTHONPATH": ""}
    )
    assert_same_training(tmp_path / "first", tmp_path / "second")
    commit = subprocess.run([*git, "rev-parse", "HEAD"], capture_output=True, text=True).stdout.strip()
    assert provenance(tmp_path / "first")["git"] == {"commit": commit, "dirty": False}
    assert provenance(tmp_path / "first")["command"].startswith("genexp train --config-dir own model=centre")


def test_hydra_sets_the_environment_of_a_single_run(train, monkeypatch):
    seen = []
    monkeypatch.setattr("genexp.launch.run.keep_own_code", lambda *_: seen.append(os.environ.get("MINE")))
    train(*CENTRE, "+hydra.job.env_set.MINE=yes")
    assert (seen, os.environ.get("MINE")) == (["yes"], None)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("genexp tra", "train translate"),
        ("genexp train model=va", "model=vae"),
        ("genexp train model=vae model.be", "model.beta="),
    ],
)
def test_the_shell_completes_commands_choices_and_keys(line, words):
    script = f'eval "$(genexp -sc install=bash)"; COMP_LINE="{line}" COMP_CWORD={line.count(" ")}; '
    script += 'hydra_bash_completion; echo "${COMPREPLY[@]}"'
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-c", script], capture_output=True, text=True, env=os.environ | {"PATH": path}
    )
    assert done.stdout.strip() == words, done.stderr


@pytest.mark.parametrize(
    "argument",
    [
        "hydra/job_logging=stdout",
        "hydra.job_logging.handlers.console.class=x.H",
        "+hydra={callbacks:{}}",
        "hydra.launcher.setup=[ls]",
        "hydra.launcher.partition='a b'",
        "hydra.searchpath=[pkg://x]",
        "+x@hydra.job=y",
        "experiment=../../x",
        "data._target_=os.system",
        "+callbacks.x={_target_:os.system}",
        "seed=${oc.env:HOME}",
        "--config-dir=x",
        "-cdx",
    ],
)
def test_a_stored_command_is_admitted_by_an_allow_list(argument):
    plain = "-m -j 2 model=gan,vae out=../a/b data.path=../x hydra/sweeper=optuna hydra.sweeper.n_trials=3"
    assert (
        untrusted([*plain.split(), "+callbacks.x._target_=lightning.pytorch.callbacks.EarlyStopping"]) == []
    )
    assert untrusted([argument]) == [argument]


def test_jobs_are_for_sweeps(train):
    with pytest.raises(genexp.UserError, match="no effect"):
        genexp.resume(train(*QUICK, "trainer.max_steps=1"), jobs=2)
