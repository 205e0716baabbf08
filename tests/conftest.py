import os
from itertools import count
from types import SimpleNamespace

import pytest
import torch

import genexp
from genexp.allocator import collect_rarely
from genexp.cli.main import main

# Before huggingface_hub is imported: no test finds pretrained weights, whatever this machine has.
os.environ |= {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": os.devnull}
collect_rarely()


def pytest_collection_modifyitems(items):
    lacking = {"gpu": not torch.cuda.is_available(), "posix": os.name != "posix"}
    for item in items:
        for mark in (mark for mark in lacking if lacking[mark] and item.get_closest_marker(mark)):
            item.add_marker(pytest.mark.skip(reason=f"needs {mark}"))


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Tests see neither the user's cache nor their data, and use one thread, as their subprocesses do."""
    os.environ["GENEXP_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ.pop("GENEXP_DATA", None)
    os.environ["OMP_NUM_THREADS"] = "1"
    torch.set_num_threads(1)


@pytest.fixture(scope="session")
def train(tmp_path_factory):
    """`train(*overrides)` runs a job in this process, by default on the CPU, and returns its folder."""
    root, numbers = tmp_path_factory.mktemp("runs"), count()

    def run(*overrides):
        return genexp.train(
            [f"out={root / str(next(numbers))}", "trainer.accelerator=cpu", *map(str, overrides)]
        )

    return run


@pytest.fixture
def cli(capsys):
    """`cli(*argv)` runs a command in this process, and returns its `code`, `out` and `err`."""

    def run(*argv):
        capsys.readouterr()
        code, message = 0, ""
        try:
            main([str(argument) for argument in argv])
        except SystemExit as ending:
            code, message = (1, ending.code) if isinstance(ending.code, str) else (ending.code or 0, "")
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err + message)

    return run


@pytest.fixture
def random_timm(monkeypatch):
    """Pretrained networks get seeded random weights, with no download. Lists those that were loaded."""
    import timm

    create, loaded = timm.create_model, []

    def untrained(name, pretrained, **options):
        torch.manual_seed(0)
        network = create(name, **options)
        for layer in network.modules():
            if isinstance(layer, torch.nn.BatchNorm2d):
                for values in (layer.weight, layer.running_var):
                    torch.nn.init.uniform_(values, 0.5, 1)
        loaded.append(network)
        return network

    monkeypatch.setattr(timm, "create_model", untrained)
    return loaded
