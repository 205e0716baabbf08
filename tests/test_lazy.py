"""Libraries whose import is put off still work in full."""

import subprocess
import sys

SCRIPT = """
import sys, genexp

genexp.train(["trainer.max_steps=1", "trainer.limit_val_batches=0", f"out={sys.argv[1]}"])
unneeded = {"torchvision", "torchmetrics.functional", "timm.models", "scipy.signal", "pandas", "sklearn"}
assert not unneeded & sys.modules.keys(), unneeded & sys.modules.keys()

import pytorch_lightning, timm, torch
from torchmetrics.regression import MeanSquaredError
from timm.optim import Muon, create_optimizer_v2

assert issubclass(MeanSquaredError, pytorch_lightning.core.module.Metric)
assert sys.modules["torchmetrics"].MeanMetric()(torch.ones(2)) == 1
assert Muon is genexp.training.optimisers.optimizer_class("muon")
assert timm.is_model("resnet18") and not hasattr(timm, "no_such_name")
"""


def test_a_run_imports_only_what_it_needs_and_the_rest_comes_when_asked_for(tmp_path):
    result = subprocess.run([sys.executable, "-c", SCRIPT, tmp_path], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
