import json
import subprocess
import sys

import pytest

from genexp.cli.main import COMMANDS
from tests.support import QUICK


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(cli, command):
    result = cli(command, "--help")
    assert (result.code, f"genexp {command}" in result.out) == (0, True)


def test_a_mistyped_command_gets_the_nearest(cli):
    assert "Did you mean 'sample'?" in cli("smaple").err


def test_list_describes_every_choice(cli):
    lines = [line for line in cli("list").out.splitlines() if line]
    assert any(line.startswith("model=wavenet ") for line in lines)
    assert [line for line in lines if len(line.split()) < 2] == []


def test_quick_commands_do_not_import_torch(train):
    code = (
        "import sys; from genexp.cli.main import main; "
        "[main(each) for each in (['--help'], ['--version'], ['list'], ['compare', sys.argv[1]])]; "
        "sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, train(*QUICK, "trainer.max_steps=1")], check=True)


def test_evaluate_scores_the_test_split_and_says_with_how_many_items(train, cli, tmp_path):
    run = train(*QUICK, "trainer.max_steps=1")
    result = json.loads(cli("evaluate", run, "evaluation.samples=77", "--json", "--out", tmp_path).out)
    assert (result["split"], result["counts"]["generated"]) == ("test", 77)
    assert result["metrics"]["swd"] > 0
    assert (tmp_path / "samples.png").exists()
    assert "no effect" in cli("evaluate", run, "module.lr=1").err
    assert "not what this run was trained on" in cli("evaluate", run, "data.sigma=0.5").err
