import subprocess
import sys

import pytest
import torch

import genexp
from genexp.errors import UserError
from genexp.runs.trust import admit
from tests.support import CENTRE, QUICK, checkpoint


@pytest.fixture(scope="module")
def run(train):
    return train(*QUICK, "trainer.max_steps=2")


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.999])
def test_a_truncated_file_is_named_as_such(run, tmp_path, cli, share):
    content = (run / "checkpoints" / "last.ckpt").read_bytes()
    (tmp_path / "cut.ckpt").write_bytes(content[: int(share * len(content))])
    result = cli("sample", tmp_path / "cut.ckpt", "--out", tmp_path)
    assert result.code == 1
    assert "cut short" in result.err


def test_a_foreign_or_newer_file_is_refused(run, tmp_path):
    for content, message in [
        (torch.nn.Linear(2, 2).state_dict(), "not a genexp checkpoint"),
        (torch.nn.Linear(2, 2), "not a genexp checkpoint"),
        (checkpoint(run) | {"format_version": 99}, "newer genexp"),
    ]:
        torch.save(content, tmp_path / "x.ckpt")
        with pytest.raises(UserError, match=message):
            genexp.load(tmp_path / "x.ckpt")


@pytest.mark.parametrize(
    "node",
    [
        {"_target_": "builtins.open", "file": "MARK", "mode": "w"},
        [{"_target_": "builtins.open", "file": "MARK", "mode": "w"}],
        {"_target_": "genexp.models.base.torch.save", "obj": 1, "f": "MARK"},
        {"_target_": "genexp.data.cache.locked"},
        "${oc.env:HOME}",
    ],
)
@pytest.mark.parametrize("command", ["sample", "evaluate", "resume"])
def test_a_config_that_names_other_code_is_refused_without_running_it(
    run, tmp_path, monkeypatch, cli, node, command
):
    monkeypatch.chdir(tmp_path)
    content = checkpoint(run)
    content["config"]["model"]["network"] = node
    torch.save(content, "x.ckpt")
    result = cli(command, "x.ckpt")
    assert result.code == 1
    assert "--trust" in result.err
    assert [path.name for path in tmp_path.iterdir()] == ["x.ckpt"]


def test_a_model_of_ones_own_loads_with_trust(train):
    run = train(*CENTRE)
    with pytest.raises(UserError, match=r"toy_models\.Centre"):
        genexp.load(run)
    assert type(genexp.load(run, trust=True)).__name__ == "Centre"


def test_sampling_imports_neither_lightning_nor_hydra(run, tmp_path):
    code = (
        "import sys; from genexp.cli.main import main; main(sys.argv[1:]); "
        "heavy = {'pytorch_lightning', 'hydra', 'torchvision', 'matplotlib', 'sklearn', 'torch._dynamo'}; "
        "sys.exit(sorted(heavy & set(sys.modules)) or 0)"
    )
    subprocess.run([sys.executable, "-c", code, "sample", run, "--out", tmp_path], check=True)


@pytest.mark.parametrize("trust", [False, True])
def test_a_stored_folder_is_not_searched_for_a_config_that_names_no_other_code(tmp_path, trust):
    admit({"model": {"_target_": "genexp.models.Gan"}}, [str(tmp_path)], tmp_path, trust)
    assert str(tmp_path) not in sys.path
