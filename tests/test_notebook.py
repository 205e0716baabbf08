"""The notebook runs from top to bottom in a real kernel, with few pictures and steps."""

import os

import nbformat
from nbclient import NotebookClient

from tests.support import ROOT

STOP_TENSORBOARD = """
import psutil, urllib.request
from tensorboard import manager

try:
    (board,) = manager.get_all()
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    assert runs.name in direct.open(f"http://localhost:{board.port}/data/logdir").read().decode()
finally:
    for child in psutil.Process().children(recursive=True):
        child.kill()
"""


def test_the_notebook_runs(tmp_path):
    notebook = nbformat.read(ROOT / "docs" / "quickstart.ipynb", as_version=4)
    (parameters,) = (cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", ()))
    parameters.source += "\nDIGITS, STEPS = 60, 5"
    notebook.cells.append(nbformat.v4.new_code_cell(STOP_TENSORBOARD))
    private = os.environ | dict.fromkeys(("TMPDIR", "IPYTHONDIR"), str(tmp_path))
    NotebookClient(notebook, timeout=600, startup_timeout=600).execute(cwd=str(tmp_path), env=private)

    shown = [output.data for cell in notebook.cells for output in cell.get("outputs", ()) if "data" in output]
    assert sum("image/png" in each for each in shown) == 1
    assert any("module.lr" in each.get("text/html", "") for each in shown)
    assert len(list(tmp_path.glob("runs_*/**/best.ckpt"))) == 3
